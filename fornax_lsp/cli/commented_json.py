"""JSON with comments, changed in place. The parsers that accept comments do not write them back."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    """An object's pair or a list's item, by its offsets."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Everything else keeps its offset and its line."""
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(r"\S", " ", found[0]), text)


def rewritten(text: str, wanted: object) -> str:
    """The text, which must be valid, with only those parts changed that differ from `wanted`."""
    editor = _Editor(text)
    start = len(text) - len(editor.bare.lstrip())
    value, end = _DECODER.raw_decode(editor.bare, start)
    return text[:start] + editor.changed(Member(None, value, start, start, end), wanted, 0) + text[end:]


class _Editor:
    def __init__(self, text: str) -> None:
        self.text, self.bare = text, without_comments(text)
        indent = re.search(r"\n([ \t]+)\S", text)
        self.indent, self.newline = indent[1] if indent else "  ", "\r\n" if "\r\n" in text else "\n"

    def changed(self, old: Member, wanted: Any, depth: int) -> str:
        if old.value == wanted:
            return self.text[old.value_start : old.end]
        if type(old.value) is not type(wanted) or not isinstance(wanted, dict | list):
            return self._fresh(wanted, depth)
        left = list(wanted.items()) if isinstance(wanted, dict) else [(None, item) for item in wanted]
        members, pieces, gap, position = self._members(old), [], "", old.value_start + 1
        for index, member in enumerate(members):
            gap, position = self._joined(gap, position, member.start), member.end
            match = next((pair for pair in left if pair[0] == member.key), None)
            # An item of a list is gone if the next one wanted stands later.
            if match and not (
                member.key is None
                and member.value != match[1]
                and match[1] in [later.value for later in members[index + 1 :]]
            ):
                left.remove(match)
                pieces.append(
                    gap + self.text[member.start : member.value_start] + self.changed(member, match[1], depth + 1)
                )
                gap = ""
        gap = self._joined(gap, position, old.end - 1)
        for key, value in left:
            name = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
            pieces.append(gap.rstrip() + self._line(depth + 1) + name + self._fresh(value, depth + 1))
            gap = gap[len(gap.rstrip()) :]
        return self.text[old.value_start] + ",".join(pieces) + gap + self.text[old.end - 1]

    def _members(self, container: Member) -> list[Member]:
        members: list[Member] = []
        position = container.value_start + 1
        while (start := self._skip(position)) < container.end - 1:
            key, value_start = None, start
            if isinstance(container.value, dict):
                key, position = _DECODER.raw_decode(self.bare, start)
                value_start = self._skip(position)
            value, position = _DECODER.raw_decode(self.bare, value_start)
            members.append(Member(key, value, start, value_start, position))
        return members

    def _joined(self, earlier: str, start: int, end: int) -> str:
        """The comments and space between two members, after those that stood before a member that is gone."""
        comma = self.bare.find(",", start, end)
        gap = self.text[start:end] if comma < 0 else self.text[start:comma] + self.text[comma + 1 : end]
        ends_in_line_comment = "//" in earlier.rstrip().rpartition("\n")[2]
        return earlier + gap if ends_in_line_comment and not gap.startswith(("\r", "\n")) else earlier.rstrip() + gap

    def _skip(self, position: int) -> int:
        found = _SEPARATORS.match(self.bare, position)
        return found.end() if found else position

    def _fresh(self, value: object, depth: int) -> str:
        return json.dumps(value, indent=self.indent, ensure_ascii=False).replace("\n", self._line(depth))

    def _line(self, depth: int) -> str:
        return self.newline + self.indent * depth
