"""Compares two versions of a file statement by statement, so that undoing any one difference leaves valid syntax."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from tree_sitter import Node

from fornax_lsp.experiments.proof.grammars import Language, text_of
from fornax_lsp.experiments.proof.splices import Splice
from fornax_lsp.experiments.proof.syntax import Body, Declaration, Source, Statement
from fornax_lsp.experiments.proof.tokens import Role, Token, names

_CONSTRUCTORS = ("__init__", "constructor")


class Scope(NamedTuple):
    names: tuple[str, ...] = ()  # Of the declarations around it.
    function: Node | None = None  # The outermost one.
    born: frozenset[str] = frozenset()  # That function's variables which only its new version has.
    gone: frozenset[str] = frozenset()


class Hunk(NamedTuple):
    scope: Scope
    undo: tuple[Splice, ...]
    old: list[Token]
    new: list[Token]
    start: int  # Of the bytes that differ, in today's file.
    end: int
    anchors: tuple[Node, ...]  # The hunk is executed when one of these is.
    declares: frozenset[str] = frozenset()  # For the heading of a declaration, the names by which others use it.
    opens: int | None = None  # For a heading, the byte at which it ends and its first body opens.
    statements: tuple[frozenset[Hashable], frozenset[Hashable]] = (frozenset(), frozenset())  # Old and new, spelled.


class Lone(NamedTuple):
    """A declaration that only one version has."""

    declaration: Declaration
    statement: Statement
    hunk: Hunk


@dataclass
class Differences:
    hunks: list[Hunk] = field(default_factory=list)
    functions: list[tuple[Scope, Node]] = field(default_factory=list)  # The new ones.
    added: list[Lone] = field(default_factory=list)  # Those that hold no function.
    removed: list[Lone] = field(default_factory=list)


def differences(old: Source, new: Source) -> Differences:
    comparison = _Comparison(old, new)
    comparison.bodies(old.top, new.top, Scope())
    return comparison.found


class _Comparison:
    def __init__(self, old: Source, new: Source) -> None:
        self.found = Differences()
        self._old, self._new = old, new

    def bodies(self, old: Body, new: Body, scope: Scope) -> None:
        if self._old.spelling(old.span) == self._new.spelling(new.span):
            return
        olds, news = (_declarations(*side, scope) for side in ((self._old, old), (self._new, new)))
        plain = [[each for each in body.statements if each not in named] for body, named in ((old, olds), (new, news))]
        # Overloads share a name, so those that are unchanged find each other first.
        for exact in (True, False):
            for statement, declared in list(news.items()):
                same = [each for each, it in olds.items() if it.names & declared.names and it.owner == declared.owner]
                spelling = self._new.spelling(statement.span)
                if twin := next(
                    (each for each in same if not exact or self._old.spelling(each.span) == spelling), None
                ):
                    self._pair(twin, statement, scope._replace(names=(*scope.names, *declared.label)), declared)
                    del olds[twin], news[statement]
        for statement, declared in news.items():
            if not self._take_functions(statement, scope):
                self.found.added.append(Lone(declared, statement, self._replacement([], [statement], new, None, scope)))
        for statement, declared in olds.items():
            following = self._successor(statement, new)
            self.found.removed.append(
                Lone(declared, statement, self._replacement([statement], [], new, following, scope))
            )
        self._align(plain[0], plain[1], new, None, scope, (_whole, _heading, _outline))

    def _align(
        self,
        olds: Sequence[Statement],
        news: Sequence[Statement],
        body: Body,
        following: Statement | None,
        scope: Scope,
        keys: Sequence[Callable[[Source, Statement], Hashable]],
    ) -> None:
        """Pairs the statements that are equal, then those with equal headings, then those with equal bodies."""
        if not (keys and olds and news):
            news = [each for each in news if scope.function or olds or not self._take_functions(each, scope)]
            self.found.hunks += [self._replacement(olds, news, body, following, scope)] if olds or news else []
            return
        sides = [keys[0](self._old, each) for each in olds], [keys[0](self._new, each) for each in news]
        for tag, a, b, c, d in SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
            if tag == "equal":
                for old, new in zip(olds[a:b], news[c:d], strict=True):
                    self._pair(old, new, scope, None)
            else:
                self._align(olds[a:b], news[c:d], body, news[d] if d < len(news) else following, scope, keys[1:])

    def _pair(self, old: Statement, new: Statement, scope: Scope, declared: Declaration | None) -> None:
        if _whole(self._old, old) == _whole(self._new, new):
            return
        declares = _known_as(declared, scope)
        if not new.bodies or _shape(self._old, old) != _shape(self._new, new):
            self.found.hunks.append(self._replacement([old], [new], new.body, None, scope)._replace(declares=declares))
            return
        scopes = [self._enter(scope, *pair) for pair in zip(old.bodies, new.bodies, strict=True)]
        parts = zip(self._old.heading(old), self._new.heading(new), strict=True)
        if changed := [(was, now) for was, now in parts if self._old.spelling(was[0]) != self._new.spelling(now[0])]:
            undo = tuple(
                Splice(self._new.path, *now[1:], self._moved(old, new.start, *was[1:])) for was, now in changed
            )
            before = [token for was, _ in changed for token in self._old.tokens(was[0])]
            after = [token for _, now in changed for token in self._new.tokens(now[0])]
            # A function's parameters are its variables.
            inner = scopes[-1] if declared and declared.function else scope
            hunk = self._hunk(inner, undo, before, after, new)
            opens = len(self._new.data[: new.bodies[0].start].rstrip())
            self.found.hunks.append(hunk._replace(declares=declares, opens=opens))
        for was_body, now_body, inner in zip(old.bodies, new.bodies, scopes, strict=True):
            self.bodies(was_body, now_body, inner)

    def _enter(self, scope: Scope, old: Body, new: Body) -> Scope:
        was, now = old.node.parent, new.node.parent
        if scope.function or not (was and now and now.type in self._new.grammar.functions):
            return scope
        before, after = names(self._old.tokens_of(was), Role.BOUND), names(self._new.tokens_of(now), Role.BOUND)
        return Scope(scope.names, now, after - before, before - after)

    def _take_functions(self, statement: Statement, scope: Scope) -> bool:
        """Notes the functions of a new statement, and says if it has any. One that is a mere argument is left out."""
        declared = self._new.declaration(statement)
        functions = [each for each in self._new.functions(statement) if self._stands_alone(each)]
        self.found.functions += [(scope._replace(names=self._new.names_around(each)), each) for each in functions]
        return bool(functions or (declared and declared.function))

    def _stands_alone(self, function: Node) -> bool:
        body, parent = self._new.body_of(function), function.parent
        is_argument = bool(parent and "argument" in parent.type)
        return bool(body and body.statements and not (body.brackets and is_argument))

    def _successor(self, removed: Statement, body: Body) -> Statement | None:
        """A variable goes back first, since what follows may use it at once. All else may use what precedes it."""
        declared = self._old.declaration(removed)
        if declared and declared.function and not removed.node.type.startswith("decorated"):
            return next(iter(body.statements), None)
        used = names(self._old.tokens(removed.span), Role.NAME)
        needed = [each for each in body.statements if (it := self._new.declaration(each)) and it.names & used]
        return next(iter(body.statements[body.statements.index(needed[-1]) + 1 if needed else 0 :]), None)

    def _replacement(
        self,
        olds: Sequence[Statement],
        news: Sequence[Statement],
        body: Body,
        following: Statement | None,
        scope: Scope,
    ) -> Hunk:
        source, neighbour = self._new, next(iter([*news, *filter(None, [following]), *body.statements[-1:]]), None)
        at = neighbour.start if neighbour else body.start
        between = b",\n" if body.node.type == "object" else source.separator(at)
        text = between.join(self._moved(each, at, each.start, each.node.end_byte) for each in olds)
        if news:
            undo = tuple(self._replace(each, text if each is news[0] else b"") for each in news)
        else:
            undo = (source.before(following, text) if following else source.at_end(body, text),)
        before = [token for each in olds for token in self._old.tokens(each.span)]
        after = [token for each in news for token in source.tokens(each.span)]
        spelled = frozenset(_whole(self._old, each) for each in olds), frozenset(_whole(source, each) for each in news)
        hunk = self._hunk(scope, undo, before, after, neighbour or body)._replace(statements=spelled)
        if news and (len(olds) != 1 or len(news) != 1):
            return hunk._replace(start=news[0].start, end=news[-1].node.end_byte, anchors=(news[0].node,))
        return hunk

    def _replace(self, statement: Statement, text: bytes) -> Splice:
        node, grammar, end = statement.node, self._new.grammar, statement.node.end_byte
        if not text and grammar.language is Language.PYTHON and node.type not in grammar.clauses:
            text = b"pass"
        elif not text and text_of(node.next_sibling) == "," and node.next_sibling:
            end = node.next_sibling.end_byte
        return Splice(self._new.path, statement.start, end, text)

    def _moved(self, statement: Statement, to: int, start: int, end: int) -> bytes:
        """Old text, indented for its new place."""
        text, was, now = self._old.data[start:end], self._old.margin(statement.start), self._new.margin(to)
        matters = self._new.grammar.language is Language.PYTHON and not (was.strip() or now.strip())
        return text.replace(b"\n" + was, b"\n" + now) if matters else text

    def _hunk(
        self, scope: Scope, undo: tuple[Splice, ...], old: list[Token], new: list[Token], near: Statement | Body
    ) -> Hunk:
        was, now = ([token for token in side if token.role is not Role.SHAPE] for side in (old, new))
        head = _shared(was, now)
        tail = _shared(was[head:][::-1], now[head:][::-1])
        if differing := now[head : len(now) - tail]:
            first, last = differing[0].node, differing[-1].node
            is_insertion = head + tail == len(was)
            return Hunk(
                scope, undo, old, new, first.start_byte, last.end_byte, (first,) if is_insertion else (first, last)
            )
        at = now[max(head - 1, 0)].node.start_byte if now and len(was) != len(now) else near.start
        return Hunk(scope, undo, old, new, at, at + 1, (near.node,))


def _declarations(source: Source, body: Body, scope: Scope) -> dict[Statement, Declaration]:
    """Within a function, a variable is set at a certain moment, so only functions count as declared there."""
    declared = ((each, source.declaration(each)) for each in body.statements if not body.brackets)
    return {each: it for each, it in declared if it and (it.function or not scope.function)}


def _known_as(declared: Declaration | None, scope: Scope) -> frozenset[str]:
    if not declared:
        return frozenset()
    return frozenset(scope.names[-2:-1]) if declared.names.intersection(_CONSTRUCTORS) else declared.names


def _shared(one: Sequence[Token], other: Sequence[Token]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a.text != b.text)
    return next(differing, min(len(one), len(other)))


def _shape(source: Source, statement: Statement) -> list[Hashable]:
    """A Python body on its heading's line cannot take the statements of one below it."""
    is_python = source.grammar.language is Language.PYTHON
    return [
        (body.brackets or body.node.type, is_python and bool(source.margin(body.start).strip()))
        for body in statement.bodies
    ]


def _whole(source: Source, statement: Statement) -> Hashable:
    return source.spelling(statement.span)


def _heading(source: Source, statement: Statement) -> Hashable:
    return tuple(source.spelling(part[0]) for part in source.heading(statement)) if statement.bodies else statement


def _outline(source: Source, statement: Statement) -> Hashable:
    """The kind of statement, and how each of its bodies begins."""
    openings = tuple(
        _heading(source, first) if first.bodies else _whole(source, first)
        for body in statement.bodies
        for first in body.statements[:1]
    )
    return (statement.node.type, openings) if openings else statement
