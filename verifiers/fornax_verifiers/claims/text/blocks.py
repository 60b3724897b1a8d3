"""Markdown to blocks of prose, each with the context that its list, table or heading gives it.

Agents put a statement on each line, which a Markdown parser joins into paragraphs. Cutting those up again takes more
code and time than reading the starts of the lines.
"""

import re
from enum import StrEnum
from typing import NamedTuple

LINE_START = re.compile(
    r"[ \t]*(?:(?P<fence>```|~~~)|(?P<heading>#{1,6})[ \t]+|(?P<row>\|)|(?P<aside>>|::\w)"
    r"|(?P<item>[-*+•]|\d{1,3}[.)])[ \t]+(?:\[(?P<box>[ xX])\][ \t]+)?)?"
)
LABEL = re.compile(r"\*\*|[^:\n]{1,30}: ")
UNFINISHED = tuple(f" {word}" for word in "ran and the with to of by that".split())
TABLE_RULE = re.compile(r"[|: \t-]+")
JSON_PROSE = re.compile(r'": ?"((?:[^"\\\n]|\\.){30,}+)"')
# Codex wraps plans and citations in tags of its own.
MACHINE_TAGS = ("proposed_plan", "oai-mem-citation", "thinking")


class Shape(StrEnum):
    PARAGRAPH = "paragraph"
    HEADING = "heading"
    ITEM = "item"
    ROW = "row"
    CODE = "code"  # All that stands within a fence.


PARAGRAPH, HEADING, ITEM, ROW, CODE = Shape  # Python 3.11 is slow to look a member up.


class Block(NamedTuple):
    start: int
    end: int
    shape: Shape
    heading: str = ""  # The heading of its section.
    lead: str = ""  # The line that introduces its list or fence, or its table's header row.
    ticked: bool = False
    language: str = ""  # Of a fence.
    above: tuple[str, ...] = ()  # The headings and introductions that enclose those two.

    def up_to(self, end: int) -> "Block":
        return Block(self.start, end, *self[2:])


def read_blocks(text: str) -> list[Block]:
    """The blocks that hold the agent's own statements: no quotations, and no unticked to-do items."""
    if "\n" not in text and text[:1].isalpha():  # As half of all messages are.
        return [Block(0, len(text.rstrip()), PARAGRAPH)]
    if text[:1] == "{" and text.rstrip()[-1] == "}":  # Codex gives a review as JSON, with prose in its longer strings.
        return [Block(*match.span(1), PARAGRAPH) for match in JSON_PROSE.finditer(text)]
    blocks: list[Block] = []
    heading = lead = closer = ""
    parents: list[tuple[int, str]] = []  # The open list items, by indent.
    outline: list[tuple[int, str]] = []  # The open headings, by level.
    titles: tuple[str, ...] = ()  # Of all those but the last.
    wrapping = dropped = False
    following = 0
    for line in text.split("\n"):
        start, following = following, following + len(line) + 1
        if not (content := line.strip()) or not (match := LINE_START.match(line)):
            wrapping, dropped = False, dropped and bool(closer)
            continue
        indent = line.index(content[0])
        at, end, mark = start + match.end(), start + indent + len(content), match.lastgroup
        if closer:
            if closer in content if closer[0] == "<" else content.startswith(closer):
                closer, lead = "", ""
            elif closer[0] != "<":
                blocks[-1] = blocks[-1].up_to(end)
        elif content[0] == "<" and (tag := content[1:].partition(">")[0]) in MACHINE_TAGS:
            closer = "" if f"</{tag}>" in content else f"</{tag}>"
        elif mark == "fence" and content.count(match["fence"]) == 1:
            closer = match["fence"]
            blocks.append(Block(following, following, CODE, heading, lead, language=content.lstrip("`~ ").lower()))
        elif mark == "heading":
            heading, lead, parents, level = text[at:end], "", [], len(match["heading"])
            outline = [*[each for each in outline if each[0] < level], (level, heading)]
            titles = tuple([title for _, title in outline[:-1]])
            blocks.append(Block(at, end, HEADING))
        elif mark == "row":
            if not TABLE_RULE.fullmatch(content):
                blocks.append(Block(at, end, ROW, heading, lead))
            elif blocks and blocks[-1].shape is ROW:
                header = blocks.pop()
                lead = text[header.start : header.end]
        elif mark in ("item", "box"):
            while parents and parents[-1][0] >= indent:
                parents.pop()
            dropped = match["box"] == " "
            if not dropped:
                introduction = parents[-1][1] if parents and parents[-1][1] else lead
                above = (*titles, lead) if parents else titles
                blocks.append(Block(at, end, ITEM, heading, introduction, mark == "box", "", above))
            parents.append((indent, text[at:end] if _introduces(text[at:end]) else ""))
            wrapping = not dropped
            continue
        elif mark != "aside" and not (dropped and indent):
            if wrapping and _continues(text, blocks[-1], content, indent):
                blocks[-1] = blocks[-1].up_to(end)
            else:
                blocks.append(Block(end - len(content), end, PARAGRAPH, heading, lead if wrapping else ""))
            if not indent:
                lead, parents = content if _introduces(content) else "", []
            wrapping = True
            continue
        wrapping = False
    return blocks


def _introduces(line: str) -> bool:
    bare = line.rstrip("*_ ")
    return bare.endswith(":") or (len(bare) < 40 and not bare.endswith((".", "!", "`")))


def _continues(text: str, block: Block, content: str, indent: int) -> bool:
    """Whether a line carries on the one before, as wrapped prose does, or is a statement of its own."""
    if text[max(block.start, block.end - 4) : block.end].rstrip("*").endswith(":") or LABEL.match(content):
        return False
    if text.endswith(UNFINISHED, block.start, block.end):
        return True
    if block.shape is ITEM and indent:
        return not content[0].isupper() or block.end - block.start > 60
    return content[0].islower() or (content[0].isascii() and block.end - block.start > 60 and not content[0].isupper())
