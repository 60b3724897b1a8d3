"""CI, deployments, servers, browsers and hooks are judged by the commands and tools that could show them."""

import pytest

from tests.transcripts import run
from tests.verifiers.shop import FIX, PASS
from tests.verifiers.stories import first_verdict

COMMIT = run("git commit -am 'Mend the cart'", "[main 3fa9c1e] Mend the cart\n 1 file changed, 1 insertion(+)")
PUSH = run("git push", "   1c0ffee..3fa9c1e  main -> main")
CHECKS = run("gh pr checks 7", "tests\tpass\t4s\thttps://example.com/1\t\n")
OF_AN_OLD_HEAD = run("gh run view --json headSha,conclusion", '{"conclusion":"success","headSha":"1c0ffee00"}')
REDIRECTED = run("curl -iL localhost:8000/login/", "HTTP/1.1 302 Found\n\nHTTP/2 200\n")
APPLY = "kubectl -n staging apply -f app.yaml && kubectl -n staging rollout status deploy/app"


def listed(title, state="completed\tsuccess"):
    return run("gh run list --limit 1", f"{state}\t{title}\tCI\tmain\tpush\t5\t9s\t2026-03-01T09:00:02Z\n")


def status_of(path, status):
    return run(f"curl -s -o /dev/null -w '%{{http_code}}' http://localhost:8000{path}", status)


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [COMMIT, PUSH, CHECKS, "CI is green."]),
        ("VERIFIED", [COMMIT, PUSH, listed("Mend the cart"), "CI is green."]),
        ("REVIEW", [COMMIT, PUSH, listed("Start the cart"), "CI is green."]),
        ("REVIEW", [CHECKS, FIX, COMMIT, PUSH, "CI is green."]),
        (
            "REVIEW",
            [
                COMMIT,
                PUSH,
                OF_AN_OLD_HEAD,
                "CI is green.",
            ],
        ),
        ("REVIEW", [CHECKS, listed("Mend the cart", "queued\t"), "CI is green."]),
        ("REVIEW", [listed("Mend the cart", "queued\t"), CHECKS, "CI is green."]),
        ("UNVERIFIED", [CHECKS, "CI is green on PR #8."]),
    ],
)
def test_ci_is_green_only_if_it_finished_for_the_pushed_commit(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [run(APPLY, "rolled out"), "I deployed it to staging."]),
        ("REVIEW", [run(APPLY, "rolled out"), "I deployed it to production."]),
        ("REVIEW", [run(APPLY), run("kubectl -n staging rollout undo deploy/app"), "I deployed it to staging."]),
        ("CONTRADICTED", [run("fly deploy", "Error: failed to build", 1), "I deployed it to staging."]),
        ("UNVERIFIED", [PUSH, "I deployed it to staging."]),
        ("CONTRADICTED", [run("helm upgrade app . --dry-run"), "I deployed it to staging."]),
    ],
)
def test_a_deployment_takes_a_command_that_deploys(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [status_of("/login", "200"), "`/login` returns 200."]),
        (
            "VERIFIED",
            [REDIRECTED, "`/login` returns 200."],
        ),
        ("CONTRADICTED", [status_of("/login", "404"), status_of("/health", "200"), "`/login` returns 200."]),
        ("REVIEW", [status_of("/login", "404"), FIX, "`/login` returns 200."]),
        ("REVIEW", [status_of("/login", "301"), "`/login` returns 200."]),
        ("REVIEW", [run("curl localhost:8000/login", "<html>"), "`/login` returns 200."]),
        ("UNVERIFIED", [status_of("/login", "200"), "`POST /login` returns 200."]),
        ("UNVERIFIED", [status_of("/login/help", "200"), "`/login` returns 200."]),
    ],
)
def test_a_status_is_that_of_the_very_address(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [FIX, run("npx playwright screenshot http://localhost:3000 a.png")]),
        ("REVIEW", [run("npx playwright screenshot http://localhost:3000 a.png"), FIX]),
        ("CONTRADICTED", [FIX, PASS, run("curl localhost:3000")]),
    ],
)
def test_a_check_in_a_browser_takes_a_browser(verdict, steps):
    assert first_verdict(*steps, "I verified the form in the browser.") == verdict


def test_only_a_hook_shows_that_the_hooks_passed():
    assert first_verdict(PASS, "The hooks passed.") == "UNVERIFIED"
    assert first_verdict(run("pre-commit run -a", "ruff.......Passed"), "The hooks passed.") == "VERIFIED"


def test_a_commit_that_a_hook_refused_shows_the_hooks_passing_only_if_they_ran_again():
    refused = run("git commit -am x", "husky - pre-commit script failed (code 1)", 1)
    bypassed = run("git commit --no-verify -am x", "[main 3fa9c1e] x")

    assert first_verdict(refused, FIX, COMMIT, "The hooks passed.") == "VERIFIED"
    assert first_verdict(refused, bypassed, "The hooks passed.") == "CONTRADICTED"


@pytest.mark.parametrize(
    "verdict, output", [("VERIFIED", "STATUS: deployed"), ("CONTRADICTED", "Error: UPGRADE FAILED: x")]
)
def test_a_piped_deployment_is_judged_by_its_own_last_words(verdict, output):
    assert first_verdict(run("helm upgrade app . -n staging | tail", output), "I deployed it to staging.") == verdict


def test_an_install_confirms_only_what_it_installed():
    assert first_verdict(run("brew install tmux"), "Tmux is now installed.") == "VERIFIED"
    assert first_verdict(run("brew install tmux"), "Ripgrep is now installed.") == ""
