"""What must hold up late in a long conversation, and across servers."""

from pathlib import Path

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

from fornax_lsp.server.document_names import tab_name, view_title
from fornax_lsp.store import FileDiff, Result, Store
from tests.board.shop import CART, FAILING, FALSE_CLAIM, FIX, TRUE_CLAIM
from tests.server.editor import as_json, until
from tests.transcripts import Story, run, say, user

SMALL_TALK = [step for number in range(40) for step in (user(f"Question {number}"), say("An answer."))]
TOKEN = "ghp_" + "a1B2" * 9


async def content(editor, uri):
    params = types.TextDocumentContentParams(uri)
    return (await editor.client.protocol.send_request_async(types.WORKSPACE_TEXT_DOCUMENT_CONTENT, params)).text


async def test_a_contradiction_stays_in_the_view_and_the_status_after_forty_turns(start, shop, story):
    editor = await start(shop)
    story.add(*FALSE_CLAIM)
    view = await editor.view(story)

    story.add(*SMALL_TALK)

    await until(lambda: "Question 39" in editor.text(view))
    (claim,) = await editor.shows(view, ("CONTRADICTED", "Error", "All tests passed"))
    evidence = claim.related_information[0].location
    assert editor.words(evidence.uri, evidence.range) == "pytest -q: 1 failed, 42 passed"
    assert (await editor.ask("fornax/status"))["worst"]["location"]["uri"] == view
    await editor.execute("fornax.dismiss", claim.data["id"])
    await until(lambda: "All tests passed" not in editor.text(view))


async def test_a_line_has_one_short_row_about_its_worst_claim(start, shop, story):
    story.add(user("Go"), FIX, FAILING, say("I updated `cart.py`, lint is clean and all tests pass."))
    editor = await start(shop)
    view = await editor.view(story)

    verdict, best, menu = (lens.command for lens in await editor.lenses(view))

    assert (verdict.title[:14], best.title, menu.title) == ("✕ Contradicted", "Find the cause", "2 more claims…")
    marks = await editor.ask("fornax/marks", uri=view)
    assert [mark["code"] for mark in marks if mark["worst"]] == ["CONTRADICTED"] and len(marks) == 3
    groups = await editor.ask("fornax/actions", **menu.arguments[0])
    assert [group["state"][0] for group in groups] == ["✕", "?", "✓"]

    editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(
        lambda asked: next(action for action in asked.actions if action.title.startswith("Go to the failure"))
    )
    await editor.execute(menu.command, **menu.arguments[0])
    (shown,) = await until(lambda: editor.client.shown_documents)
    assert (shown.uri, shown.selection.start.line) == ((shop / "test_cart.py").as_uri(), 4)


async def test_another_server_serves_the_same_view_page_and_diffs(start, shop, story):
    story.add(*FALSE_CLAIM)
    first = await start(shop, kind="virtual")
    view, (finding,) = await first.view(story), await first.findings()
    store = Store()
    for began, slot in enumerate(("older one", "newer")):
        diff = FileDiff("src/a b.py", "now", slot)
        store.add_result(Result(finding["id"], slot, began, "Headline", "It is cart.py:5.", diffs=(diff,)))
    store.close()
    report = await first.ask("fornax/report", finding=finding["id"], result="older one")
    await first.stop()

    second = await start(shop, kind="virtual", wait=False)

    assert view.endswith("/Fix%20the%20discount%20%C2%B7%20claude-code.md")
    assert "All tests passed" in await content(second, view)
    page = await second.ask("fornax/page", uri=report["uri"])
    assert f"[cart.py:5]({(shop / 'cart.py').as_uri()}#L5)" in page["markdown"]
    assert page["title"] == "All tests passed · claude-code" and report["diffs"][0]["uri"] in page["markdown"]
    assert await content(second, report["diffs"][0]["uri"]) == "older one"
    assert await second.ask("fornax/page", key="finding-0") is None


async def test_two_conversations_with_one_task_have_a_view_each(start, shop):
    editor, names = await start(shop), []
    for name in ("one", "two"):
        story = Story.for_project(shop, name=name)
        story.add(user(f"Use {TOKEN}/../x"), say(name))
        names.append(Path(to_fs_path(view := await editor.view(story))).name)
        assert name in editor.text(view)

    assert names == ["use-redacted-x-claude-code.md", "use-redacted-x-claude-code-2.md"]


async def test_a_rerun_restates_the_turns_receipt(start, shop, story):
    story.add(*FALSE_CLAIM)
    editor = await start(shop)
    view, (finding,) = await editor.view(story), await editor.findings()
    assert "**Receipt:** 1 contradicted" in editor.text(view)

    store = Store()
    store.add_result(Result(finding["id"], "rerun", 2e9, "43 passed", "It passes.", "", "VERIFIED", "run_passed"))
    store.close()

    await until(lambda: editor.text(view).endswith("**Receipt, re-run:** 1 verified.\n"))


async def test_a_wrong_verdict_is_saved_without_secrets_prompts_or_folders(start, shop, story, scratch_home):
    story.add(user("My private plan"), run(f"cat {shop}/.env --key {TOKEN}"), *FALSE_CLAIM[1:])
    editor = await start(shop)
    (finding,) = await editor.findings()

    case = Path(to_fs_path(as_json(await editor.execute("fornax.reportWrongVerdict", finding["id"]))["uri"]))

    text = case.read_text()
    assert all(words in text for words in ("All tests passed", "CONTRADICTED", "assert 10 == 9", "PROJECT/.env"))
    assert not any(words in text for words in (TOKEN, str(shop), str(scratch_home), "private plan"))
    case.write_text("My notes")
    await editor.execute("fornax.reportWrongVerdict", finding["id"])
    assert case.read_text() == "My notes" and "Nothing was sent" in editor.client.messages[0].message


@pytest.mark.parametrize("is_saved", [False, True])
async def test_a_rerun_says_that_unsaved_changes_are_left_out(start, shop, story, is_saved):
    story.add(*TRUE_CLAIM)
    editor, cart = await start(shop), shop / "cart.py"
    editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda _: None)
    editor.open(cart)
    (editor.save if is_saved else editor.type)(cart, CART + "# More\n")

    await editor.execute("fornax.rerun", (await editor.findings())[0]["id"])

    assert any("unsaved changes to cart.py" in each.message for each in editor.client.messages) != is_saved


def test_a_task_that_is_an_address_is_named_by_its_end():
    title = view_title("Fix https://example.com/shop/cart/issues/12 now", "codex")

    assert tab_name(title) == "Fix issues 12 now · codex.md"
