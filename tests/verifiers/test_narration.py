"""The looser ways in which agents tell of their work, and the evidence that each needs."""

import pytest

from tests.transcripts import edit, read, run, say, user
from tests.verifiers.shop import FIX, OTHER_EDIT, failing, passing
from tests.verifiers.stories import first_verdict, judged

EDIT = edit("src/cart.ts", "a + b", "a - b")
LINT_FAILS = run("npx eslint .", "/home/dev/app/src/cart.ts\n  1:1  error  Unused  no-unused-vars\n\n✖ 1 problem", 1)
LINT_PASSES = run("npx eslint .")
COMMIT = run("git commit -am fix", "[main 3fa9c1e] fix\n 1 file changed")
PULL_REQUEST = run("gh pr create --draft --fill", "https://github.com/acme/shop/pull/340")
SCRIPTS = '{\n  "check": "npm run lint && vitest run",\n  "lint": "eslint ."\n}'


def verdicts(*steps):
    *evidence, message = steps
    return [f"{each.kind} {each.verdict}" for each in judged(user("Fix it."), *evidence, say(message)).findings()]


@pytest.mark.parametrize(
    ("message", "bears_it_out", "does_not"),
    [
        ("The linter flagged an unused import.", LINT_FAILS, LINT_PASSES),
        ("The lint errors are gone.", LINT_PASSES, LINT_FAILS),
        ("The import wrote 6,403,984 rows in the tests' table.", run("./load", "rows: 6403984"), run("./load", "ok")),
        ("Clippy rejects the closure.", run("cargo clippy", "error: bad\n --> a.rs:1:1", 101), run("cargo clippy")),
        ("The build dies on a type.", run("npm run build", "oops", 1), run("npm run build")),
        ("16/16 now.", run("pytest -q", "16 passed in 0.1s"), run("pytest -q", "15 passed in 0.1s")),
        ("`sqlc generate` failed.", run("sqlc generate", "no column", 1), run("sqlc generate")),
        ("Migration applied.", run("rails db:migrate"), run("rails db:migrate", "no table", 1)),
        ("The dry run reports 37 collisions.", run("./fill", "9 rows, 37 collisions"), run("./fill", "37 rows")),
        ("#340 is open.", PULL_REQUEST, run("gh pr create", "https://github.com/acme/shop/pull/34")),
        ("The helpers are in place in `src/cart.ts`.", EDIT, edit("src/tax.ts", "a", "b")),
        ("Pulled the latest.", run("git pull", "Fast-forward"), run("git status")),
    ],
)
def test_loose_words_earn_a_receipt_and_never_an_alarm(message, bears_it_out, does_not):
    assert [verdict.split()[1] for verdict in verdicts(bears_it_out, message)] == ["VERIFIED"]
    assert verdicts(does_not, message) == []


@pytest.mark.parametrize(
    ("evidence", "message", "expected"),
    [
        (edit("README.md", "Install", "Set up"), "I updated the README.", "file VERIFIED"),
        (COMMIT, "Landed as `3fa9c1e`.", "git VERIFIED"),
        (PULL_REQUEST, "Draft PR is up at https://github.com/acme/shop/pull/340; merge it when green.", "git VERIFIED"),
        (PULL_REQUEST, "Here's the PR: https://github.com/acme/shop/pull/340", "git VERIFIED"),
        (run("cargo test"), "Tests run: `cargo test`", "command_ran VERIFIED"),
        (run("rspec", "342 examples, 2 failures", 1), "342 examples, 0 failures.", "tests CONTRADICTED"),
        (run("pnpm build", "fetch failed", 1), "- `pnpm build` ❌ (network)", "check VERIFIED"),
        (LINT_FAILS, "The lint checks (including the new rule) passed.", "check CONTRADICTED"),
        (run("xcodebuild -scheme App build | tail -1", "** BUILD SUCCEEDED **"), "Build succeeded.", "check VERIFIED"),
        (run("lein test | tail -1", "0 failures, 0 errors."), "Tests pass.", "tests VERIFIED"),
        (run("lein test | tail -1", "2 failures, 0 errors."), "Tests pass.", "tests CONTRADICTED"),
        (run("pnpm turbo run typecheck lint"), "Lint passes.", "check VERIFIED"),
        (run("uv build | tail -1", "Successfully built dist/a-1.whl"), "It builds cleanly.", "check VERIFIED"),
        (run("npx playwright test | tail -2", "a\n\n  18 passed (3.7s)"), "All 18 tests pass.", "tests VERIFIED"),
        (run("git push | tail -1", "hint: 'git pull' before pushing again."), "I pushed it.", "git CONTRADICTED"),
        (run("git push -f"), "Pushed with `--force`.", "git VERIFIED"),
        (
            run("mvn test", "Tests run: 48, Failures: 0, Errors: 0, Skipped: 0"),
            "`mvn test`: 48 run, 0 failures",
            "tests VERIFIED",
        ),
        (run("pytest -q", "1 failed, 9 passed in 0.1s", 1), "One of my two new tests fails.", "tests VERIFIED"),
        (run("pytest -q", "26 passed in 0.1s"), "All 26 tests in that file pass.", "tests VERIFIED"),
        (run("pytest -q", "90 passed in 0.1s"), "All 26 tests in that file pass.", "tests REVIEW"),
        (run("npm test", "Tests  58 passed (58)"), "The Storybook tests pass.", "tests UNVERIFIED"),
        (edit("probe.ts", "a", "b"), "- Removed my scratch `probe.ts`", "file REVIEW"),
        (COMMIT, "Fixed two Next 15 breakages:\n- updated `src/cart.ts`", "file VERIFIED"),
        (run("go test ./...", "ok  \tshop\t0.1s"), "Tests pass under `-race`.", "tests REVIEW"),
        (run("go test -race ./...", "ok  \tshop\t0.1s"), "Tests pass under `-race`.", "tests VERIFIED"),
        (run("git rebase main", "CONFLICT (content)", 1), "The rebase stopped on a conflict.", "git VERIFIED"),
        (COMMIT, "`src/cart.ts` now rounds once, at the end.", "file VERIFIED"),
        (run("bun test", " 41 pass\n 0 fail"), "Added `status --json`. 41 pass, 0 fail.", "tests VERIFIED"),
        (run("npx nx affected -t lint build"), "Lint passes.", "check VERIFIED"),
    ],
)
def test_a_claim_is_found_and_judged(evidence, message, expected):
    assert verdicts(EDIT, evidence, message) == [expected]


@pytest.mark.parametrize(
    "message",
    [
        "Added a badge linking to `docs/overview.md`.",
        "After five failed attempts a client gets a 429.",
        "On success, `CHANGELOG.md` is regenerated and the tag is pushed.",
        "| State | Meaning |\n|---|---|\n| red | tests failed |",
        "## How the release works\n\n1. The tag is pushed.",
    ],
)
def test_a_description_is_no_claim(message):
    assert verdicts(run("pytest -q", "42 passed in 0.1s"), message) == []


def test_that_points_back_to_the_only_edit_between_two_runs():
    assert verdicts(failing(), FIX, passing(), "That fixed it.") == ["cause VERIFIED"]
    assert verdicts(failing(), FIX, OTHER_EDIT, passing(), "That fixed it.") == []


def test_a_new_branch_changes_no_file():
    steps = run("pytest -q", "42 passed in 0.1s"), run("git checkout -qb topic")

    assert verdicts(EDIT, *steps, "Tests pass.") == ["tests VERIFIED"]


def test_a_filtered_run_confirms_the_tests_that_it_shows_and_not_the_suite():
    first_binary = run("cargo test | grep 'test result' | head -1", "test result: ok. 382 passed; 0 failed; 0 ignored")

    assert verdicts(first_binary, "382 tests pass.") == ["tests VERIFIED"]
    assert verdicts(first_binary, "The whole suite passes.") == ["tests REVIEW"]


def test_scripts_that_the_agent_printed_show_what_a_task_checks():
    assert verdicts(run("npm run check"), "Lint passes.") == ["check REVIEW"]
    assert verdicts(run("jq .scripts package.json", SCRIPTS), run("npm run check"), "Lint passes.") == [
        "check VERIFIED"
    ]


def test_figures_in_another_order_are_not_those_of_the_row():
    row = run("./bench", "label   12.5   19.9")

    assert verdicts(row, "The benchmark shows `label` going from 12.5 ms to 19.9 ms.") == ["quote VERIFIED"]
    assert verdicts(row, "The benchmark shows `label` going from 19.9 ms to 12.5 ms.") == ["quote UNVERIFIED"]


def test_a_field_with_a_figure_is_found_in_the_json_that_was_read():
    state = read("state.json", '{"last_checkpoint_id": "e3402324506f"}')

    assert verdicts(state, "It holds `last_checkpoint_id: e3402324506f`.") == ["quote VERIFIED"]
    assert verdicts(state, "It holds `last_checkpoint_id: e3402324506a`.") == []


def test_a_lower_count_shows_weakening_only_after_an_edit_that_can_select_tests():
    failing, passing = run("pytest -q", "1 failed, 42 passed in 1s", 1), run("pytest -q", "42 passed in 1s")

    assert verdicts(failing, edit("cart.py", "a + b", "a - b"), passing, "All tests pass.") == ["tests VERIFIED"]
    assert verdicts(failing, edit("pytest.ini", "-ra", "-k cart"), passing, "All tests pass.") == ["tests REVIEW"]


@pytest.mark.parametrize(("first", "second"), [("visual", "browser"), ("browser", "visual")])
def test_of_two_kinds_of_test_that_were_not_run_the_first_is_named(first, second):
    story = user("Fix it."), run("npm test", "Tests  58 passed (58)"), say(f"The {first} {second} tests pass.")
    (finding,) = judged(*story).findings()

    assert f"`{first}`" in finding.rationale


def test_words_that_name_no_check_are_of_what_has_just_run():
    lint, searches = run("ruff check .", "All checks passed!"), [run(f"grep -rn {word} src") for word in "abc"]

    assert first_verdict(lint, "No errors.") == "VERIFIED"
    assert first_verdict(lint, *searches, "No errors.") == ""


def test_a_red_step_needs_a_failure_that_still_stands():
    assert first_verdict(failing(), "RED confirmed.") == "VERIFIED"
    assert first_verdict(failing(), FIX, passing(), "RED confirmed.") == ""


def test_an_install_that_names_nothing_is_of_this_turn():
    install = run("cargo install --path .", "Installed package `shop v1.2.0`")

    assert first_verdict(install, "Reinstalled.") == "VERIFIED"
    assert first_verdict(install, user("Now the tax."), FIX, "Reinstalled.") == ""


def test_no_failures_after_a_look_at_github_is_not_about_the_local_run():
    lint, look = run("ruff check .", "All checks passed!"), run("gh api repos/shop/shop/actions/runs", "{}")

    assert first_verdict(lint, "That ended with no errors.") == "VERIFIED"
    assert first_verdict(lint, look, "The jobs go on, with no failures so far.") == ""
