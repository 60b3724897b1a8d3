"""Positions against the editor's copies, in each kind of document and each kind of workspace."""

import json

import pytest
from lsprotocol import types

from tests.board.shop import CART, EDITED_LINE, FAILING_LINE, FALSE_CLAIM, TEST, link_worktree, make_shop
from tests.platforms import make_link
from tests.server.editor import until, workspace_folder
from tests.transcripts import Story, run, say, user

FALSE_WORDS = ("CONTRADICTED", "Error", "All tests passed")
ON_EDIT = ("CONTRADICTED", "Error", EDITED_LINE)


@pytest.mark.parametrize("kind", ["neovim", "vscode"])
async def test_positions_follow_the_users_typing(start, shop, story, kind):
    editor, cart, test = await start(shop, kind=kind), shop / "cart.py", shop / "test_cart.py"
    assert editor.server.position_encoding == {"neovim": "utf-8", "vscode": "utf-16"}[kind]
    editor.open(test)
    editor.type(test, "# Not saved yet\n" + TEST)
    story.add(*FALSE_CLAIM)
    view = await editor.view(story)
    await editor.shows(test, ("CONTRADICTED", "Error", FAILING_LINE))

    editor.open(cart)
    editor.type(
        cart, ("# One\u2028two\x0cthree\x85\n\n" + CART.replace("* RATE", "* RATE  # 🎉é")).replace("\n", "\r\n")
    )
    await editor.shows(cart, ("CONTRADICTED", "Error", EDITED_LINE + "  # 🎉é"))
    editor.close(cart)
    await editor.shows(cart, ON_EDIT)

    editor.open(view)
    editor.type(view, "A stray line\n" + editor.text(view).replace("Done.", "🎉 Done!"))
    await editor.shows(view, FALSE_WORDS)
    editor.type(view, editor.text(view).replace("All tests passed", ""))
    await editor.shows(view)


async def test_a_claim_waits_until_the_editor_has_reloaded_the_view(start, shop, story):
    editor = await start(shop, kind="virtual")
    assert editor.registrations[0].register_options == {"schemes": ["fornax"]}
    story.add(*FALSE_CLAIM[:-1])
    view = await editor.view(story)

    async def content():
        params = types.TextDocumentContentParams(view)
        return (await editor.client.protocol.send_request_async(types.WORKSPACE_TEXT_DOCUMENT_CONTENT, params)).text

    editor.open(view, await content())
    await editor.settle()
    story.add(FALSE_CLAIM[-1])
    await until(lambda: view in editor.refreshes)
    assert view.startswith("fornax:/views/") and editor.statuses[-1]["folders"] == []
    assert await editor.ask("fornax/marks", uri=view) == []

    editor.type(view, await content())
    (claim,) = await editor.shows(view, FALSE_WORDS)
    assert claim.code_description.href == "fornax:/pages/reason-run_failed.md"


async def test_a_view_that_the_editor_never_reloads_gets_its_diagnostic_in_the_end(start, shop, story):
    story.add(*FALSE_CLAIM[:-1])
    editor = await start(shop)
    view = await editor.view(story)
    editor.open(view)
    await editor.settle()

    story.add(FALSE_CLAIM[-1])

    del editor.copies[view]
    await editor.shows(view, FALSE_WORDS)


async def test_a_raw_transcript_gets_the_same_findings_wherever_it_lies(start, shop, story, tmp_path):
    editor = await start(shop, kind="neovim")
    steps = (*FALSE_CLAIM[:-1], run("echo All tests passed", "All tests passed"), say('🎉 "Done"\n\nAll tests passed.'))
    story.add(*steps)
    (in_view,) = await editor.shows(await editor.view(story), FALSE_WORDS)

    editor.open(story.path)
    (claim,) = await editor.shows(story.path, FALSE_WORDS)
    evidence = claim.related_information[0].location
    assert (claim.data, claim.range.start.line) == (in_view.data, story.lines - 1)
    assert "1 failed, 42 passed" in editor.text(evidence.uri).split("\n")[evidence.range.start.line]
    assert await editor.lenses(story.path) and await editor.hover(story.path, claim.range.start)

    foreign = Story(tmp_path.resolve() / "sent by a friend.jsonl", agent="codex")
    foreign.path.write_text(
        "".join(json.dumps(json.loads(line)) + "\r\n" for line in foreign.render(*steps).split("\n")[:-1])
    )
    editor.open(foreign.path)
    await editor.shows(foreign.path, FALSE_WORDS)
    editor.type(foreign.path, "\n" + editor.text(foreign.path))
    await editor.shows(foreign.path, FALSE_WORDS)
    assert (await editor.ask("fornax/status"))["transcripts"] == 1
    editor.close(foreign.path)
    await editor.shows(foreign.path)


async def test_folders_come_and_go_and_each_worktree_keeps_its_own_findings(start, shop, tmp_path):
    second, third = (make_shop(tmp_path.resolve() / name) for name in ("second", "third"))
    linked = link_worktree(shop, tmp_path.resolve() / "linked")
    alias = tmp_path / "alias"
    make_link(alias, second)
    for folder in (linked, second, third):
        Story.for_project(folder, name=folder.name).add(*FALSE_CLAIM)
    editor = await start(shop, alias)

    await editor.shows(linked / "cart.py", ON_EDIT)
    await editor.shows(alias / "cart.py", ON_EDIT)
    assert editor.diagnostics(shop / "cart.py") == editor.diagnostics(third / "cart.py") == []
    assert {tree["path"] for tree in (await editor.ask("fornax/claims"))["worktrees"]} == {str(linked), str(second)}

    editor.open(shop / "cart.py")
    editor.save(shop / "cart.py", "changed = True\n")
    event = types.WorkspaceFoldersChangeEvent(added=[workspace_folder(third)], removed=[workspace_folder(alias)])
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))

    await editor.shows(third / "cart.py", ON_EDIT)
    await editor.shows(alias / "cart.py")
    await editor.shows(linked / "cart.py", ON_EDIT)


async def test_a_fork_is_not_doubled_on_source_files(start, shop, story):
    story.add(*FALSE_CLAIM)
    fork = Story.for_project(shop, name="fork")
    fork.path.write_text(story.path.read_text().replace(f'"sessionId": "{story.id}"', f'"sessionId": "{fork.id}"'))
    fork.add(user("Another way?"))
    editor = await start(shop)

    for each in (story, fork):
        await editor.shows(await editor.view(each), FALSE_WORDS)
    (once,) = await editor.shows(shop / "cart.py", ON_EDIT)

    await editor.execute("fornax.dismiss", once.data["id"])
    await editor.settle()
    assert not any(editor.client.diagnostics.values())


async def test_a_transcript_as_it_really_comes_and_a_broken_project_file(start, shop, story):
    text = story.render(*FALSE_CLAIM).replace("Done.", "\\ud83c Done.").replace("\n", "\r\n\r\n").rstrip()
    story.path.parent.mkdir(parents=True)
    story.path.write_bytes(b"\xef\xbb\xbf" + text.encode().replace(b"discount", b"\xff"))
    (shop / ".fornax.toml").write_text("[checks")

    editor = await start(shop)

    await editor.shows(await editor.view(story), FALSE_WORDS)
    editor.open(story.path, story.path.read_bytes().decode("utf-8-sig", "replace"))
    await editor.shows(story.path, FALSE_WORDS)
    assert [".fornax.toml" in each.message for each in editor.client.messages] == [True]
