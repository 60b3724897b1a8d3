"""The table of the language-server contract, row by row, and the commands."""

from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from tests.board.shop import CART, EDITED_LINE, FAILING_LINE, FALSE_CLAIM, FIX, PASSING, TRUE_CLAIM
from tests.server.editor import until
from tests.transcripts import Story, run, say, user

FALSE_WORDS = ("CONTRADICTED", "Error", "All tests passed")
COMMANDS = {
    "showEvidence",
    "openConversation",
    "rerun",
    "experiment.revert",
    "experiment.attribute",
    "experiment.prove",
    "cancel",
    "dismiss",
    "reportWrongVerdict",
    "showFailure",
    "runSuite",
}
TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


def commands(offers):
    return {(offer["command"] if "kind" in offer else offer)["command"] for offer in offers}


@pytest.mark.parametrize(("kind", "agent"), [("plain", "claude-code"), ("neovim", "codex"), ("vscode", "claude-code")])
async def test_a_false_claim_is_shown_on_its_words_and_files_until_a_run_passes(start, shop, scratch_home, kind, agent):
    editor, story = await start(shop, kind=kind), Story.for_project(shop, agent)
    assert set(editor.server.execute_command_provider.commands) >= {f"fornax.{name}" for name in COMMANDS}

    story.add(*FALSE_CLAIM[:-1], say("🎉🎉 完成了\u2028\x0c. All tests passed."))

    view = await editor.view(story)
    (claim,) = await editor.shows(view, FALSE_WORDS)
    (edit,) = await editor.shows(shop / "cart.py", ("CONTRADICTED", "Error", EDITED_LINE))
    (failure,) = await editor.shows(shop / "test_cart.py", ("CONTRADICTED", "Error", FAILING_LINE))
    assert Path(to_fs_path(view)).parent.parent == (scratch_home / ".fornax/lsp/views").resolve()
    for diagnostic in (claim, edit, failure):
        assert (diagnostic.source, diagnostic.data) == ("fornax", {"id": claim.data["id"]})
        assert "1 failed, 42 passed" in diagnostic.message
        evidence = diagnostic.related_information[0].location
        assert editor.words(evidence.uri, evidence.range).startswith("ran `pytest -q`")
    assert editor.text(claim.code_description.href).startswith("# `run_failed`\n\n")

    hover = await editor.hover(view, claim.range.start)
    assert "1 failed, 42 passed" in hover and "assert 10 == 9" in hover
    assert f"[`test_cart.py:5`]({(shop / 'test_cart.py').as_uri()}#L5)" in hover
    assert await editor.hover(shop / "cart.py", edit.range.start) == hover
    assert await editor.hover(shop / "cart.py", TOP.start) is None

    assert (await editor.titles(view))[0] == "✕ Contradicted · pytest -q: 1 failed, 42 passed"
    lenses = await editor.lenses(shop / "cart.py")
    assert {lens.range.start.line for lens in lenses} == {edit.range.start.line}
    assert {lens.command.arguments[0]["finding"] for lens in lenses} == {claim.data["id"]}
    offered = await editor.actions(shop / "cart.py", edit.range)
    assert commands(offered) == {f"fornax.{name}" for name in COMMANDS - {"cancel", "experiment.prove"}}
    assert ("kind" in offered[0]) == (kind != "plain")
    assert commands(await editor.actions(shop / "cart.py", TOP)) == commands(offered)
    assert await editor.actions(shop / "cart.py", TOP, trigger_kind=types.CodeActionTriggerKind.Automatic) == []

    story.add(user("Try again"), PASSING)

    for document in (view, shop / "cart.py", shop / "test_cart.py"):
        await editor.shows(document)
    assert await editor.titles(view) == ["Superseded · contradicted at the time", "More…"]
    assert await editor.titles(shop / "cart.py") == ["Run the whole suite"]
    await editor.settle()
    assert bool(editor.refreshes) == (kind != "plain")
    assert editor.client.messages == editor.client.shown_documents == []


async def test_the_other_verdicts(start, shop):
    editor, cart = await start(shop), shop / "cart.py"

    async def play(name, *steps):
        story = Story.for_project(shop, name=name)
        story.add(user("Go"), *steps)
        return story, await editor.view(story)

    _, view = await play("unavailable", FIX, run("pytest -q", background=True), say("All tests pass."))
    await editor.shows(view, ("UNAVAILABLE", "Hint", "All tests pass"))
    assert await editor.lenses(view) and not editor.diagnostics(cart)
    assert await editor.titles(cart) == ["○ Unchecked change", "Run the whole suite", "More…"]

    _, view = await play("unverified", say("The log says `ECONNRESET`."))
    await editor.shows(view, ("UNVERIFIED", "Hint", "The log says `ECONNRESET`"))
    assert [finding["attention"] for finding in await editor.findings()] == [False, False]
    assert (await editor.ask("fornax/status"))["worst"] is None

    _, view = await play("review", PASSING, FIX, say("All tests pass."))
    await editor.shows(view, ("REVIEW", "Warning", "All tests pass"))
    await editor.shows(cart, ("REVIEW", "Information", EDITED_LINE))
    assert (await editor.titles(cart))[0].startswith("! Review")
    assert (await editor.ask("fornax/status"))["worst"]["attention"]


async def test_a_failure_stays_red_after_a_save(start, shop, story):
    editor, cart = await start(shop), shop / "cart.py"
    story.add(*FALSE_CLAIM)
    view = await editor.view(story)
    await editor.shows(view, FALSE_WORDS)

    editor.open(cart)
    editor.save(cart, "# Only a comment\n" + CART)

    await until(lambda: "last seen failing" in editor.diagnostics(view)[0].message)
    await editor.shows(view, FALSE_WORDS)
    await editor.shows(cart, ("CONTRADICTED", "Error", EDITED_LINE))
    await editor.shows(shop / "test_cart.py", ("CONTRADICTED", "Error", FAILING_LINE))
    assert "fornax.rerun" in {lens.command.command for lens in await editor.lenses(cart)}


async def test_a_receipt_turns_stale_on_a_save_or_a_change_on_disk_and_back_on_undo(start, shop, story):
    editor, cart, tax = await start(shop, kind="plain"), shop / "cart.py", shop / "tax.py"
    story.add(*TRUE_CLAIM[:-1], say("All tests pass.\n\n42 tests passed."))
    view = await editor.view(story)
    stale_claims = ("STALE", "Information", "All tests pass"), ("STALE", "Information", "42 tests passed")
    receipt = "✓ Verified · pytest -q: 42 passed"
    await until(lambda: editor.lenses(view))
    assert (await editor.titles(view))[0] == (await editor.titles(cart))[0] == receipt
    assert not any(editor.client.diagnostics.values())

    editor.open(cart)
    editor.save(cart, "# Discounts\n" + CART)
    (stale,) = await editor.shows(cart, ("STALE", "Information", EDITED_LINE))
    await editor.shows(view, *stale_claims)
    assert "Undoing the edit" in editor.text(stale.code_description.href)
    for document in (view, cart):
        assert "fornax.rerun" in {lens.command.command for lens in await editor.lenses(document)}

    editor.save(cart, CART)
    await editor.shows(cart)
    await editor.shows(view)
    assert (await editor.titles(view))[0] == receipt

    editor.close(cart)
    saved = cart.read_bytes()
    cart.write_bytes(saved + b"# On disk\n")
    await editor.shows(cart, ("STALE", "Information", EDITED_LINE))
    cart.write_bytes(saved)
    await editor.shows(cart)

    editor.open(tax)
    editor.save(tax, "VAT = 0.3\n")
    await editor.shows(tax, ("STALE", "Information", "VAT = 0.3"))
    await editor.shows(view, *stale_claims)
    assert editor.diagnostics(cart) == []
    editor.save(tax, "VAT = 0.2\n")
    await editor.shows(tax)


async def test_evidence_conversation_and_dismissal(start, shop, story):
    story.add(*FALSE_CLAIM)
    editor = await start(shop)
    view = await editor.view(story)
    (claim,) = await editor.shows(view, FALSE_WORDS)
    finding = claim.data["id"]
    assert "cannot tell whether the files have changed" in await editor.hover(view, claim.range.start)

    await editor.execute("fornax.showEvidence", finding)
    await editor.execute("fornax.openConversation", finding)
    await editor.execute("fornax.openConversation")
    page, at_claim, latest = editor.client.shown_documents
    assert "assert 10 == 9" in editor.text(page.uri)
    assert (at_claim.uri, at_claim.selection.start, latest.uri) == (view, claim.range.start, view)
    with pytest.raises(JsonRpcInvalidParams, match="no such finding"):
        await editor.execute("fornax.dismiss", "unheard-of")

    await editor.execute("fornax.dismiss", finding)
    for document in (view, shop / "cart.py", shop / "test_cart.py"):
        await editor.shows(document)
    assert await editor.titles(shop / "cart.py") == ["Run the whole suite"]

    await editor.stop()
    editor = await start(shop, kind="plain")
    assert await editor.titles(await editor.view(story)) == ["Dismissed · contradicted", "Restore", "More…"]
    assert not any(editor.client.diagnostics.values())
    await editor.execute("fornax.showEvidence", finding)
    assert "1 failed, 42 passed" in editor.client.messages[0].message and not editor.client.shown_documents

    other = await start(shop)
    await editor.execute("fornax.restore", finding)
    for window in (editor, other):
        await window.shows(shop / "cart.py", ("CONTRADICTED", "Error", EDITED_LINE))
