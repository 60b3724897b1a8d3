"""The hunks of a file for which there is no grammar, less those that only touch comments, imports or layout."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from fornax_lsp.experiments.proof.splices import Splice
from fornax_lsp.experiments.reversals import Reversal, pieces


class LineHunk(NamedTuple):
    undo: Splice
    line: int
    end_line: int
    spelling: tuple[bytes, bytes]  # Old and new.


_STRING = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_BRACED = re.compile(
    rb"(%b)|//[^\n]*|/\*.*?\*/|^[ \t]*(?:import|using|use|package|#include)\b[^\n(=]*$" % _STRING,
    re.DOTALL | re.MULTILINE,
)
_HASHED = re.compile(rb"(%b)|(?:^|(?<=\s))#[^\n]*|^[ \t]*require(?:_relative)? [^\n]*" % _STRING, re.MULTILINE)
_PLAIN = re.compile(rb"(%b)" % _STRING)
_NOISE = {
    **dict.fromkeys(
        "c h cc cpp cxx hpp m cs java kt kts scala swift dart php zig js jsx ts tsx go rs".split(), _BRACED
    ),
    **dict.fromkeys("rb sh bash zsh pl r ex exs toml tf py yaml yml".split(), _HASHED),
    "json": _PLAIN,
}
_INDENTED = ("py", "yaml", "yml")
_WORDS = re.compile(rb"%b|\w+|\S" % _STRING)


def line_hunks(reversal: Reversal, check: Callable[[], None]) -> Iterator[LineHunk]:
    suffix = posixpath.splitext(reversal.path)[1][1:].lower()
    lines = (reversal.current or b"").splitlines(keepends=True)
    offsets = [0, *accumulate(map(len, lines))]
    whole = _spelling(lines, suffix)
    for piece in pieces(reversal):
        check()
        # The whole file is compared, since a hunk alone may not show that it lies within a comment.
        if _spelling([*lines[: piece.start], *piece.lines, *lines[piece.end :]], suffix) != whole:
            line = min(piece.start + 1, max(len(lines), 1))
            undo = Splice(reversal.path, offsets[piece.start], offsets[piece.end], b"".join(piece.lines))
            yield LineHunk(undo, line, max(piece.end, line), (undo.text, b"".join(lines[piece.start : piece.end])))


def _spelling(lines: Iterable[bytes], suffix: str) -> list[bytes]:
    text = b"".join(lines)
    if noise := _NOISE.get(suffix):
        text = noise.sub(lambda match: match[1] or b"", text)
    if noise in (_BRACED, _PLAIN):
        return _WORDS.findall(text)
    keeps_margin = not noise or suffix in _INDENTED
    return [line.rstrip() if keeps_margin else line.strip() for line in text.splitlines() if line.strip()]
