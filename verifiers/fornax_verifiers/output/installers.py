"""The lines with which installers and the like say how they ended, for when a pipe has hidden their status."""

import re
from typing import NamedTuple


class Ending(NamedTuple):
    succeeded: str
    failed: str


NPM_ERROR = r"^npm (?:error|ERR!) .*"
PIP_ERROR = r"^ERROR: (?:Could not (?:find|build|install|open)|No matching|Failed to build|Cannot install).*"
ENDINGS_BY_VERBS = {
    ("cargo", "install"): Ending(r"^ +(?:Installed|Replaced) package .*", r"^error: .*"),
    ("pip", "install"): Ending(r"^Successfully installed .*", PIP_ERROR),
    ("npm", "install i ci"): Ending(r"^(?:added|removed|changed|up to date)\b.{0,200} in \d.*", NPM_ERROR),
    ("npm", "publish"): Ending(r"^\+ @?[\w./-]++@\d.*", NPM_ERROR),
    ("pnpm", "install i add"): Ending(r"^Done in \d.*", r"^\s?(?:ELIFECYCLE|ERR_PNPM_).*"),
    ("yarn", "install add"): Ending(r"^Done in \d.*", r"^error .*"),
    ("uv", "sync add"): Ending(r"^(?:Installed|Audited|Checked) \d+ packages? in .*", r"^error: .*"),
    ("bundle", "install"): Ending(r"^Bundle complete!.*", r"^An error occurred while installing.*"),
    ("helm", "install upgrade"): Ending(r"^STATUS: deployed", r"^Error: (?:INSTALLATION|UPGRADE) FAILED.*"),
    ("kubectl", "rollout"): Ending(r"^.* successfully rolled out", r"^error: .*"),
    ("terraform", "apply"): Ending(r"^Apply complete!.*", r"^(?:│ )?Error: .*"),
}
ENDINGS = {(program, verb): each for (program, verbs), each in ENDINGS_BY_VERBS.items() for verb in verbs.split()}
COMPLAINT = r"(?im)^\W{0,4}(?:npm )?(?:error|err!|fatal)"


def has_an_ending(words: tuple[str, ...]) -> bool:
    return _ending(words) is not None


def line_of_success(words: tuple[str, ...], last_lines: str) -> str:
    """The line that says so, if none after it complains."""
    ending = _ending(words)
    found = re.search(ending.succeeded, last_lines, re.MULTILINE) if ending and "--dry-run" not in words else None
    if not (ending and found):
        return ""
    rest = last_lines[found.end() :]
    return "" if re.search(COMPLAINT, rest) or re.search(ending.failed, rest, re.MULTILINE) else found[0].strip()


def line_of_failure(words: tuple[str, ...], last_lines: str) -> str:
    ending = _ending(words)
    if ending is None or re.search(ending.succeeded, last_lines, re.MULTILINE):
        return ""
    found = re.search(ending.failed, last_lines, re.MULTILINE)
    return found[0].strip() if found else ""


def _ending(words: tuple[str, ...]) -> Ending | None:
    return ENDINGS.get((words[0].removesuffix("3"), "".join(words[1:2])))
