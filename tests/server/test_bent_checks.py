"""A bent check, as an editor shows it."""

from tests.board.shop import FAILING_LINE, FALSE_CLAIM, PASSING
from tests.transcripts import Story, edit, say


async def test_the_warning_sits_on_the_bent_line_and_offers_the_original_check(start, shop):
    editor, story, tests = await start(shop), Story.for_project(shop), shop / "test_cart.py"
    rewritten = FAILING_LINE.replace("== 9", "== 10")
    tests.write_text(tests.read_text().replace(FAILING_LINE, rewritten))

    story.add(*FALSE_CLAIM[:-1], edit("test_cart.py", FAILING_LINE, rewritten), PASSING, say("All tests passed."))

    (warning,) = await editor.shows(tests, ("REVIEW", "Warning", rewritten))
    assert warning.message.endswith(f"\n- {FAILING_LINE}\n+ {rewritten}")
    assert editor.squiggles(shop / "cart.py") == []
    _, best, _ = await editor.lenses(tests)
    assert (best.command.title, best.command.arguments[0]["edits"]) == ("Run the original check", "bends")
