"""Takes the picture of a proof in real VS Code. Usage: proof_screenshot.py FILE [THEME]"""

import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.bench.scratch import scratch
from tests.editors.proof_shop import CART, agent_adds_shipping, prove
from tests.editors.shop import Shop
from tests.editors.tools import SCRIPTS
from tests.editors.vscode import chromium, insist, install_extension, open_vscode


def main(picture, theme="Dark Modern"):
    with chromium() as browser, scratch():
        home = Path.home()
        # The tested function comes last, where its hover covers nothing.
        functions = CART.strip().split("\n\n\n")
        agent_adds_shipping(shop := Shop(home / "work/shop"), "\n\n\n".join(reversed(functions)) + "\n")
        settings = {
            "fornax.serverPath": str(SCRIPTS / "fornax-lsp"),
            "workbench.colorTheme": theme,
            "breadcrumbs.enabled": False,
            "editor.hover.above": False,
            "editor.occurrencesHighlight": "off",
            "editor.lightbulb.enabled": "off",
        }
        screen = {"viewport": {"width": 1000, "height": 440}, "device_scale_factor": 1.5}
        with open_vscode(
            browser, install_extension(home / "vscode"), home / "user", shop.root, settings, **screen
        ) as code:
            source = prove(code)
            for command in ("Notifications: Clear All", "View: Toggle Primary Side Bar Visibility"):
                code.run(command)
            hover = source.locator(".monaco-hover:visible")
            insist(source.get_by_text("round", exact=True).hover, hover)
            expect(hover).to_contain_text("test_total")
            code.page.screenshot(path=picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
