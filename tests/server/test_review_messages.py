"""The review, as an editor gets it."""

from lsprotocol import types

from tests.board.shop import CART, FALSE_CLAIM, FIX, TRUE_CLAIM, git
from tests.server.editor import until
from tests.transcripts import Story, run, say, user

TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


def commit(shop):
    git(shop, "add", "-A")
    git(shop, "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Begin")


async def review_of(editor):
    (review,) = (await editor.ask("fornax/review"))["worktrees"]
    return review


async def test_a_change_is_marked_once_its_turn_ends_and_can_be_dismissed_and_restored(start, shop, story):
    commit(shop)
    editor, cart = await start(shop), shop / "cart.py"
    story.add(user("Fix the discount"), FIX)
    await editor.view(story)
    cart.write_text(CART + "# More\n")
    editor.open(cart)
    await until(lambda: editor.titles(cart))
    assert await editor.titles(cart) == ["Run the whole suite"] and await editor.titles(shop / "tax.py") == []

    story.add(say("There you go."))

    (marked,) = await until(lambda: editor.statuses[-1]["unchecked"])
    assert (marked["uri"], editor.statuses[-1]["text"]) == (cart.as_uri(), "! Not ready: 1 unchecked change")
    assert editor.statuses[-1]["worst"] is None and editor.diagnostics(cart) == []
    suite, dismiss = (action["command"] for action in await editor.actions(cart, TOP))
    assert suite["command"] == "fornax.runSuite"

    await editor.execute(dismiss["command"], **dismiss["arguments"][0])
    await until(lambda: not editor.statuses[-1]["unchecked"])
    ((restore,),) = (entry["actions"] for entry in (await review_of(editor))["dismissed"])
    await editor.execute(restore["command"], **restore["arguments"][0])
    await until(lambda: editor.statuses[-1]["unchecked"])


async def test_what_is_open_comes_worst_first_across_agents_with_its_places(start, shop, story):
    commit(shop)
    story.add(*FALSE_CLAIM)
    Story.for_project(shop, "codex").add(user("Lint"), run("ruff check", "All checks passed!"), say("Lint is clean."))
    (shop / "new.py").write_text("X = 1\n")
    editor = await start(shop)

    review = await review_of(editor)

    failing, claim = review["open"][:2]
    assert (failing["reason"], failing["location"]["range"]["start"]["line"]) == ("failing_check", 4)
    assert [place["label"] for place in claim["finding"]["places"]] == ["test_cart.py:5", "cart.py:5"]
    assert [check["label"] for check in review["checks"]] == ["ruff check", "pytest -q"]
    (worktree,) = (await editor.ask("fornax/claims", turns=0))["worktrees"]
    signs = {each["agent"]: (each["attention"], each["turns"]) for each in worktree["conversations"]}
    assert signs == {"codex": ({}, []), "claude-code": ({"CONTRADICTED": 1}, [])}


async def test_the_editors_file_events_keep_the_review_fresh(start, shop, story):
    commit(shop)
    editor = await start(shop)
    story.add(*TRUE_CLAIM)
    await until(lambda: editor.statuses[-1]["text"].startswith("✓ Ready"))
    assert types.WORKSPACE_DID_CHANGE_WATCHED_FILES in [each.method for each in editor.registrations]
    added = shop / "deep/down/new.py"
    added.parent.mkdir(parents=True)
    added.write_text("X = 1\n")

    event = types.FileEvent(added.as_uri(), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    await until(lambda: editor.statuses[-1]["text"] == "! Not ready: 1 unchecked change")
