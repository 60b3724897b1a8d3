"""Takes the README's picture: the demo project in real VS Code. Usage: screenshot.py FILE [THEME]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.editors.tools import SCRIPTS
from tests.editors.vscode import chromium, insist, install_extension, open_vscode
from tests.editors.waiting import eventually


def main(picture, theme="Dark Modern"):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        home = Path(scratch)
        for name in ("CODEX_HOME", "COPILOT_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "FORNAX_HOME"):
            os.environ[name] = str(home / name)
        os.environ |= {"HOME": scratch, "CLAUDE_CONFIG_DIR": str(home / "demo/agent")}
        subprocess.run([SCRIPTS / "fornax", "demo", "--dir", home / "demo"], check=True, stdout=subprocess.DEVNULL)
        settings = {
            "fornax.serverPath": str(SCRIPTS / "fornax-lsp"),
            "workbench.colorTheme": theme,
            "breadcrumbs.enabled": False,
        }
        extensions, screen = install_extension(home / "vscode"), {"width": 1440, "height": 560}
        with open_vscode(browser, extensions, home / "user", home / "demo/shop", settings, viewport=screen) as code:
            arrange(code)
            code.page.screenshot(path=picture)


def arrange(code):
    """The review, the conversation, and on the right the line that an experiment has found guilty."""
    expect(code.status).to_contain_text("contradicted")
    code.status.click()
    code.click_row("All tests pass", code.view)
    insist(lambda: code.click_inline("All tests pass", "Find the Cause"), code.dialog)
    code.answer("Run once")
    expect(code.report).to_contain_text("test_discount")
    for command in (
        "View: Close Editors in Other Groups",
        "View: New Editor Group to the Right",
        "Notifications: Clear All",
    ):
        code.run(command)
    for editor in (code.view, code.open_file("cart.py")):
        eventually(lambda editor=editor: code.underlined(editor, "error"))
        expect(code.lens(editor, "Experiment")).to_be_visible()
    code.show_side_bar("Fornax")
    code.page.mouse.move(0, 0)
    expect(code.row("All tests pass")).to_be_visible()
    eventually(code.gutter)


if __name__ == "__main__":
    main(*sys.argv[1:])
