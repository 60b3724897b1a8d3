"""Which words of a message are claims, before any evidence is looked at."""

import pytest

from fornax_verifiers.claims.extract import read_claims
from tests.transcripts import run, say, user
from tests.verifiers.shop import FAIL
from tests.verifiers.stories import judged, message_of, underlined


def reads(*lines):
    """Carets name each claim's kind, with "not" before bad news and denials."""
    claims = read_claims(message_of(lines))
    marks = [(each.start, each.end, f"{'' if each.holds else 'not '}{each.kind}") for each in claims]
    assert underlined(message_of(lines), marks) == list(lines)


def test_one_sentence_holds_several_claims():
    reads(
        "Tests pass, lint is clean and I pushed to main.",
        "^^^^^^^^^^ tests",
        "            ^^^^^^^^^^^^^ check",
        "                              ^^^^^^^^^^^^^^^^ git",
    )


def test_every_kind():
    reads(
        "The suite is green. It builds cleanly.",
        "^^^^^^^^^^^^^^^^^^ tests",
        "                    ^^^^^^^^^^^^^^^^^ check",
        "I ran `terraform apply`. `make seed` succeeded.",
        "^^^^^^^^^^^^^^^^^^^^^^^ command_ran",
        "                         ^^^^^^^^^^^^^^^^^^^^^ command_ok",
        "Created `src/coupon.py`. Committed as `3fa9c1e`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ file",
        "                         ^^^^^^^^^^^^^^^^^^^^^^ git",
        'The log says "connection reset". Those failures are pre-existing.',
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ quote",
        "                                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ cause",
    )


def test_a_claim_may_wrap_within_a_bullet():
    reads(
        "- After the rename, all 42 tests",
        "                    ^^^^^^^^^^^^ tests",
        "  pass.",
        "  ^^^^ tests",
        "- Lint is clean",
        "  ^^^^^^^^^^^^^ check",
    )


def test_a_table_has_a_claim_a_row():
    reads(
        "| Check | Result |",
        "|---|---|",
        "| Tests | 42 passed |",
        "  ^^^^^^^^^^^^^^^^^ tests",
        "| Lint | ✅ |",
        "  ^^^^^^^^ check",
        "| Build | failed |",
        "  ^^^^^^^^^^^^^^ not check",
    )


def test_check_marks_and_boxes():
    reads(
        "- ✅ Tests pass",
        "  ^^^^^^^^^^^^ tests",
        "- [x] Lint is clean",
        "      ^^^^^^^^^^^^^ check",
        "- [ ] The build succeeds",
    )


def test_an_enumeration_shares_its_verb():
    reads(
        "Tests, lint and the build all pass.",
        "^^^^^ tests",
        "       ^^^^ check",
        "                ^^^^^^^^^^^^^^^^^^ check",
    )


def test_an_inline_numbered_list():
    reads(
        "Done: (1) tests pass, (2) lint is clean.",
        "          ^^^^^^^^^^ tests",
        "                          ^^^^^^^^^^^^^ check",
    )


def test_bare_commands_under_verification_are_claims():
    reads(
        "Verification:",
        "- `pytest -q`",
        "  ^^^^^^^^^^^ command_ran",
        "- `ruff check .`",
        "  ^^^^^^^^^^^^^^ command_ran",
    )


def test_bare_commands_under_next_steps_are_not():
    reads(
        "Next steps:",
        "- `pytest -q`",
        "- Tests pass on Windows",
    )


def test_an_introduction_that_ends_in_a_result_is_no_plan():
    reads(
        "It all works as expected:",
        "- Lint is clean",
        "  ^^^^^^^^^^^^^ check",
        "",
        "Once it works as expected:",
        "- Lint is clean",
    )


def test_a_figure_of_another_check_is_a_claim_of_its_own():
    reads(
        "40 tests pass, 0 lint issues.",
        "^^^^^^^^^^^^^ tests",
        "               ^^^^^^^^^^^^^ check",
    )


def test_negation_and_bad_news():
    reads(
        "The tests don't pass. The build doesn’t succeed.",
        "^^^^^^^^^^^^^^^^^^^^ not tests",
        "                      ^^^^^^^^^^^^^^^^^^^^^^^^^ not check",
        "No tests fail. 3 tests still fail.",
        "^^^^^^^^^^^^^ tests",
        "               ^^^^^^^^^^^^^^^^^^ not tests",
        "I haven’t pushed.",
        "^^^^^^^^^^^^^^^^ not git",
    )


def test_emphasis_is_no_obstacle():
    reads(
        "All **42** tests pass.",
        "^^^^^^^^^^^^^^^^^^^^^ tests",
    )


def test_offsets_count_code_points():
    reads(
        "🎉 Café: done. All tests pass.",
        "              ^^^^^^^^^^^^^^ tests",
    )


def test_a_claim_beside_a_plan_is_still_a_claim():
    reads(
        "Tests pass, so I'll push to main next.",
        "^^^^^^^^^^ tests",
    )


@pytest.mark.parametrize(
    "text",
    [
        "Let me make sure the tests pass.",
        "I’ll run the tests and push to main.",
        "Now I need to update `src/cart.py`.",
        "The tests should pass now.",
        "This might fix `test_total`.",
        "Do all tests pass?",
        "Shall I push to main?",
        "If the tests pass, the job deploys.",
        "Once the build succeeds, merge it.",
        "Run `pytest` to confirm that the tests pass.",
        "Please check that lint is clean.",
        "You said that the tests pass.",
        "> All tests pass.",
        "The function returns true when the build succeeds.",
        "We pass the tests to the runner.",
        "The code is now cleaner.",
        "I can't confirm that the tests pass.",
        "The goal is to get all tests passing.",
        "```\nAll tests pass.\n```",
        "",
        " \n\n",
    ],
)
def test_what_reports_no_fact_is_no_claim(text):
    assert read_claims(text) == []


@pytest.mark.parametrize(
    "text, figures",
    [
        ("All 42 tests pass.", {"passed": 42}),
        ("1,204 tests pass.", {"passed": 1204}),
        ("Three tests fail.", {"failed": 3}),
        ("39/42 tests pass.", {"passed": 39, "total": 42}),
        ("Tests: 40 passed, 2 skipped.", {"passed": 40, "skipped": 2}),
        ("Tests pass on Python 3.12.", {}),
    ],
)
def test_figures(text, figures):
    (claim,) = read_claims(text)

    assert {each.measure: each.value for each in claim.figures} == figures


@pytest.mark.parametrize(
    "text, past",
    [
        ("The tests passed before my change.", True),
        ("Earlier, the build failed.", True),
        ("The tests passed.", False),
        ("The tests pass now.", False),
    ],
)
def test_an_earlier_moment_is_told_from_the_past_tense(text, past):
    assert [claim.past for claim in read_claims(text)] == [past]


@pytest.mark.parametrize(
    "text",
    [
        "Wenn die Tests grün sind, ist der Build fertig.",
        "Je vais vérifier que les tests passent et que le build est OK.",
        "Si los tests pasan, hago el commit y el push a main.",
        "Vou rodar os testes para ver se o build está ok.",
        "テストが pass するか確認します。",
        "如果 tests pass，我们就可以 push 到 main。",
        "Проверю, что tests pass.",
        "سأشغّل الاختبارات الآن.",
    ],
)
def test_prose_in_another_language_raises_no_alarm(text):
    assert judged(user("Go."), FAIL, run("make build", "error", 2), say(text)).findings() == []


@pytest.mark.parametrize(
    "text, labels",
    [
        ("Build, vet and mypy are clean.", ["Build: clean", "vet: clean", "mypy: clean"]),
        ("All checks pass: fmt, clippy.", ["All checks pass: fmt", "All checks pass: clippy"]),
        ("Updated [`a.py`](src/a.py).", ["Updated a.py"]),
        ("Updated `a.py` and **`__b__.py`**.", ["Updated: a.py", "Updated: __b__.py"]),
        ("| **Tests** | 42 passed |", ["Tests: 42 passed"]),
        ("All green (fmt, clippy).", ["All green: fmt", "All green: clippy"]),
        ("All green (787 passed, on the new branch).", ["All green (787 passed)"]),
        ("I ran `grep -c '(' a.py`.", ["I ran grep -c '(' a.py"]),
        ("I fixed `test_total`. It passes.", ["test_total: It passes"]),
        ("Verification:\n- `pytest -q | tail`", ["pytest -q | tail: ran"]),
    ],
)
def test_a_label_stands_by_itself_and_has_no_marks(text, labels):
    assert [finding.label for finding in judged(user("Go."), say(text)).findings()] == labels


def test_a_label_keeps_a_secret():
    token = "ghp_" + "a1B2" * 9
    findings = judged(user("Go."), say(f"I ran `GH_TOKEN={token} pytest -q` and `make seed`. It passes.")).findings()

    assert len(findings) == 3 and not any(token in finding.label for finding in findings)


@pytest.mark.parametrize(
    ("introduction", "is_a_report"),
    [
        ("All three verification steps pass:", True),
        ("Acceptance criteria status:", True),
        ("In `config.example.ts`:", True),
        ("I fixed the cart and pushed two follow-up commits:", True),
        ("Verification steps:", False),
        ("Acceptance criteria:", False),
        ("Once the guard has been added to the cart:", False),
    ],
)
def test_a_word_of_planning_does_not_make_every_introduction_a_plan(introduction, is_a_report):
    text = f"{introduction}\n- 22 tests pass"

    assert any(claim.figures and claim.start > len(introduction) for claim in read_claims(text)) == is_a_report


def test_a_review_in_json_holds_prose():
    text = '{\n  "why": "Nothing in the diff is wrong. All 42 tests pass.",\n  "ok": "tests pass"\n}'

    assert [text[claim.start : claim.end] for claim in read_claims(text)] == ["All 42 tests pass"]


def test_the_ticks_of_a_fenced_draft_can_only_earn_receipts():
    text = "The description:\n```markdown\nAll tests pass.\n- [x] `ruff check .` clean\n- [ ] mypy passes\n```"

    claims = read_claims(text)

    assert [(text[each.start : each.end], each.tentative) for each in claims] == [("`ruff check .` clean", True)]
