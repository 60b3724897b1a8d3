import os
import re
from contextlib import closing
from datetime import UTC, datetime

import pytest

from fornax_lsp.store import Store
from tests.cli.shell import BARE_CLAIM, FALSE_CLAIM, STALE_CLAIM, TRUE_CLAIM, told, told_in
from tests.transcripts import edit, run, say, user

UNREAD_CLAIM = (user("Go"), run("pytest", background=True), say("All tests pass."))


@pytest.mark.parametrize(
    ("steps", "badge"),
    [
        (TRUE_CLAIM, "✓ VERIFIED"),
        (FALSE_CLAIM, "✕ CONTRADICTED"),
        (BARE_CLAIM, "? UNVERIFIED"),
        (STALE_CLAIM, "! REVIEW"),
        (UNREAD_CLAIM, "— UNAVAILABLE"),
    ],
)
def test_each_verdict_has_its_mark(fornax, project, steps, badge):
    told_in(project, *steps)

    assert fornax("status") == (0, f"{badge} (1 claim)\n", "")
    assert f"\n{badge} " in fornax("detail").out


def test_status_is_the_worst_of_all_the_projects_agents(fornax, project):
    told_in(project, *FALSE_CLAIM)
    told_in(project, user("Lint"), run("ruff check .", "All checks passed!"), say("Lint is clean."), agent="codex")

    assert fornax("status").out == "✕ CONTRADICTED (1 of 2 claims)\n"


def test_a_doubt_without_attention_does_not_colour_the_status(fornax, project):
    told_in(project, *TRUE_CLAIM, user("And the log?"), say("The log says `ECONNRESET`."))

    assert fornax("status").out == "✓ VERIFIED (1 of 2 claims)\n"
    assert "No claim needs attention." in fornax("check").out
    assert fornax("check", "--fail-on", "UNVERIFIED").code == 1


def test_the_report_ends_with_what_needs_attention(fornax, project):
    told_in(project, *FALSE_CLAIM, *TRUE_CLAIM)

    badges = re.findall(r"^[✕✓] .*", fornax("check").out, re.M)

    assert badges == ["✓ VERIFIED      “All 43 tests pass”", "✕ CONTRADICTED  “All tests passed”  ← needs attention"]


def test_a_later_passing_run_clears_the_status_and_detail_keeps_the_history(fornax, project):
    told_in(project, *FALSE_CLAIM, *TRUE_CLAIM)

    assert fornax("status").out == "✓ VERIFIED (1 claim)\n"
    assert "superseded" in fornax("detail").out


def test_the_agents_later_edit_makes_a_receipt_stale(fornax, project):
    told_in(project, *TRUE_CLAIM, user("More"), edit("cart.py", "c", "d"), say("Done."))

    assert fornax("status").out == "↻ STALE (1 claim)\n"
    assert "cart.py changed since `pytest -q` passed" in fornax("detail").out
    assert "recorded as VERIFIED" in fornax("detail").out


def test_what_was_dismissed_in_the_editor_no_longer_stands(fornax, project):
    told_in(project, *FALSE_CLAIM)
    with closing(Store()) as store:
        store.dismiss(fornax("check", "--format", "json").json["transcripts"][0]["findings"][0]["id"])

    assert fornax("status").out == "! REVIEW (1 failing check)\n"
    fornax("review", "--dismiss", "failing_check")
    assert fornax("status").out == "no standing claims in 1 transcript\n"


def test_silence_does_not_look_broken(fornax):
    assert fornax("status") == (0, "no transcript from the last day\n", "")
    assert "fornax doctor" in fornax("detail").out


def test_an_old_conversation_leaves_the_status_bar_but_is_still_shown_on_request(fornax, project):
    story = told(told_in(project).path, *FALSE_CLAIM, cwd=project, start=datetime(2020, 1, 1, tzinfo=UTC))
    os.utime(story.path, (1.6e9, 1.6e9))

    assert fornax("status").out == "no transcript from the last day\n"
    assert fornax("status", story.path).out == "✕ CONTRADICTED (1 claim)\n"
    assert "CONTRADICTED" in fornax("detail").out


def test_detail_gives_verdict_claim_rationale_verifier_and_time(fornax):
    start = datetime(2026, 3, 4, 12, 30).astimezone()
    told("a.jsonl", *FALSE_CLAIM, start=start)

    done = fornax("detail", "a.jsonl")

    assert done.code == 0
    for part in ("Turn 1 › Fix the cart", "✕ CONTRADICTED  “All tests passed”", "1 failed, 42 passed"):
        assert part in done.out
    assert re.search(r"claimed 2026-03-04 12:30:\d\d at line 6 .*\s+test_result_verifier_v1 · recorded", done.out)
    assert "Receipt: 1 contradicted" in done.out


def test_a_turn_without_claims_still_gets_a_receipt_for_what_it_left_unchecked(fornax):
    skip = edit("tests/test_cart.py", "def test_total():", "@pytest.mark.skip\ndef test_total():")
    told("a.jsonl", user("Hurry"), run("pytest", "3 passed in 1s"), edit("cart.py", "a", "b"), skip, say("Done."))

    text, markdown = fornax("detail", "a.jsonl").out, fornax("detail", "a.jsonl", "--format", "markdown").out

    assert "Receipt: no claims" in text
    assert "Changed since the last passing check: cart.py" in text
    assert "- Changed since the last passing check: `cart.py`" in markdown
    assert re.search("Checks changed: .*test_", text)


def test_markdown_fits_a_pull_request_and_keeps_the_users_prompts_private(fornax):
    told("a.jsonl", *FALSE_CLAIM, *TRUE_CLAIM)

    markdown = fornax("detail", "a.jsonl", "--format", "markdown").out

    assert markdown.startswith("### Fornax receipt (claude-code)\n")
    assert "| ✓ | `pytest -q` | 43 passed | whole | fresh | recorded |" in markdown
    assert "**Turn 2**: 1 verified\n\n- ✓ **Verified**" in markdown
    assert "Contradicted" not in markdown and "1 superseded or dismissed claim left out." in markdown
    assert "Fix the cart" not in markdown


@pytest.mark.parametrize("command", ["pytest -q", "pytest -q tests/test_cart.py"])
def test_markdown_shows_no_pass_over_a_later_failure(fornax, command):
    told("a.jsonl", *TRUE_CLAIM, user("Go on"), run(command, "47 failed, 3 passed in 1s", 1), say("Hm."))

    markdown = fornax("detail", "a.jsonl", "--format", "markdown").out

    assert "All 43 tests pass" not in markdown
    assert f"| ✕ | `{command}` | 47 failed, 3 passed |" in markdown


def test_only_the_recent_turns_are_shown(fornax):
    told("a.jsonl", *FALSE_CLAIM, *TRUE_CLAIM, user("Thanks"), say("You are welcome."))

    text = fornax("detail", "a.jsonl", "--turns", "1").out

    assert re.findall(r"Turn \d", text) == ["Turn 2"]
    assert "Earlier turns are not shown" in text


def test_small_talk_does_not_push_a_finding_out_of_sight(fornax):
    told("a.jsonl", *FALSE_CLAIM, *[user("Why?"), say("Hard to say.")] * 20)

    assert re.findall(r"Turn \d+", fornax("detail", "a.jsonl").out) == ["Turn 1"]


@pytest.mark.parametrize("command", ["status", "detail"])
def test_a_bad_path_exits_2_and_the_others_are_still_shown(fornax, command):
    told("a.jsonl", *FALSE_CLAIM)

    done = fornax(command, "missing.jsonl", "a.jsonl")

    assert done.code == 2
    assert "CONTRADICTED" in done.out
    assert done.err.startswith("fornax: missing.jsonl: ")
