"""A file's code as a row of tokens, in which comments, imports, tests and layout leave no trace."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from fornax_lsp.experiments.proof.grammars import Grammar, Language, text_of
from fornax_lsp.experiments.proof.imports import is_wiring

# Formatters add and drop the brackets of these, and the shape of the tree keeps what they meant.
_GROUPS = frozenset(
    "parenthesized_expression formal_parameters required_parameter export_statement tuple expression_list"
    " tuple_pattern pattern_list with_clause".split()
)
_SHAPELESS = frozenset("parenthesized_expression formal_parameters required_parameter export_statement".split())
_SAME_SHAPE = {"expression_list": "tuple", "pattern_list": "tuple_pattern"}
_MEMBERS = frozenset({"attribute.attribute", "member_expression.property"})
_PATTERNS = re.compile("pattern|expression_list|_parameter$")
_NOT_BOUND = ("right", "value", "type", "key")
_RUST_TEST = re.compile(r"#\[\s*(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:test|bench|rstest|test_case)\b)")
_ONLY_FOR_TOOLS = re.compile(r"\(import\.meta\.vitest\)|(?:\w+\.)?TYPE_CHECKING")
_OVERLOAD = re.compile(r"@(?:\w+\.)?overload")


class Role(Enum):
    SHAPE = auto()  # The start or end of a node.
    WORD = auto()
    NAME = auto()
    BOUND = auto()  # A variable where it gets a value.
    MEMBER = auto()  # An attribute where it gets a value.


class Token(NamedTuple):
    text: str
    role: Role
    node: Node


class Tokens(NamedTuple):
    row: list[Token]
    spans: dict[int, tuple[int, int]]  # By a node's id, the part of the row that it gave. Absent if it is no code.
    wiring: list[Node]
    unreadable: bool


def tokenize(grammar: Grammar, root: Node) -> Tokens:
    row: list[Token] = []
    spans: dict[int, tuple[int, int]] = {}
    wiring: list[Node] = []
    unreadable = False
    # A loop, since a long chain of calls or operators nests deeper than Python may recurse.
    waiting: list[tuple[Node, Role, int | None]] = [(root, Role.NAME, None)]
    while waiting:
        node, role, began = waiting.pop()
        shape = "" if node.type in _SHAPELESS else _SAME_SHAPE.get(node.type, node.type)
        if began is not None:
            row += [Token("", Role.SHAPE, node)] if shape else []
            spans[node.id] = began, len(row)
        elif node.is_named and is_wiring(node):
            wiring.append(node)
        elif (not node.child_count and node != root) or node.type in ("string_content", "format_specifier"):
            text = _spelling(node)
            spans[node.id] = len(row), len(row) + bool(text)
            row += [Token(text, role if "identifier" in node.type else Role.WORD, node)] if text else []
        else:
            unreadable |= node.is_error
            waiting.append((node, role, len(row)))
            row += [Token(shape, Role.SHAPE, node)] if shape else []
            waiting += reversed(list(_code_children(grammar, node, role)))
    return Tokens(row, spans, wiring, unreadable)


def names(tokens: Iterable[Token], *roles: Role) -> frozenset[str]:
    """Those in the given roles, or in any."""
    wanted = roles or (Role.NAME, Role.BOUND, Role.MEMBER)
    return frozenset(token.text for token in tokens if token.role in wanted)


def _code_children(grammar: Grammar, node: Node, role: Role) -> Iterable[tuple[Node, Role, None]]:
    children = [(index, child) for index, child in enumerate(node.children) if not _is_silent(grammar, child)]
    attributes: list[tuple[Node, Role, None]] = []
    for position, (index, child) in enumerate(children):
        following = children[position + 1][1].type if position + 1 < len(children) else ""
        if not child.is_named and _is_layout(grammar, node, child.type, following):
            continue
        attributes.append((child, _role(grammar, node, node.field_name_for_child(index), role), None))
        if child.type != "attribute_item":
            if not any(_RUST_TEST.match(text_of(each)) for each, _, _ in attributes[:-1]):
                yield from attributes[-1:] if is_wiring(child) else attributes
            attributes = []
    yield from attributes


def _role(grammar: Grammar, parent: Node, field: str | None, role: Role) -> Role:
    place = f"{parent.type}.{field}"
    if place in grammar.binders or parent.type in grammar.binders:
        return Role.MEMBER if place == "pair.key" else Role.BOUND
    if role is Role.BOUND and place in _MEMBERS:
        return Role.MEMBER
    return role if _PATTERNS.search(parent.type) and field not in _NOT_BOUND else Role.NAME


def _is_silent(grammar: Grammar, node: Node) -> bool:
    if node.type == "expression_statement" and grammar.language is not Language.RUST:
        only = node.named_children[0]  # A docstring, a directive, or the dots of a body that is left out.
        is_plain = all(child.type != "interpolation" for child in only.named_children)
        return only.type in ("string", "concatenated_string", "ellipsis") and is_plain
    if node.type == "export_statement" and (declared := node.child_by_field_name("declaration")):
        return _is_silent(grammar, declared)
    if node.type == "if_statement":
        return bool(_ONLY_FOR_TOOLS.fullmatch(text_of(node.named_children[0]))) and not node.child_by_field_name(
            "alternative"
        )
    if node.type == "decorated_definition":
        return any(_OVERLOAD.fullmatch(text_of(child)) for child in node.named_children[:-1])
    return node.type in grammar.silent or node.is_missing


def _is_layout(grammar: Grammar, parent: Node, mark: str, following: str) -> bool:
    if mark == ",":
        return following in ("", ")", "]", "}", ">", ":") or parent.type == "object"
    if mark == ";":
        return not following or parent.type in grammar.blocks
    return mark in "()" and parent.type in _GROUPS


def _spelling(node: Node) -> str:
    text = text_of(node).replace("\r\n", "\n")
    if node.type == "string_start":
        return text.rstrip("'\"").lower()
    return " ".join(text.split()) if node.type == "jsx_text" or not node.is_named else text
