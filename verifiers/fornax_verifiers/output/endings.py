"""The lines with which installers and the like say that they succeeded, for when a pipe has hidden their status."""

from __future__ import annotations

import re

NPM_INSTALLED = r"^(?:added|removed|changed|up to date)\b.{0,200} in \d.*"
UV_INSTALLED = r"^(?:Installed|Audited|Checked) \d+ packages? in .*"
ENDINGS = {
    ("cargo", "install"): r"^ +(?:Installed|Replaced) package .*",
    **dict.fromkeys([("pip", "install"), ("pip3", "install")], r"^Successfully installed .*"),
    **dict.fromkeys([("npm", "install"), ("npm", "i"), ("npm", "ci")], NPM_INSTALLED),
    **dict.fromkeys([("pnpm", "install"), ("pnpm", "add"), ("yarn", "install"), ("yarn", "add")], r"^Done in \d.*"),
    **dict.fromkeys([("uv", "sync"), ("uv", "add")], UV_INSTALLED),
    ("npm", "publish"): r"^\+ @?[\w./-]++@\d.*",
    ("terraform", "apply"): r"^Apply complete!.*",
}
COMPLAINT = r"(?im)^\W{0,4}(?:npm )?(?:error|err!|fatal)"


def line_of_success(words: tuple[str, ...], ending: str) -> str:
    """The line among a command's last that says so, if none after it complains."""
    source = ENDINGS.get((words[0], "".join(words[1:2])))
    found = re.search(source, ending, re.MULTILINE) if source else None
    return found[0].strip() if found and not re.search(COMPLAINT, ending[found.end() :]) else ""
