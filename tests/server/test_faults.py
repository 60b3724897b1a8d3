"""No fault loses or doubles a finding, and no secret gets out."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from lsprotocol import converters, types
from pygls.uris import to_fs_path

from tests.board.shop import EDITED_LINE, FAILED, FAILING, FALSE_CLAIM, FIX, TRUE_CLAIM
from tests.platforms import WINDOWS
from tests.server.editor import until
from tests.transcripts import Story, edit, read, run, say, user

FALSE_WORDS = ("CONTRADICTED", "Error", "All tests passed")
ON_EDIT = ("CONTRADICTED", "Error", EDITED_LINE)


@pytest.fixture
def state(scratch_home):
    return scratch_home.resolve() / ".fornax/lsp"


def server_with(fault):
    """The real server, in a process where something is made to go wrong."""
    return sys.executable, "-c", f"import os\n{fault}\nfrom fornax_lsp.server.main import serve_stdio\nserve_stdio()"


def append(story, text):
    with story.path.open("a") as file:
        file.write(text)


async def test_a_server_killed_mid_append_is_swept_up_after_by_the_next(start, shop, story, state):
    killed = await start(shop)
    story.add(*FALSE_CLAIM[:-1])
    claim = story.render(FALSE_CLAIM[-1])
    append(story, claim[:60])
    leftover = Path(to_fs_path(await killed.view(story)))
    await killed.kill()
    assert leftover.exists()

    editor = await start(shop)
    append(story, claim[60:])

    await editor.shows(await editor.view(story), FALSE_WORDS)
    await editor.shows(shop / "cart.py", ON_EDIT)
    await until(lambda: not leftover.parent.exists())
    await editor.stop()
    assert [path for kind in ("views", "pages", "servers") for path in (state / kind).iterdir()] == []


@pytest.mark.parametrize(
    "fault",
    [
        "real = os.replace\n"
        "os.replace = lambda draft, view: os._exit(9) if b'Done.' in open(draft, 'rb').read() else real(draft, view)",
        "from fornax_lsp.store import Store\n"
        "half = \"INSERT INTO records VALUES ('result', '', '{', 0)\"\n"
        "real = Store._flush\n"
        "die = lambda store: (store._connect().execute(half), os._exit(9))\n"
        "Store._flush = lambda store: (die if 'true]' in str(store._unsaved) else real)(store)",
    ],
    ids=["mid-view", "mid-store-write"],
)
async def test_a_server_that_dies_while_writing_leaves_nothing_half_done(start, shop, story, fault):
    story.add(*FALSE_CLAIM[:-1])
    dying = await start(shop, command=server_with(fault))
    view = await dying.view(story)
    before = dying.text(view)

    story.add(FAILING, FALSE_CLAIM[-1])
    assert await dying.process.wait() == 9
    assert dying.text(view) == before

    editor = await start(shop)
    await editor.shows(await editor.view(story), FALSE_WORDS)
    await editor.shows(shop / "cart.py", ON_EDIT)
    assert editor.client.messages == []


async def test_two_servers_keep_their_own_views_and_share_a_dismissal(start, shop, story):
    editors = [await start(shop), await start(shop, kind="neovim")]

    story.add(*FALSE_CLAIM)

    views = [await editor.view(story) for editor in editors]
    claims = [(await editor.shows(view, FALSE_WORDS))[0] for editor, view in zip(editors, views, strict=True)]
    assert views[0] != views[1] and claims[0].data == claims[1].data
    assert editors[0].text(views[0]) == editors[1].text(views[1])
    await editors[0].execute("fornax.dismiss", claims[0].data["id"])
    await editors[1].shows(views[1])

    if WINDOWS:  # It has no way to ask a process to end.
        await editors[0].client.shutdown_session()
    else:
        editors[0].process.terminate()
    await editors[0].process.wait()
    assert [os.path.exists(to_fs_path(view)) for view in views] == [False, True]


async def test_a_transcript_is_truncated_replaced_deleted_and_made_again(start, shop, story, state):
    editor, cart = await start(shop), shop / "cart.py"
    story.add(*FALSE_CLAIM)
    whole, view = story.path.read_text(), await editor.view(story)
    (first,) = await editor.shows(cart, ON_EDIT)

    os.truncate(story.path, whole.index("\n") + 1)
    await editor.shows(cart)
    assert "All tests passed" not in editor.text(view) and editor.diagnostics(view) == []

    story.path.write_text(whole)
    assert (await editor.shows(cart, ON_EDIT))[0].data == first.data

    story.path.write_text(
        Story.for_project(shop, name="other").render(*TRUE_CLAIM, user("More " * 999), say("Lint is clean."))
    )
    await until(lambda: [words for _, _, words in editor.squiggles(view)] == ["Lint is clean"])
    await editor.shows(cart)

    shutil.rmtree(story.path.parents[1])
    await editor.shows(view)
    await until(lambda: not os.path.exists(to_fs_path(view)))

    shutil.rmtree(state / "views")
    Story.for_project(shop).add(*FALSE_CLAIM)
    await editor.shows(cart, ON_EDIT)
    await editor.shows(view, FALSE_WORDS)


async def test_a_store_from_the_future_costs_one_notice(start, shop, story, state):
    state.mkdir(parents=True)
    with closing(sqlite3.connect(state / "store.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    story.add(*FALSE_CLAIM)
    editor = await start(shop)

    (diagnostic,) = await editor.shows(shop / "cart.py", ON_EDIT)
    await editor.execute("fornax.dismiss", diagnostic.data["id"])

    await editor.shows(shop / "cart.py")
    assert ["newer Fornax" in each.message for each in editor.client.messages] == [True]


FULL_DISK = """
import errno, sqlite3
real = os.replace
def replace(draft, view):
    if view.startswith(os.path.realpath(os.environ['FORNAX_HOME'])):
        raise OSError(errno.ENOSPC, 'No space left on device')
    real(draft, view)
def connect(*_, **__):
    raise sqlite3.OperationalError('database or disk is full')
os.replace, sqlite3.connect = replace, connect
"""


@pytest.mark.parametrize("fault", ["unwritable", "full"])
async def test_findings_arrive_without_a_usable_home(start, shop, story, tmp_path, monkeypatch, fault):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    if fault == "unwritable":  # Permissions would not stop root, but nobody can make a folder inside a file.
        monkeypatch.setenv("FORNAX_HOME", str(shop / "NOTES.md" / "home"))
    editor = await start(shop, command=server_with(FULL_DISK if fault == "full" else ""))

    story.add(*FALSE_CLAIM)

    view = await editor.view(story)
    (claim,) = await editor.shows(view, FALSE_WORDS)
    await editor.shows(shop / "cart.py", ON_EDIT)
    await editor.execute("fornax.dismiss", claim.data["id"])
    await editor.shows(view)
    assert len(editor.client.messages) == 2  # One for the store, one for the views.
    await editor.stop()
    assert list(tmp_path.glob("fornax-lsp-*")) == []


async def test_one_transcript_that_breaks_the_reader_costs_no_other(start, shop, story, capfd):
    fault = (
        "from fornax_lsp.board.followed_transcript import Thread\n"
        "real = Thread.read\n"
        "fail = lambda: int('ghp_' + 'a1B2' * 9)\n"
        "Thread.read = lambda thread, *a: fail() if thread.path.endswith('broken.jsonl') else real(thread, *a)"
    )
    story.add(*FALSE_CLAIM)
    Story.for_project(shop, name="broken").add(*TRUE_CLAIM)

    editor = await start(shop, command=server_with(fault))

    await editor.shows(shop / "cart.py", ON_EDIT)
    await editor.stop()
    log = capfd.readouterr().err
    assert "broken.jsonl could not be read" in log and "[REDACTED]" in log and "a1B2a1B2" not in log


NO_NETWORK = """
import sys, traceback
is_local = lambda: any("socketpair" in call.name for call in traceback.extract_stack())  # As Windows makes a pair.
reaching_out = ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname")
sys.addaudithook(lambda event, _: event in reaching_out and not is_local() and os._exit(7))
"""


async def test_no_secret_or_escape_reaches_anything_that_we_show_or_keep(start, shop, story, state, capfd):
    secrets = ["ghp_" + "a1B2" * 9, "AKIA" + "IOSFODNN7EXAMPLQ", "s3cr3tPassw0rd", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"]
    key = f"-----BEGIN PRIVATE KEY-----\n{secrets[3]}\n-----END PRIVATE KEY-----"
    leak = f"\x1b[31m{secrets[0]} {secrets[1]} https://me:{secrets[2]}@example.com\x1b]0;title\x07"
    deploy = f"deploy --token {secrets[0]}"
    editor = await start(shop, command=server_with(NO_NETWORK))
    story.add(
        user(f"Use {leak}\n{key}"),
        read(".env", leak),
        FIX,
        edit("tax.py", "VAT = 0.2", f"KEY = '{secrets[0]}'"),
        run(f"curl {leak}", key),
        run(f"API_TOKEN={secrets[0]} pytest -q", FAILED.replace("10 == 9", leak), exit=1),
        say(f"{key}\n\nWith {leak} [set](command:x) <img src=x>. All tests passed.\n\nI ran `{deploy}`."),
    )
    view = await editor.view(story)
    await until(lambda: FALSE_WORDS in editor.squiggles(view))
    await editor.settle()

    shown = [editor.client.diagnostics, editor.statuses, editor.client.messages, await editor.ask("fornax/claims")]
    for document in (view, shop / "cart.py", shop / "test_cart.py", shop / "tax.py"):
        shown.append(await editor.lenses(document))
        for diagnostic in editor.diagnostics(document):
            shown += [
                await editor.hover(document, diagnostic.range.start),
                await editor.actions(document, diagnostic.range),
            ]
            shown += [
                await editor.ask(method, finding=diagnostic.data["id"]) for method in ("fornax/reply", "fornax/report")
            ]
    kept = [path.read_bytes().decode("latin-1") for path in state.rglob("*") if path.is_file()]
    sent = json.dumps(shown, default=converters.get_converter().unstructure)

    everything = "\n".join([sent, *kept, capfd.readouterr().err])
    assert [secret for secret in secrets if secret in everything] == []
    assert "\\u001b" not in sent and "\x1b" not in editor.text(view)
    assert (
        "[REDACTED]" in editor.text(view) and "](command:" not in editor.text(view) and "<img" not in editor.text(view)
    )


async def test_the_server_leaves_when_its_editor_vanishes(start, shop, state):
    editor = await start(shop)
    editor.client.protocol.notify(
        types.TEXT_DOCUMENT_DID_OPEN,
        types.DidOpenTextDocumentParams(types.TextDocumentItem("untitled:1", "text", 0, "")),
    )

    editor.process.stdin.close()

    assert await editor.process.wait() == 0
    assert list((state / "views").iterdir()) == []


async def test_typing_leaves_nothing_behind_in_memory(start, shop):
    count = (
        "import gc, concurrent.futures as futures\n"
        "from fornax_lsp.server.app import App\n"
        "real = App.status\n"
        "App.status = lambda app: real(app) | {'futures': sum(type(o) is futures.Future for o in gc.get_objects())}"
    )
    editor = await start(shop, command=server_with(count))
    editor.open(shop / "cart.py")

    for number in range(200):
        editor.type(shop / "cart.py", str(number))

    assert (await editor.ask("fornax/status"))["futures"] < 50
