"""Whether an edit left a file's code as it was, token for token.

Cutting text into tokens costs too much to do for every edit, so this is asked only of those that follow a pass.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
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
BLOCK = r"(?m:^)[ \t]*+/\*(?s:.*?)(?:\*/|\Z)"  # Within a line, `/*` may be a part of a pattern or a path.
SCRIPT = rf"{BLOCK}|//.*|{QUOTED}|`(?:\\.|[^`\\])*+`|\breturn *\n|,\s*\n\s*(?=[)\]}}]){REST}"
RUST = rf"""//.*|r#"(?s:.*?)"#|"(?:\\(?s:.)|[^"\\])*+"|'\\?.'|,\s*\n\s*(?=[)\]}}]){REST}"""
TOKENS = {
    **dict.fromkeys("js jsx ts tsx mjs cjs mts cts".split(), SCRIPT),
    **dict.fromkeys(("java", "cs"), rf'{BLOCK}|//.*|"""(?s:.*?)"""|@"[^"]*+"|{QUOTED}{REST}'),
    "rs": RUST,
    # Line breaks mean something in these two, and in Python so does the indentation.
    "go": rf"//.*|{QUOTED}|`[^`]*+`|\n{REST}",
    "py": rf"""#.*|\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|{QUOTED}|\n[ \t]*+{REST}""",
}
# Rust runs the examples in its doc comments, and these derives turn the rest into help texts and schemas.
READS_DOCS = ("```", "clap", "Parser", "Subcommand", "Args", "Schema", "displaydoc")
# These turn Python's docstrings into help texts, schemas and prompts.
READS_DOCSTRINGS = ("__doc__", "getdoc", "click", "typer", "fastapi", "pydantic", "BaseModel", "tool(", "@tool")
# In a block comment, any tag but those of documentation may be meant for a runner or a compiler.
A_TAG = re.compile(r"@(?!param|returns?|throws|see|example|link|code|since|remarks)[\w-]++(?!/)|ignore|#__")
FOR_A_TYPE_CHECKER = re.compile(r"@ts-|<reference|@jsx|#\s*(?:type|mypy|pyright|ty|pyre[\w-]*)\b")
TEST_MODULE = r"(?ms)^#\[cfg\(test\)\]\s*(?:#\[[^\n]*\s*)*(?:pub )?mod \w+ \{$.*?(?:^\}|\Z)"
# A passage may begin inside a fence, which then does not show.
OF_AN_EXAMPLE = r"```|(?:[)?\]];|[{}])$|^//[/!]\s*(?:# )?(?:let \w.*=|use \w+::|assert\w*!)"
CODE = re.compile(r"[(){};=]")


@lru_cache(maxsize=512)
def keeps_the_code(edit: Edit) -> bool:
    """True if it changed only comments, or how the lines are wrapped."""
    text, suffix = edit.text, edit.path.rpartition(".")[2]
    if edit.kind is not EditKind.MODIFY or suffix not in TOKENS or not (text.hunks or text.replacements):
        return False
    readers = {"rs": READS_DOCS, "py": READS_DOCSTRINGS if edit.line else ()}.get(suffix)
    docs_are_idle = bool(readers and text.before is not None and not any(map(text.before.__contains__, readers)))

    def is_same(old: str, new: str) -> bool:
        return all(starmap(eq, zip_longest(_tokens(old, suffix, docs_are_idle), _tokens(new, suffix, docs_are_idle))))

    is_in_prose, pairs = _may_lie_in_prose(edit), sides(text.hunks, text.replacements)
    if not is_in_prose and not all(is_same("\n".join(old), "\n".join(new)) for old, new in pairs):
        return False
    # The lines may lie inside a long string, where every blank counts. Only the whole file shows that for sure.
    if text.before is not None and (after := file_after(edit)) is not None:
        return is_same(text.before.replace("\r\n", "\n"), after)
    return not is_in_prose and bool(CODE.search(text.removed) and CODE.search(text.added))


def keeps_the_types(edit: Edit) -> bool:
    """A type checker reads only the comments that address it. In plain JavaScript, any may."""
    lines = (line for pair in sides(edit.text.hunks, edit.text.replacements) for side in pair for line in side)
    is_typed = edit.path.endswith((".py", ".ts", ".tsx"))
    return is_typed and keeps_the_code(edit) and not any(map(FOR_A_TYPE_CHECKER.search, lines))


def keeps_rusts_examples(edit: Edit) -> bool:
    """True if it seems to have changed only the prose of doc comments. Too rough to earn a pass by."""
    return _is_the_same_in_rust(edit, _without_prose)


def keeps_all_but_rusts_tests(edit: Edit) -> bool:
    """True if it changed only a module that is compiled for tests alone."""
    return _is_the_same_in_rust(edit, lambda code: pattern(TEST_MODULE).sub("", code))


def _is_the_same_in_rust(edit: Edit, kept: Callable[[str], str]) -> bool:
    text = edit.text
    if edit.kind is not EditKind.MODIFY or not edit.path.endswith(".rs"):
        return False
    pairs = [("\n".join(old), "\n".join(new)) for old, new in sides(text.hunks, text.replacements)]
    if text.before is not None and (after := file_after(edit)) is not None:
        pairs = [(text.before.replace("\r\n", "\n"), after)]
    elif not pairs and edit.by and text.added and not text.removed and text.written is None:  # The shell appended it.
        pairs = [("", text.added)]
    return bool(pairs) and all(kept(old).split() == kept(new).split() for old, new in pairs)


def _without_prose(code: str) -> str:
    kept, is_fenced = [], False
    for line in map(str.strip, code.split("\n")):
        is_a_doc = line.startswith(("///", "//!"))
        is_fenced = is_a_doc and is_fenced != ("```" in line)
        if not is_a_doc or is_fenced or pattern(OF_AN_EXAMPLE).search(line):
            kept.append(line)
    return "\n".join(kept)


def _may_lie_in_prose(edit: Edit) -> bool:
    """Lines from the middle of a docstring or a block comment look like code, unless the whole file is read."""
    if edit.text.before is None or not edit.line:
        return False
    above = "\n".join(edit.text.before.split("\n", edit.line)[: edit.line - 1])
    if edit.path.endswith(".py"):
        return above.count('"""') % 2 == 1 or '"""' in edit.text.removed
    return above.rfind("/*") > above.rfind("*/")


def _tokens(code: str, suffix: str, docs_are_idle: bool) -> Iterator[str]:
    mark, line_start, depth, last = "#" if suffix == "py" else "//", "", 0, ""
    for match in pattern(TOKENS[suffix]).finditer(code):
        token = match[0]
        is_a_doc = docs_are_idle and token[:3] in ("///", "//!") and "```" not in token
        is_a_last_comma = token[0] == "," and len(token) > 1
        if is_a_last_comma or (token.startswith(mark) and (is_a_doc or not DIRECTIVE.search(token))):
            continue
        if suffix != "py" and token.endswith("*/") and token.lstrip().startswith("/*") and not A_TAG.search(token):
            continue
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        is_a_statement = not depth and (not last or (line_start and last != "\\"))
        if suffix == "py" and docs_are_idle and is_a_statement and token[:3] == '"""' and ">>>" not in token:
            token = '""""""'
        if token[0] != "\n":
            last = token
            yield from (line_start, token) if line_start else (token,)
        line_start = token if token[0] == "\n" else ""  # That of a line without code does not count.
    if line_start:
        yield line_start
