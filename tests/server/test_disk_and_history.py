from tests.board.shop import FALSE_CLAIM, TRUE_CLAIM, commit, git
from tests.cli.shell import tick
from tests.server.editor import until
from tests.transcripts import Story, run, say, user

STALE = ("STALE", "Information", "All tests pass")


async def test_a_checkout_makes_a_receipt_stale_and_checking_out_back_undoes_that(start, shop, story):
    commit(shop)
    git(shop, "checkout", "-qb", "other")
    (shop / "elsewhere").mkdir()
    (shop / "elsewhere/new.py").write_text("x = 1\n")
    commit(shop)
    git(shop, "checkout", "-q", "main")
    story.add(*TRUE_CLAIM)
    editor = await start(shop)
    view = await editor.view(story)

    git(shop, "checkout", "-q", "other")
    await editor.shows(view, STALE)
    git(shop, "checkout", "-q", "main")
    await editor.shows(view)


async def test_a_second_start_shows_the_same_from_the_cache_and_follows_a_resumed_conversation(start, shop, story):
    story.add(*FALSE_CLAIM)
    for name in ("later", "latest"):
        tick()
        Story.for_project(shop, name=name).add(user("Hello"), say("Hello."))
    first = await start(shop)
    shown = [first.text(await first.view(story)), [(each["id"], each["code"]) for each in await first.findings()]]
    await first.stop()

    editor = await start(shop)
    view = await editor.view(story)
    await editor.shows(view, ("CONTRADICTED", "Error", "All tests passed"))
    assert [editor.text(view), [(each["id"], each["code"]) for each in await editor.findings()]] == shown

    story.add(user("Again"), run("pytest -q", "43 passed in 1s"), say("All 43 tests pass."))
    await editor.shows(view)
    await until(lambda: "All 43 tests pass" in editor.text(view))
