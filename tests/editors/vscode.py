"""Real VS Code (code-server, on loopback) with the packaged extension, seen and driven through Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect, sync_playwright

from tests.editors.tools import CHECKOUT, EDITORS
from tests.editors.waiting import PATIENCE, eventually

# conda's wrapper script would orphan the server when it is ended.
CODE_SERVER = [EDITORS / "bin/node", EDITORS / "share/code-server/out/node/entry.js"]
RETRY_AFTER = 15
# On a busy machine VS Code has notifications of its own.
OURS = re.compile("fornax|server", re.IGNORECASE)
QUIET = {
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.reduceMotion": "on",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "security.workspace.trust.startupPrompt": "never",
}

# The words above each squiggle, by their places on the screen: what the user sees, not what the server sent.
UNDERLINED = """(editor, severity) => {
  const letters = [];
  for (const line of editor.querySelectorAll(".view-line")) {
    const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) {
      for (let index = 0; index < nodes.currentNode.length; index++) {
        const range = new Range();
        range.setStart(nodes.currentNode, index);
        range.setEnd(nodes.currentNode, index + 1);
        const box = range.getBoundingClientRect();
        letters.push({ text: range.toString(), x: box.x + box.width / 2, y: box.y + box.height / 2 });
      }
    }
  }
  const boxes = [...editor.querySelectorAll(`.squiggly-${severity}`)].map((it) => it.getBoundingClientRect());
  return letters
    .filter(({ x, y }) => boxes.some((box) => box.left < x && x < box.right && box.top < y && y < box.bottom))
    .sort((one, other) => (Math.abs(one.y - other.y) > 6 ? one.y - other.y : one.x - other.x))
    .map(({ text }) => text).join("").replaceAll("\\u00a0", " ").trim();
}"""


def install_extension(folder):
    """By the README's own command, with code-server standing where `code` would."""
    parts = [
        *CODE_SERVER,
        "--config",
        folder / "config.yaml",
        "--user-data-dir",
        folder,
        "--extensions-dir",
        folder / "extensions",
    ]
    code = " ".join(f"'{part}'" for part in parts)
    environment = os.environ | {"HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    subprocess.run(["make", "-s", "install-vscode", f"CODE={code}"], cwd=CHECKOUT, env=environment, check=True)
    return folder / "extensions"


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert program, "The editor tests need chromium on PATH."
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE * 1000)
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic", only_loopback]
        )


@contextmanager
def code_server(extensions, user_data, trusted):
    """Gives the address. The server picks a free port itself."""
    flags = [
        "--auth=none",
        "--bind-addr=127.0.0.1:0",
        "--disable-telemetry",
        "--disable-update-check",
        "--disable-proxy",
    ]
    flags += ["--disable-getting-started-override", f"--user-data-dir={user_data}", f"--extensions-dir={extensions}"]
    flags += ["--disable-workspace-trust"] if trusted else []
    # VSCODE_CLI keeps it from taking the PATH of a login shell.
    environment = os.environ | {"VSCODE_CLI": "1", "EXTENSIONS_GALLERY": "{}"}
    log = user_data / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*CODE_SERVER, *flags],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        listening = re.compile(r"listening on (http://127\.0\.0\.1:\d+)")
        yield listening.search(eventually(log.read_text, listening.search))[1]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def open_vscode(browser, extensions, user_data, place, settings=None, trusted=True, **screen):
    """A window on a folder, or on a `.code-workspace` file."""
    # This is a remote window, where a setting of the machine, such as the server's path, does not count in "User".
    for scope in ("User", "Machine"):
        (user_data / scope).mkdir(parents=True)
        (user_data / scope / "settings.json").write_text(json.dumps(QUIET | (settings or {})))
    screen = {"viewport": {"width": 1500, "height": 900}} | screen
    with (
        code_server(extensions, user_data, trusted) as address,
        browser.new_context(permissions=["clipboard-read", "clipboard-write"], **screen) as context,
    ):
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.goto(f"{address}/?{urlencode({'folder' if place.is_dir() else 'workspace': place})}")
        window = Window(page, user_data)
        expect(window.status).to_be_visible()
        yield window


def insist(act, outcome, state="visible"):
    """VS Code drops a click on a lens or a row that it is just redrawing. Like a user, try again if nothing happens."""

    def attempt():
        with suppress(Timeout):
            outcome.page.set_default_timeout(RETRY_AFTER * 1000)
            act()
            outcome.wait_for(state=state)
        outcome.page.set_default_timeout(PATIENCE * 1000)
        return outcome.is_visible()

    eventually(attempt, state == "visible")


class Window:
    def __init__(self, page, user_data):
        self.page, self.user_data = page, user_data
        self.status = page.locator('[id="fornax-lsp.fornax.status"]')
        self.notifications = page.locator(".notifications-toasts .notification-list-item", has_text=OURS)
        self.side_bar = page.locator(".sidebar")
        self.dialog = page.locator(".monaco-dialog-box")
        self.view = self.editor(".md")
        self.hover = self.view.locator(".monaco-hover:visible")
        self.progress = page.locator('[id="status.progress"]', has_text="Re-run")
        self.report = page.frame_locator("iframe.webview:visible").frame_locator("#active-frame").locator("body")

    def editor(self, name):
        return self.page.locator(f'.editor-instance > .monaco-editor[data-uri$="{name}"]')

    def underlined(self, editor, severity):
        return editor.evaluate(UNDERLINED, severity)

    def lens(self, editor, title):
        return editor.locator(".codelens-decoration a", has_text=title).first

    def gutter(self):
        """The names of the icons beside the conversation, from the top."""
        marks = self.view.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]")
        images = marks.evaluate_all(
            "(marks) => marks.sort((a, b) => a.offsetTop - b.offsetTop).map((it) => getComputedStyle(it).background)"
        )
        return re.findall(r"([a-z]+)\.svg", " ".join(images))

    def choose(self, editor, title):
        """From the menu of the editor's first row of lenses."""
        insist(self.lens(editor, "More…").click, self.page.locator(".quick-input-list", has_text=title))
        self.pick(title)

    def open_conversation(self):
        expect(self.status).to_contain_text(re.compile("[Rr]eady"))
        self.run("Fornax: Open the Conversation")
        expect(self.view).to_be_visible()

    def reload(self):
        with self.page.expect_event("load"):
            self.run("Developer: Reload Window")
        expect(self.status).to_be_visible()

    def row(self, text):
        return self.page.locator(".customview-tree .monaco-list-row", has_text=text).first

    def click_row(self, text, outcome):
        insist(lambda: self.row(text).locator(".monaco-icon-label").click(position={"x": 5, "y": 10}), outcome)

    def tab(self, title):
        return self.page.locator(".tabs-container .tab", has_text=title).first

    def open_file(self, name):
        self.show_side_bar("Explorer")
        self.page.locator(".explorer-folders-view").get_by_role("treeitem", name=name, exact=True).first.dblclick()
        expect(self.editor(f"/{name}")).to_be_visible()
        return self.editor(f"/{name}")

    def show_side_bar(self, name):
        tab = self.page.locator(".activitybar").get_by_role("tab", name=name)
        if tab.get_attribute("aria-selected") != "true":
            tab.click()

    def type_in(self, editor, text):
        """At the top of the file, and saves."""
        editor.locator(".view-lines").click()
        self.page.keyboard.press("Control+Home")
        self.page.keyboard.type(text)
        expect(editor).to_contain_text(text.strip())
        self.page.keyboard.press("Control+s")

    def delete_first_line(self, editor):
        editor.locator(".view-lines").click()
        for keys in ("Control+Home", "Shift+ArrowDown", "Delete", "Control+s"):
            self.page.keyboard.press(keys)

    def run(self, title):
        """Runs a command from the palette."""
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{title}")
        self.pick(title)

    def pick(self, title):
        self.page.locator(".quick-input-list .monaco-list-row", has_text=title).first.click()

    def show_hover(self):
        self.page.keyboard.press("Control+k")
        self.page.keyboard.press("Control+i")

    def click_inline(self, text, button):
        """A row shows its buttons only under the mouse."""
        self.row(text).hover()
        self.row(text).get_by_role("button", name=button).click()

    def answer(self, button):
        self.dialog.get_by_role("button", name=button, exact=True).click()

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def log(self):
        return "".join(file.read_text() for file in self.user_data.glob("logs/**/Fornax.log"))
