"""The looser ways in which agents tell of their work, and the evidence that each needs."""

import pytest

from tests.transcripts import edit, read, run, say, user
from tests.verifiers.stories import judged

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
