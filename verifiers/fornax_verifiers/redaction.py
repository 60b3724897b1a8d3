"""Masks secrets, which are known by their shape or by a name that stands near them.

No value is a secret for looking random alone, so commit hashes and test names stay readable. The hook imports this on
every tool call: a pattern is compiled only once one of its cues is seen, and none takes more than linear time.
"""

import re

from fornax_verifiers.folding import folded
from fornax_verifiers.secret_names import has_a_name, named_secrets
from fornax_verifiers.secret_shapes import shaped_secrets

MASK = "[REDACTED]"

# A colour or cursor move, as a terminal gets it or as JSON and source code spell it.
_COLOUR = r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))(?:\[[0-?]{0,40}+[@-~]|\(B)|\x9b[0-?]{0,40}+[@-~]"


def redact(text: str) -> str:
    """The text with each secret replaced by the mask."""
    spans = secret_spans(text)
    if not spans:
        return text
    pieces = []
    position = 0
    for start, end in spans:
        pieces += [text[position:start], MASK]
        position = end
    return "".join([*pieces, text[position:]])


def secret_spans(text: str) -> list[tuple[int, int]]:
    """Where the secrets lie: in order, and without overlaps."""
    pieces = re.split(f"({_COLOUR})", text) if _may_be_coloured(text) else [text]
    bare = "".join(pieces[::2])
    lower = folded(bare)
    if not (spans := shaped_secrets(bare, lower) + named_secrets(bare, lower)):
        return spans
    return _among_colours(_merged(spans), pieces) if len(pieces) > 1 else _merged(spans)


def may_span_lines(text: str) -> bool:
    """Whether a secret in it may be known as one only by another line."""
    lower = folded(text)
    return "curl " in lower or has_a_name(lower)


def _may_be_coloured(text: str) -> bool:
    return "\x9b" in text or ("[" in text and ("\x1b" in text or "\\" in text))


def _among_colours(spans: list[tuple[int, int]], pieces: list[str]) -> list[tuple[int, int]]:
    """Where those spans of the bare text lie in the whole. The pieces are text and colour codes by turns."""
    edges: list[int] = []
    at = passed = skipped = 0
    for edge in (edge for start, end in spans for edge in (start, end - 1)):
        while edge >= passed + len(pieces[at]):
            at, passed, skipped = at + 2, passed + len(pieces[at]), skipped + len(pieces[at + 1])
        edges.append(edge + skipped)
    return [(first, last + 1) for first, last in zip(edges[::2], edges[1::2], strict=True)]


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
