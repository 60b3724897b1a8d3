"""The branches and the error handlers in a passage of source code, by its language's grammar."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from textwrap import dedent
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

GRAMMARS = {
    "py": ("tree_sitter_python", "language"),
    "go": ("tree_sitter_go", "language"),
    "rs": ("tree_sitter_rust", "language"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), ("tree_sitter_javascript", "language")),
    **dict.fromkeys(("ts", "mts", "cts"), ("tree_sitter_typescript", "language_typescript")),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}
CONDITIONALS = frozenset({"if_statement", "elif_clause", "if_expression", "ternary_expression"})
CASES = frozenset({"case_clause", "switch_case", "expression_case", "match_arm"})
HANDLERS = frozenset({"except_clause", "catch_clause"})


class Branch(NamedTuple):
    at: int  # Its first line, from 0.
    condition: str  # For a handler, what it catches.
    body: str
    is_a_case: bool = False  # The condition is a value that something is matched against.
    is_a_handler: bool = False


def branches_in(code: str, path: str) -> list[Branch]:
    """Empty for a language without a grammar. The grammars recover from a passage's missing start or end."""
    grammar = GRAMMARS.get(path.rpartition(".")[2])
    if grammar is None:
        return []
    source = (
        dedent(code)
        if path.endswith(".py")
        else {"go": "func f() { ", "rs": "fn f() { "}.get(path[-2:], "") + code + "\n}"
    )
    return list(_branches(_parser(*grammar).parse(source.encode()).root_node))


@cache
def _parser(module: str, function: str) -> Parser:
    """Loading a grammar takes longer than judging most conversations, so each waits until it is needed."""
    return Parser(Language(getattr(import_module(module), function)()))


def _branches(root: Node) -> Iterator[Branch]:
    pending = [root]
    while pending:
        node = pending.pop()
        parts, at = node.named_children, node.start_point[0]
        pending += reversed(parts)
        if node.type in CONDITIONALS:
            yield Branch(
                at, _text(node.child_by_field_name("condition")), _text(node.child_by_field_name("consequence"))
            )
        elif node.type == "conditional_expression" and len(parts) == 3:
            yield Branch(at, _text(parts[1]), _text(parts[0]))
        elif node.type in CASES and len(parts) > 1:
            yield Branch(at, _text(parts[0]), "\n".join(map(_text, parts[1:])), is_a_case=True)
        elif node.type in HANDLERS and parts:
            caught = _text(parts[0]) if len(parts) > 1 and node.type == "except_clause" else ""
            yield Branch(at, caught, _text(parts[-1]), is_a_handler=True)


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""
