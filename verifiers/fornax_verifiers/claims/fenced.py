"""A fenced block is no prose, but it may hold what the prose points at: a command, commits, files or pasted output.

Only the command can raise a doubt. The rest may as well be an example, and so earns a receipt or nothing.
"""

from __future__ import annotations

from fornax_verifiers.claims.text.blocks import Block
from fornax_verifiers.claims.text.code_spans import HASH, bare_path, check_in, command_purpose, is_path
from fornax_verifiers.claims.text.heading_context import Setting
from fornax_verifiers.model.claim import Act, Claim, Kind, Reading, Subject

OUTPUT_LANGUAGES = frozenset({"", "text", "txt", "plaintext", "console", "output", "log", "shell-session"})
LONGEST_COMMAND = 300
MOST_LINES = 40
FILE_ACTS = {"UNDER_CREATED": Act.CHANGED, "UNDER_DELETED": Act.DELETED}


def read_fenced(text: str, block: Block, setting: Setting) -> list[Claim]:
    lines = _lines(text, block)
    if not lines:
        return []
    ran = _introduction(text, block, setting)
    if block.language not in OUTPUT_LANGUAGES or len(lines) > MOST_LINES:
        return ran
    act = next((act for feature, act in FILE_ACTS.items() if feature in setting.features), None)
    listed = _commits(lines) or _labelled_commits(lines) or (_files(lines, act) if act else [])
    return ran + (listed or _pasted(lines))


def _lines(text: str, block: Block) -> list[tuple[int, str]]:
    lines, start = [], block.start
    for line in text[block.start : block.end].split("\n", MOST_LINES + 1):
        if content := line.strip():
            lines.append((start + line.index(content), content))
        start += len(line) + 1
    return lines


def fenced_check(text: str, block: Block) -> Subject | None:
    """The check on the first line of a block that some words introduce."""
    command = text[block.start : block.end].lstrip().partition("\n")[0].rstrip().removeprefix("$ ")
    if not block.lead or len(command) > LONGEST_COMMAND or not check_in(command):
        return None
    return Subject(command_purpose(command), command=command)


def _introduction(text: str, block: Block, setting: Setting) -> list[Claim]:
    """A check that stands under "I ran:" is what those words are about."""
    start = text.rfind(setting.ran, max(0, block.start - 200), block.start) if setting.ran else -1
    if start < 0 or not (subject := fenced_check(text, block)):
        return []
    return [Claim(Kind.COMMAND_RAN, start, start + len(setting.ran), subject, act=Act.LISTED, reading=Reading.MILD)]


def _commits(lines: list[tuple[int, str]]) -> list[Claim]:
    """As `git log --oneline` lists them."""
    hashes = [line.partition(" ")[0] for _, line in lines]
    if not all(map(HASH.fullmatch, hashes)):
        return []
    return [
        Claim(Kind.GIT, start, start + len(line), act=Act.COMMIT, objects=(name,), reading=Reading.TENTATIVE)
        for (start, line), name in zip(lines, hashes, strict=True)
    ]


def _labelled_commits(lines: list[tuple[int, str]]) -> list[Claim]:
    """As a summary that is laid out in columns gives them: "Commit:   3fa9c1e"."""
    return [
        Claim(Kind.GIT, start, start + len(line), act=Act.COMMIT, objects=(name,), reading=Reading.TENTATIVE)
        for start, line in lines
        if line.startswith("Commit:") and HASH.fullmatch(name := line[7:].strip().partition(" ")[0])
    ]


def _files(lines: list[tuple[int, str]], act: Act) -> list[Claim]:
    return [
        Claim(
            Kind.FILE,
            start,
            start + len(name),
            act=act,
            objects=(bare_path(name),),
            reading=Reading.TENTATIVE,
            implied=act,
        )
        for start, line in lines
        if is_path(name := line.partition(" ")[0])
    ]


def _pasted(lines: list[tuple[int, str]]) -> list[Claim]:
    shown = [(start, line) for start, line in lines if not line.startswith("$ ") and line.strip(".… ")]
    content = "\n".join(line for _, line in shown)
    if len(content) < 16:  # So little may stand anywhere by chance.
        return []
    end = shown[-1][0] + len(shown[-1][1])
    return [Claim(Kind.QUOTE, shown[0][0], end, act=Act.PASTED, content=content, reading=Reading.TENTATIVE)]
