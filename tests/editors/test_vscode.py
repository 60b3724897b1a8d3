import json
import os
import signal
import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.editors.shop import CHECK, FAILING_LINE, FALSE_CLAIM, GUILTY_LINE, TRUE_CLAIM, Shop
from tests.editors.tools import CHECKOUT, SCRIPTS, announcing_server
from tests.editors.vscode import chromium, insist, install_extension, open_vscode
from tests.editors.waiting import eventually
from tests.transcripts import Story, run, say, user

SERVER = {"fornax.serverPath": str(SCRIPTS / "fornax-lsp")}
READY = "✓ Ready"
LAST_SCREENS = CHECKOUT / ".tools/screens"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    extensions = install_extension(tmp_path_factory.mktemp("vscode"))
    with chromium() as browser:
        yield browser, extensions


@pytest.fixture
def start_vscode(installed, tmp_path, request):
    with ExitStack() as stack:

        def start(place, settings=SERVER, **options):
            window = stack.enter_context(open_vscode(*installed, tmp_path / "user", place, settings, **options))
            # What the window looked like at the end, to explain a failure.
            stack.callback(window.page.screenshot, path=LAST_SCREENS / f"{request.node.name}.png")
            return window

        yield start


def test_the_whole_story(start_vscode, shop):
    code = start_vscode(shop.root)
    expect(code.status).to_contain_text("no transcripts watched")

    # A true claim gets a receipt and a quiet mark, and nothing interrupts.
    shop.agent_fixes_the_total()
    expect(code.status).to_contain_text(READY)
    expect(code.page.locator(".tabs-container .tab")).to_have_count(0)
    code.open_conversation()
    expect(code.lens(code.view, "2 passed")).to_be_visible()
    eventually(code.gutter, ["verified"])
    expect(code.notifications).to_have_count(0)

    # A save turns the receipt stale, and undoing it turns it back.
    source = code.open_file("cart.py")
    code.type_in(source, "# mine\n")
    expect(code.status).to_contain_text("1 unchecked change")
    expect(code.lens(source, "Re-run")).to_be_visible()
    code.open_conversation()
    eventually(lambda: code.underlined(code.view, "info"), TRUE_CLAIM)
    eventually(code.gutter, ["stale"])
    code.tab("cart.py").click()
    code.delete_first_line(source)
    expect(code.status).to_contain_text(READY)

    # The transcript grows under the open view: the squiggle lands on the claim, and stays there.
    code.open_conversation()
    expect(code.view).to_be_visible()
    shop.agent_breaks_the_discount()
    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)
    shop.story.add(user("Thanks"), say("You are welcome."))
    expect(code.view).to_contain_text("You are welcome")
    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)
    expect(code.status).to_contain_text("1 contradicted")
    tests = code.open_file("test_cart.py")
    eventually(lambda: code.underlined(tests, "error"), FAILING_LINE)
    code.open_file("cart.py")
    eventually(lambda: code.underlined(source, "error"), GUILTY_LINE)

    # One click on a lens runs an experiment, and its result opens beside the file.
    before = (shop.root / "cart.py").read_bytes()
    code.choose(source, "Revert cart.py")
    expect(code.dialog).to_contain_text(CHECK)
    code.answer("Run once")
    expect(code.report).to_contain_text("test_discount")
    expect(code.report).to_contain_text("baseline", ignore_case=True)
    expect(code.page.locator(".editor-group-container.active .tab.active .label-name")).to_have_text("cart.py")
    code.tab("baseline ↔ reverted").click()
    expect(code.page.locator(".monaco-diff-editor .editor.modified")).to_contain_text("price * percent / 100")
    assert (shop.root / "cart.py").read_bytes() == before


def test_the_report_is_current_after_a_second_experiment_a_tab_switch_a_restart_and_a_reload(start_vscode, shop):
    shop.agent_fixes_then_breaks()
    code = start_vscode(shop.root)
    code.open_conversation()
    source = code.open_file("cart.py")
    code.choose(source, "Revert cart.py")
    code.answer("Always for this command")
    experiments = code.report.locator("h2", has_text="Experiment")
    expect(experiments).to_have_count(1)
    code.report.get_by_role("button", name="Find the cause").click()
    expect(experiments).to_have_count(2)

    code.tab("baseline ↔ reverted").click()
    code.tab(FALSE_CLAIM).click()
    expect(experiments).to_have_count(2)

    # It follows what happens while it is hidden, and under another server.
    code.tab("baseline ↔ reverted").click()
    code.run("Fornax: Restart the Server")
    code.type_in(source, "# mine\n")
    code.tab(FALSE_CLAIM).click()
    expect(code.report).to_contain_text("last seen failing")

    code.reload()
    expect(experiments).to_have_count(2)
    expect(code.report).to_contain_text("last seen failing")
    code.report.get_by_role("link", name="test_cart.py:11").first.click()
    expect(code.editor("/test_cart.py")).to_be_visible()
    expect(code.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 11")
    code.tab("Fix the total · claude-code").click()
    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)

    # The older result opens its own diff.
    code.report.locator("p", has_text="Open the diff").last.get_by_role("link").click()
    reverted = code.page.locator('.monaco-diff-editor .editor.modified .monaco-editor[data-uri*="/revert"]')
    expect(reverted).to_contain_text("price * percent / 100")


def test_the_tree_lists_agents_by_worktree_and_acts_on_their_claims(start_vscode, shop, tmp_path):
    subprocess.run(["git", "worktree", "add", "-q", tmp_path / "side-branch"], cwd=shop.root, check=True)
    code = start_vscode(shop.root)
    code.show_side_bar("Fornax")
    expect(code.page.locator(".sidebar")).to_contain_text("No agent has left a recent transcript")

    Story.for_project(tmp_path / "side-branch", "codex").add(user("Tidy the imports"), say("Lint is clean."))
    shop.agent_fixes_then_breaks()

    expect(code.row("side-branch")).to_be_visible()
    expect(code.row(FALSE_CLAIM)).to_contain_text("contradicted")
    code.click_row("History", code.row("Fix the total"))
    expect(code.row("Fix the total")).to_contain_text("1 open, claude-code")
    code.click_row("Fix the total", code.row("Turn 1"))

    insist(lambda: code.click_inline(FALSE_CLAIM, "Copy as a Reply"), code.page.get_by_text("Reply copied"))
    reply = eventually(code.clipboard)
    assert FALSE_CLAIM in reply
    assert "1 failed" in reply

    shop.make_the_tests_hang()
    insist(lambda: code.click_inline(FALSE_CLAIM, "Re-run the Check"), code.dialog)
    code.answer("Run once")
    expect(code.progress).to_be_visible()
    insist(lambda: code.click_inline(FALSE_CLAIM, "Cancel"), code.progress, "hidden")

    code.click_row(f"{CHECK} was last seen failing", code.editor("/test_cart.py"))
    expect(code.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 11")


def test_a_contradiction_of_turn_one_is_a_click_away_after_forty_and_its_dismissal_can_be_undone(start_vscode, shop):
    shop.agent_breaks_the_discount()
    shop.agent_chats(40)
    code = start_vscode(shop.root)
    expect(code.status).to_contain_text("1 contradicted")

    code.status.click()

    expect(code.row(FALSE_CLAIM)).to_contain_text("contradicted")
    assert code.page.locator(".customview-tree .monaco-list-row").count() < 10
    code.click_row(FALSE_CLAIM, code.view)
    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)
    eventually(code.gutter, ["contradicted"])

    code.choose(code.view, "Dismiss")
    expect(code.row("Dismissed")).to_be_visible()
    expect(code.status).not_to_contain_text("contradicted")
    code.notifications.get_by_role("button", name="Undo").click()
    expect(code.status).to_contain_text("1 contradicted")


def test_an_agent_that_ran_nothing_leaves_a_quiet_mark_and_the_whole_suite_finds_the_fault(start_vscode, shop):
    shop.agent_fixes_the_total()
    code = start_vscode(shop.root)
    expect(code.status).to_contain_text(READY)

    shop.agent_breaks_the_discount_and_runs_nothing()

    expect(code.status).to_contain_text("1 unchecked change")
    expect(code.page.locator('.explorer-folders-view .monaco-icon-label[aria-label*="changed after"]')).to_have_count(1)
    code.status.click()
    insist(lambda: code.click_inline("unchecked change", "Run the Whole Suite"), code.dialog)
    code.answer("Run once")
    expect(code.status).to_contain_text("1 failing check")
    code.run("Fornax: Open the Review as a Page")
    expect(code.report.get_by_role("link", name="test_cart.py:11").first).to_be_visible()


def test_a_reply_is_copied_from_the_conversation_and_offered_in_the_source(start_vscode, shop):
    shop.agent_fixes_then_breaks()
    code = start_vscode(shop.root)
    expect(code.status).to_contain_text("1 contradicted")
    code.open_conversation()
    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)

    code.view.get_by_text(FALSE_CLAIM).click()
    code.page.keyboard.press("Control+.")
    code.pick("Copy as a reply")
    eventually(code.clipboard, lambda text: FALSE_CLAIM in text)

    code.view.get_by_text(TRUE_CLAIM).click()
    code.run("Fornax: Copy as a Reply")
    eventually(code.clipboard, lambda text: TRUE_CLAIM in text)

    source = code.open_file("cart.py")
    eventually(lambda: code.underlined(source, "error"), GUILTY_LINE)
    source.locator(".view-line", has_text=GUILTY_LINE).click()
    menu = code.page.locator(".action-widget", has_text="Copy as a reply to the agent")
    insist(lambda: code.page.keyboard.press("Control+."), menu)
    expect(menu).to_contain_text("Find the cause")
    code.page.keyboard.press("Escape")

    link = source.locator(".monaco-hover:visible .markdown-hover a", has_text="test_cart.py:11").first
    insist(code.show_hover, link)
    link.click()
    expect(code.editor("/test_cart.py")).to_be_visible()


def test_settings_apply_without_a_restart_in_a_multi_root_workspace(start_vscode, shop, tmp_path, scratch_home):
    servers = announcing_server(scratch_home / ".local/bin")
    second = Shop(tmp_path / "second")
    second.story.path = tmp_path / "elsewhere/story.jsonl"
    shop.agent_fixes_the_total()
    second.agent_breaks_the_discount()
    workspace, settings = tmp_path / "both.code-workspace", {}

    def configure(changes):
        settings.update(changes)
        workspace.write_text(json.dumps({"folders": [{"path": "shop"}, {"path": "second"}], "settings": settings}))

    configure({})
    code = start_vscode(workspace, settings={})
    expect(code.status).to_contain_text(READY)
    eventually(code.log, lambda log: f"Starting {scratch_home}/.local/bin/fornax-lsp" in log)

    # VS Code begins to watch the file some time after it starts, so the first change may have to be repeated.
    folders = {"fornax.extraFolders": [str(second.story.path.parent)]}
    insist(lambda: configure(folders), code.status.filter(has_text="1 contradicted"))
    code.open_conversation()
    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)

    configure({"fornax.severity.contradicted": "warning"})
    eventually(lambda: code.underlined(code.view, "warning"), FALSE_CLAIM)
    configure({"fornax.severity.contradicted": "off"})
    eventually(lambda: code.underlined(code.view, "warning") + code.underlined(code.view, "error"), "")

    configure({"fornax.maxAgeHours": 1e-6})
    expect(code.status).to_contain_text("no transcripts")
    assert len(servers()) == 1


def test_an_untrusted_workspace_shows_findings_and_runs_nothing(start_vscode, shop, monkeypatch, scratch_home):
    servers = announcing_server(scratch_home / ".local/bin")
    workspaces_own = announcing_server(shop.root / ".venv/bin")
    monkeypatch.setenv("PATH", f"{shop.root}/.venv/bin{os.pathsep}{os.environ['PATH']}")
    (shop.root / ".vscode").mkdir()
    (shop.root / ".vscode/settings.json").write_text(
        json.dumps({"fornax.serverPath": f"{shop.root}/.venv/bin/fornax-lsp"})
    )
    shop.agent_fixes_then_breaks()
    code = start_vscode(shop.root, settings={}, trusted=False)

    expect(code.status).to_contain_text("1 contradicted")
    code.open_conversation()
    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)
    expect(code.lens(code.view, "1 failed")).to_be_visible()
    offer = code.lens(code.view, "Find the cause")
    expect(code.lens(code.view, "Untrusted")).to_be_visible()
    expect(offer).to_have_count(0)
    assert (len(servers()), workspaces_own()) == (1, [])

    trust = code.page.get_by_role("button", name="Trust", exact=True)
    insist(code.lens(code.view, "Untrusted").click, trust)
    trust.click()
    expect(offer).to_be_visible()


def test_a_missing_server_is_explained_and_found_once_installed(start_vscode, shop, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}")
    shop.agent_fixes_the_total()
    code = start_vscode(shop.root, settings={})
    expect(code.status).to_contain_text("server missing")
    expect(code.notifications).to_contain_text("In a clone of the fornax-lsp repository, run `uv tool install .`")

    announcing_server(tmp_path / "bin")
    code.status.click()

    expect(code.status).to_contain_text(READY)
    expect(code.notifications).to_have_count(0)
    eventually(code.log, lambda log: "found through PATH" in log)


def test_a_crashed_server_is_restarted_and_the_open_view_lives_on(start_vscode, shop, scratch_home):
    servers = announcing_server(scratch_home / ".local/bin")
    shop.agent_fixes_the_total()
    code = start_vscode(shop.root, settings={})
    expect(code.status).to_contain_text(READY)
    code.open_conversation()
    expect(code.lens(code.view, "2 passed")).to_be_visible()

    os.kill(servers()[0], signal.SIGKILL)
    shop.agent_breaks_the_discount()

    eventually(lambda: code.underlined(code.view, "error"), FALSE_CLAIM)
    expect(code.notifications).to_have_count(0)
    assert len(servers()) == 2


def test_markup_in_a_transcript_stays_text(start_vscode, shop):
    markup = "[link](command:workbench.action.showCommands) ![image](x.png) <img src=x.png> <b>bold</b> $(bug)"
    command = f"python3 -m unittest -k '{markup}'"
    failure = f"FAIL: test_a (t.T.test_a)\nAssertionError: {markup}\n```\n{markup}\n\n"
    failure += "Ran 2 tests in 0.1s\n\nFAILED (failures=1)"
    shop.story.add(user(markup), run(command, failure, exit=1), say(f"The 2 tests pass.\n\n{markup}"))
    code = start_vscode(shop.root)
    came_alive = "img, b, .codicon-bug, a[href*='showCommands'], a[data-href*='showCommands'], .detected-link"

    def stays_text(place):
        expect(place).to_contain_text("[link]")
        expect(place.locator(came_alive)).to_have_count(0)

    expect(code.status).to_contain_text("1 contradicted")
    code.show_side_bar("Fornax")
    code.click_row("History", code.row("1 open"))
    stays_text(code.page.locator(".customview-tree"))
    code.click_row("The 2 tests pass", code.view)
    eventually(lambda: code.underlined(code.view, "error"))
    stays_text(code.view)
    insist(code.show_hover, code.hover)
    stays_text(code.hover)
    code.page.keyboard.press("Escape")
    insist(code.lens(code.view, "Contradicted").click, code.page.locator("iframe.webview"))
    stays_text(code.report)
    insist(lambda: code.click_inline("The 2 tests pass", "Re-run the Check"), code.dialog)
    stays_text(code.dialog)
    code.answer("Run once")
    expect(code.notifications.first).to_be_visible()
    expect(code.notifications.locator(came_alive)).to_have_count(0)
