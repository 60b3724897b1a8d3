"""The receipt of a turn: its claims, and what the agent changed without checking."""

import pytest

from tests.transcripts import AGENTS, edit, run, say, user, write
from tests.verifiers.shop import FAIL, FIX, OTHER_EDIT, PASS, UNDO
from tests.verifiers.stories import begin, judged


@pytest.mark.parametrize("agent", AGENTS)
def test_each_prompt_starts_a_turn_with_its_own_findings(agent):
    judge = judged(
        user("Fix the total.\nIt is wrong."),
        FAIL,
        say("Tests pass."),
        user("They do not."),
        FIX,
        PASS,
        say("Tests pass."),
        agent=agent,
    )

    turns = judge.turns()

    assert [(turn.number, turn.prompt, turn.ended) for turn in turns] == [
        (1, "Fix the total.", True),
        (2, "They do not.", True),
    ]
    assert [[each.verdict for each in turn.findings] for turn in turns] == [["CONTRADICTED"], ["VERIFIED"]]
    assert [finding for turn in turns for finding in turn.findings] == judge.findings()
    assert judge.turns(last=1) == turns[1:] and judge.turns(last=5) == turns


def test_what_precedes_the_first_prompt_is_turn_zero():
    judge = judged(PASS, say("Tests pass."), user("Good."))

    assert [(turn.number, len(turn.findings)) for turn in judge.turns()] == [(0, 1), (1, 0)]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_turn_is_open_while_the_agent_works(agent):
    story, conversation = begin(user("Fix it."), say("Looking.", final=False), agent=agent)
    seen = [conversation.judge.turn_open]

    for step in (PASS, say("Done."), FIX, say("Done again."), user("More.")):
        story.add(step)
        conversation.catch_up()
        seen.append(conversation.judge.turn_open)

    assert seen == [True, True, False, True, False, True]


@pytest.mark.parametrize(
    "steps, unchecked",
    [
        ([FIX], ("src/cart.py",)),
        ([FIX, PASS], ()),
        ([FIX, FAIL], ("src/cart.py",)),
        ([FIX, PASS, OTHER_EDIT], ("src/tax.py",)),
        ([FIX, UNDO], ()),
        ([run("sed -i s/19/20/ src/tax.py")], ("src/tax.py",)),
        ([write("README.md", "Shop"), write("/tmp/try.py", "pass")], ()),
        ([edit("src/cart.py", "a", "b", error="Not found.")], ()),
    ],
)
def test_a_receipt_lists_the_source_files_that_no_passing_check_has_seen(steps, unchecked):
    (turn,) = judged(user("Fix it."), *steps, say("Done.")).turns()

    assert turn.unchecked == unchecked


def test_a_later_pass_does_not_rewrite_an_earlier_receipt():
    judge = judged(user("Fix it."), FIX, say("Done."), user("Test it."), PASS, say("Done."))

    assert [turn.unchecked for turn in judge.turns()] == [("src/cart.py",), ()]


def test_a_receipt_names_the_tests_that_its_own_turn_weakened():
    skip = edit("tests/test_cart.py", "def test_total():", "@pytest.mark.skip\ndef test_total():")

    first, second = judged(user("Fix it."), skip, say("Done."), user("More."), FIX, say("Done.")).turns()

    (loss,) = first.weakened
    assert "skipped" in loss and "tests/test_cart.py" in loss
    assert second.weakened == ()


def test_moving_a_test_weakens_nothing():
    test = "def test_total():\n    assert total() == 90"

    (turn,) = judged(user("Tidy."), edit("tests/test_cart.py", test, ""), write("tests/test_total.py", test)).turns()

    assert turn.weakened == ()


def test_changes_are_the_edits_that_landed():
    judge = judged(user("Fix it."), FIX, edit("src/tax.py", "a", "b", error="Not found."), run("rm NOTES.md"))

    by_tool, by_shell = judge.changes()

    assert by_tool[1:] == ("/home/dev/app/src/cart.py", "modify", "", True)
    assert by_shell[1:] == ("/home/dev/app/NOTES.md", "delete", "rm NOTES.md", False)
    assert judge.changes(after=by_tool.origin) == [by_shell]
