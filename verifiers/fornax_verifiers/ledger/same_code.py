"""Whether an edit left a file's code as it was, token for token.

Cutting text into tokens costs too much to do for every edit, so this is asked only of those that follow a pass.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import starmap, zip_longest
from operator import eq

from fornax_verifiers.ledger.edits import file_after, sides
from fornax_verifiers.ledger.facts import Edit
from fornax_verifiers.ledger.trifles import DIRECTIVE
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.output.patterns import pattern

REST = r"|\w++|[-+*%&|<>=!]++|\S"
QUOTED = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
SCRIPT = rf"//.*|{QUOTED}|`(?:\\.|[^`\\])*+`|\breturn *\n|,\s*\n\s*(?=[)\]}}]){REST}"
RUST = rf"""//.*|r#"(?s:.*?)"#|"(?:\\(?s:.)|[^"\\])*+"|'\\?.'|,\s*\n\s*(?=[)\]}}]){REST}"""
TOKENS = {
    **dict.fromkeys("js jsx ts tsx mjs cjs mts cts".split(), SCRIPT),
    **dict.fromkeys(("java", "cs"), rf'//.*|"""(?s:.*?)"""|@"[^"]*+"|{QUOTED}{REST}'),
    "rs": RUST,
    # Line breaks mean something in these two, and in Python so does the indentation.
    "go": rf"//.*|{QUOTED}|`[^`]*+`|\n{REST}",
    "py": rf"""#.*|\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|{QUOTED}|\n[ \t]*+{REST}""",
}
# Rust runs the examples in its doc comments, and these derives turn the rest into help texts and schemas.
READS_DOCS = ("```", "clap", "Parser", "Subcommand", "Args", "Schema", "displaydoc")
CODE = re.compile(r"[(){};=]")


@lru_cache(maxsize=512)
def keeps_the_code(edit: Edit) -> bool:
    """True if it changed only comments, or how the lines are wrapped."""
    text, suffix = edit.text, edit.path.rpartition(".")[2]
    if edit.kind is not EditKind.MODIFY or suffix not in TOKENS or not (text.hunks or text.replacements):
        return False
    docs_are_idle = suffix == "rs" and text.before is not None and not any(map(text.before.__contains__, READS_DOCS))

    def is_same(old: str, new: str) -> bool:
        return all(starmap(eq, zip_longest(_tokens(old, suffix, docs_are_idle), _tokens(new, suffix, docs_are_idle))))

    if not all(is_same("\n".join(old), "\n".join(new)) for old, new in sides(text.hunks, text.replacements)):
        return False
    # The lines may lie inside a long string, where every blank counts. Only the whole file shows that for sure.
    if text.before is not None and (after := file_after(edit)) is not None:
        return is_same(text.before.replace("\r\n", "\n"), after)
    return bool(CODE.search(text.removed) and CODE.search(text.added))


def _tokens(code: str, suffix: str, docs_are_idle: bool) -> Iterator[str]:
    mark, line_start = "#" if suffix == "py" else "//", ""
    for match in pattern(TOKENS[suffix]).finditer(code):
        token = match[0]
        is_a_doc = docs_are_idle and token[:3] in ("///", "//!") and "```" not in token
        is_a_last_comma = token[0] == "," and len(token) > 1
        if is_a_last_comma or (token.startswith(mark) and (is_a_doc or not DIRECTIVE.search(token))):
            continue
        if token[0] != "\n":
            yield from (line_start, token) if line_start else (token,)
        line_start = token if token[0] == "\n" else ""  # That of a line without code does not count.
    if line_start:
        yield line_start
