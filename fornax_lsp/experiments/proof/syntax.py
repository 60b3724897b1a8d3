"""A source file as statements within statements, the same for every language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from fornax_lsp.experiments.proof.grammars import Grammar, Language, parse, text_of
from fornax_lsp.experiments.proof.imports import imported
from fornax_lsp.experiments.proof.splices import Splice
from fornax_lsp.experiments.proof.tokens import Role, Token, names, tokenize

_VARIABLES = frozenset(
    "assignment lexical_declaration variable_declaration assignment_expression field_definition"
    " public_field_definition pair const_declaration var_declaration type_declaration".split()
)
_CASES = ("switch_case", "switch_default")  # They hold their statements without a block.


class Declaration(NamedTuple):
    names: frozenset[str]
    owner: str  # What else tells it from others of its name: a method's receiver, or the heading of an `impl`.
    function: Node | None

    @property
    def label(self) -> tuple[str, ...]:
        """Its part of a dotted name."""
        return *filter(None, [self.owner.rpartition(" for ")[2]]), *sorted(self.names - {"impl"})[:1]


class Import(NamedTuple):
    name: str
    within: tuple[str, ...] | None  # The dotted name of the function that it stands in.
    statement: str  # Binds this name alone.


@dataclass(eq=False)
class Statement:
    node: Node
    start: int  # Before its attributes.
    span: tuple[int, int]  # Of tokens.
    body: Body = field(repr=False)
    bodies: list[Body] = field(default_factory=list)


@dataclass(eq=False)
class Body:
    """A place within a statement that holds further statements, or one expression."""

    node: Node
    span: tuple[int, int]
    start: int
    end: int
    brackets: tuple[bytes, bytes] | None = None  # For a body without a block: what would enclose it and a probe.
    statements: list[Statement] = field(default_factory=list)


class Source:
    def __init__(self, path: str, data: bytes, grammar: Grammar) -> None:
        self.path, self.data, self.grammar = path, data, grammar
        self.root = parse(grammar, data)
        self._row, self._spans, self._wiring, self.unreadable = tokenize(grammar, self.root)
        self.statement_at: dict[int, Statement] = {}  # By the id of its node.
        self.body_at: dict[int, Body] = {}
        self.top = self._body(self.root, self.root.named_children)

    def tokens(self, span: tuple[int, int]) -> list[Token]:
        return self._row[span[0] : span[1]]

    def tokens_of(self, node: Node) -> list[Token]:
        return self.tokens(self._spans.get(node.id, (0, 0)))

    def spelling(self, span: tuple[int, int]) -> tuple[str, ...]:
        """Equal for code that differs only in comments, imports and layout."""
        return tuple(token.text for token in self.tokens(span))

    def heading(self, statement: Statement) -> list[tuple[tuple[int, int], int, int]]:
        """The parts of the statement around its bodies: the tokens of each, its first byte and its end."""
        bodies = statement.bodies
        starts = [(statement.span[0], statement.start), *((body.span[1], body.end) for body in bodies)]
        ends = [*((body.span[0], body.start) for body in bodies), (statement.span[1], statement.node.end_byte)]
        return [((first, last), start, end) for (first, start), (last, end) in zip(starts, ends, strict=True)]

    @cached_property
    def imports(self) -> list[Import]:
        return [
            Import(name, None if around is None else self.names_around(around), statement)
            for node, around in zip(self._wiring, map(self.function_around, self._wiring), strict=True)
            for name, statement in imported(self.grammar.language, node)
        ]

    @cached_property
    def declared(self) -> frozenset[str]:
        """The names that the file declares at its top level."""
        return frozenset(name for each in self.top.statements if (it := self.declaration(each)) for name in it.names)

    def declaration(self, statement: Statement) -> Declaration | None:
        node = statement.node
        while node.type in self.grammar.wrappers and node.named_children:
            node = next((child for child in reversed(node.named_children) if not child.is_extra), node.children[0])
        if node.type == "impl_item":
            owner = " for ".join(text_of(node.child_by_field_name(part)) for part in ("trait", "type"))
            return Declaration(frozenset({"impl"}), owner, None)
        if node.type in self.grammar.named:
            receiver = "".join(re.findall(r"(\w+)(?:\[.*\])?\)$", text_of(node.child_by_field_name("receiver"))))
            function = node if node.type in self.grammar.functions else None
            return Declaration(frozenset({text_of(node.child_by_field_name("name"))}), receiver, function)
        if node.type not in _VARIABLES:
            return None
        holder = node.named_children[0] if node.type.endswith("_declaration") and node.named_children else node
        value = holder.child_by_field_name("value") or holder.child_by_field_name("right")
        targets = (token for token in self.tokens_of(node) if token.role in (Role.BOUND, Role.MEMBER))
        bound = names(token for token in targets if self._is_target(token.node, node, value))
        return (
            Declaration(bound, "", value if value and value.type in self.grammar.functions else None) if bound else None
        )

    def names_around(self, node: Node | None) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        while node:
            if (statement := self.statement_at.get(node.id)) and (declared := self.declaration(statement)):
                found = (*declared.label, *found)
            node = node.parent
        return found

    def function_around(self, node: Node) -> Node | None:
        """The innermost."""
        above = node.parent
        while above and above.type not in self.grammar.functions:
            above = above.parent
        return above

    def body_of(self, node: Node) -> Body | None:
        """The body of a function or a clause."""
        return next(
            (self.body_at[each.id] for each in (*reversed(node.children), node) if each.id in self.body_at), None
        )

    def functions(self, statement: Statement) -> Iterator[Node]:
        """The outermost functions in it."""
        for body in statement.bodies:
            if (owner := body.node.parent) and owner.type in self.grammar.functions:
                yield owner
            else:
                for inner in body.statements:
                    yield from self.functions(inner)

    def before(self, statement: Statement, code: bytes) -> Splice:
        separator = b",\n" if statement.body.node.type == "object" else self.separator(statement.start)
        return Splice(self.path, statement.start, statement.start, code + separator)

    def at_end(self, body: Body, code: bytes) -> Splice:
        members = [child for child in body.node.named_children if not child.is_extra]
        if not members:
            end = body.end - self.data[: body.end].endswith(b"}")
            return Splice(self.path, end, end, b"\n" + code + b"\n")
        separator = b",\n" if body.node.type == "object" else self.separator(members[0].start_byte)
        return Splice(self.path, members[-1].end_byte, members[-1].end_byte, separator + code)

    def at_top(self, code: bytes) -> Splice:
        """Before the first code, and so after what must come first in a file."""
        first = self.top.statements[:1]
        return self.before(first[0], code) if first else self.at_end(self.top, code)

    def at_entry(self, within: tuple[str, ...] | None, code: bytes) -> Splice | None:
        """At the start of the function with that dotted name, if there is one; with no name, at the top."""
        if within is None:
            return self.at_top(code)
        for body in self.body_at.values():
            owner = body.node.parent if body.statements and not body.brackets else None
            if owner and owner.type in self.grammar.functions and self.names_around(owner) == within:
                return self.before(body.statements[0], code)
        return None

    def separator(self, at: int) -> bytes:
        """What stands between two statements, of which one starts there."""
        margin = self.margin(at)
        return (
            b"; "
            if margin.strip() and self.grammar.language is Language.PYTHON
            else b"\n" + margin * (not margin.strip())
        )

    def margin(self, at: int) -> bytes:
        return self.data[self.data.rfind(b"\n", 0, at) + 1 : at].removeprefix(b"\xef\xbb\xbf")

    def line(self, at: int) -> int:
        return self.data.count(b"\n", 0, at) + 1

    def _is_target(self, name: Node, declaration: Node, value: Node | None) -> bool:
        """Whether the declaration binds this name, and not a function or a literal within it."""
        above = name.parent
        while above and above != declaration and above != value and above.type not in self.grammar.functions:
            above = above.parent
        return above == declaration and name != value

    def _body(self, node: Node, members: list[Node], brackets: tuple[bytes, bytes] | None = None) -> Body:
        if len(code := [each for each in members if not each.is_extra]) == 1 and code[0].type == "statement_list":
            members = code[0].named_children
        body = self.body_at[node.id] = Body(node, self._spans[node.id], node.start_byte, node.end_byte, brackets)
        first: Node | None = None
        for member in (each for each in members if each.id in self._spans):
            first = first or member
            if member.type not in self.grammar.prefixes and member.type != "shorthand_property_identifier":
                span = self._spans[first.id][0], self._spans[member.id][1]
                statement = self.statement_at[member.id] = Statement(member, first.start_byte, span, body)
                statement.bodies = list(self._bodies(member))
                body.statements.append(statement)
            first = first if member.type in self.grammar.prefixes else None
        return body

    def _bodies(self, statement: Node) -> Iterator[Body]:
        waiting = [(statement, "")]
        while waiting:
            node, place = waiting.pop()
            bare = self.grammar.bare.get(place) or self.grammar.bare.get(place.partition(".")[0])
            if node.id not in self._spans or not node.is_named:
                continue
            if node.type in self.grammar.blocks or (not bare and self._holds_methods(node)):
                yield self._body(node, node.named_children)
            elif bare:
                yield self._body(node, [node], bare)
            elif node.type in _CASES:
                yield from self._case(node)
            else:
                fields = (node.field_name_for_child(index) for index in range(node.child_count))
                waiting += reversed(
                    [(child, f"{node.type}.{at}") for child, at in zip(node.children, fields, strict=True)]
                )

    def _case(self, node: Node) -> Iterator[Body]:
        body = self._body(node, node.children_by_field_name("body"))
        if body.statements:
            first, last = body.statements[0], body.statements[-1]
            body.span, body.start, body.end = (first.span[0], last.span[1]), first.start, last.node.end_byte
            yield body

    def _holds_methods(self, node: Node) -> bool:
        values = (child.child_by_field_name("value") or child for child in node.named_children)
        return node.type == "object" and any(value.type in self.grammar.functions for value in values)
