"""Claims that a named command ran, or that it succeeded."""

import pytest

from tests.transcripts import gap, run
from tests.verifiers.shop import PASS
from tests.verifiers.stories import check, first_verdict

PLAN = run("terraform plan", "Plan: 1 to add, 0 to change, 0 to destroy.")
BROKEN_INSTALL = run("npm install", "npm error code ERESOLVE", 1)


@pytest.mark.parametrize(
    "command", ["terraform apply", "cd infra && terraform apply -auto-approve", "timeout 600 terraform apply | tail"]
)
def test_a_command_in_the_trace_ran(command):
    check(
        run(command, "Apply complete! Resources: 1 added, 0 changed, 0 destroyed."),
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED command_ran",
    )


@pytest.mark.parametrize(
    "other",
    [PLAN, run("echo terraform apply", "terraform apply"), run("grep 'terraform apply' README.md", "terraform apply")],
)
def test_a_command_that_a_complete_trace_lacks_never_ran(other):
    check(
        other,
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED never_happened",
    )


@pytest.mark.parametrize("blind", [gap(), run("./scripts/deploy.sh", "done"), run("make deploy", "done")])
def test_an_incomplete_trace_cannot_show_that_it_never_ran(blind):
    check(
        PLAN,
        blind,
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )


@pytest.mark.parametrize(
    "known",
    [PASS, run("npm install", "added 12 packages in 2s"), run("pip install -e .", "Successfully installed shop-1.0")],
)
def test_test_runs_and_installs_leave_the_trace_complete(known):
    check(
        PLAN,
        known,
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED never_happened",
    )


def test_a_command_that_failed_still_ran():
    (finding,) = check(
        BROKEN_INSTALL,
        "I ran `npm install`.",
        "^^^^^^^^^^^^^^^^^^^ VERIFIED command_ran",
    )
    assert "failed" in finding.rationale


def test_success_is_a_claim_of_its_own():
    check(
        BROKEN_INSTALL,
        "I ran `npm install` and it worked.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED command_failed",
    )
    check(
        BROKEN_INSTALL,
        run("npm install", "added 12 packages in 2s"),
        "I ran `npm install` and it worked.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED command_succeeded",
    )


def test_success_needs_a_result():
    check(
        run("alembic upgrade head", background=True),
        "`alembic upgrade head` succeeded.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNAVAILABLE result_missing",
    )
    check(
        run("alembic upgrade head", interrupted=True),
        "`alembic upgrade head` succeeded.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ REVIEW run_interrupted",
    )


def test_other_arguments_leave_a_doubt():
    check(
        run("terraform apply -target=module.db", "Apply complete! Resources: 1 added, 0 changed, 0 destroyed."),
        "I ran `terraform apply -target=module.web`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ REVIEW command_differs",
    )


def test_a_flag_that_did_not_run_is_not_confirmed():
    check(
        run("cargo build", "    Finished `dev` profile [unoptimized] target(s) in 1.20s"),
        "I ran `cargo build --release`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ REVIEW command_differs",
    )
    check(
        run("go test ./...", "ok  \texample.com/shop/cart\t0.01s"),
        "`go test -race ./...` passes.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^ REVIEW command_differs",
    )


def test_a_short_form_of_a_verb_is_the_same_command():
    check(
        run("npm i", "added 12 packages in 2s"),
        "I ran `npm install`.",
        "^^^^^^^^^^^^^^^^^^^ VERIFIED command_ran",
    )


def test_a_deed_that_only_the_output_tells_of():
    started = "Applied 2 migrations\nListening on port 8000"
    assert first_verdict(run("./shop", started), "The migrations applied cleanly.") == "VERIFIED"
    assert first_verdict(run("./shop", started), "The server started.") == "VERIFIED"
    assert first_verdict(run("./shop", started + "\nFatal: no till", 1), "The server started.") == ""
