"""The claims of one sentence: what it asserts, which patterns match that, and which of the matches stand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import itemgetter, or_
from typing import NamedTuple

from fornax_verifiers.claims.fields import RESULT, Captured, claim_of, is_a_count, reading_of
from fornax_verifiers.claims.lexicon import Entry, lexicon
from fornax_verifiers.claims.matcher.grammar import Rule
from fornax_verifiers.claims.matcher.nodes import Mark, find_all
from fornax_verifiers.claims.matcher.positions import Positions
from fornax_verifiers.claims.text.tokens import Lexeme, Scan, Tokens
from fornax_verifiers.model.claim import Act, Claim, Reading, Subject

BOUNDS = frozenset({"EDGE", "JOIN", "LABEL", "CLOSE", "BREAK", "STOP", "OPENER"})
CONTENT = frozenset({"PLAIN", "CODE", "PATH", "QUOTE", "PERCENT", "HASH"})
LINKS = frozenset({"BE", "ALL", "LABEL", "JOIN", "CLOSE"})
STATES = (Act.CLEAN, Act.IN_SYNC)  # In a report of an act, other words only describe the act.

MET, ROW = itemgetter(2), itemgetter(3)

Antecedent = Callable[[int], Subject | None]  # What "it" refers to at an offset.


class Match(NamedTuple):
    rule: Rule
    start: int  # Of its span, in tokens.
    end: int
    marks: list[Mark]  # All but those within an item.
    items: list[Mark]
    taken: int  # The tokens that it accounts for, a bit each.


class Sentence:
    def __init__(self, scan: Scan, opening: Entry) -> None:
        self._lexicon, self._spans = lexicon(), scan.spans
        self.start = scan.spans[0][0]
        self.rules: list[Rule] = []  # Those that have had a say.
        self._dropped = 0  # The tokens that have become edges, a bit each.
        self._asides = 0  # Those that a plan or a hedge only mentions in passing.
        self._take([("", *opening), *scan.lexemes, ("", *self._lexicon.edge)])

    def claims(self, text: str, antecedent: Antecedent) -> Iterator[Claim]:
        if not self._ready & self._lexicon.grammar.of_role["claim"]:
            return
        self._drop_the_unasserted()
        if standing := self._settled():
            self._make_tokens()
            amendments = self._matches("amend", {kind for match in standing for kind in match.rule.kinds})
            for match in standing:
                yield from self._claims_of(match, amendments, text, antecedent)

    def mentions(self, text: str) -> list[Claim]:
        """The checks that it names, whether or not it says how they came out."""
        self._make_tokens()
        return [
            claim_of(RESULT, self._span(each.start, each.end), Captured(each.marks, self.tokens), text, None)
            for each in self._matches("mention")
        ]

    def _take(self, lexemes: list[Lexeme]) -> None:
        self._lexemes, self._met = lexemes, list(map(MET, lexemes))
        self._present = reduce(or_, self._met)
        self._ready = self._lexicon.grammar.ready(self._present)
        self._positions: Positions | None = None

    def _make_tokens(self) -> None:
        spans = [(self.start, self.start), *self._spans, (self._spans[-1][1], self._spans[-1][1])]
        if self._dropped:
            spans = [(span[0], span[0]) if self._dropped >> at & 1 else span for at, span in enumerate(spans)]
        self.tokens: Tokens = Scan(spans, self._lexemes).tokens()

    def _matches(self, role: str, kinds: set[str] | None = None) -> list[Match]:
        found: list[Match] = []
        for rule in self._lexicon.grammar.rules_for(self._ready, role):
            if kinds is not None and kinds.isdisjoint(rule.kinds):
                continue
            if self._positions is None:
                self._positions = Positions(self._met, list(map(ROW, self._lexemes)), self._present)
            for whole in find_all(rule.pattern, self._positions):
                found.append(_match(rule, whole))
        return found

    def _drop_the_unasserted(self) -> None:
        """Turns plans, hedges, conditions, questions and hearsay into edges, which no claim can cross."""
        dropped = 0
        for match in self._matches("unsaid"):
            dropped |= _bits(match.start, match.end)
            self.rules.append(match.rule)
        for match in self._matches("said") if dropped else ():
            if kept := dropped & _bits(match.start, match.end):
                self._asides |= kept if any(mark.name == "@tentative" for mark in match.marks) else 0
                dropped ^= kept
                self.rules.append(match.rule)
        if dropped:
            self._dropped, edge = dropped, ("", *self._lexicon.edge)
            self._take([edge if dropped >> at & 1 else each for at, each in enumerate(self._lexemes)])

    def _settled(self) -> list[Match]:
        """Of matches that take the same word, the surer stands, and then the one that accounts for more."""
        matches = self._matches("claim")
        for veto in self._matches("veto", {kind for match in matches for kind in match.rule.kinds}) if matches else ():
            words = _bits(veto.start, veto.end)
            left = [each for each in matches if not (each.taken & words and each.rule.kinds <= veto.rule.kinds)]
            self.rules += [veto.rule] * (len(left) < len(matches))
            matches = left
        standing: list[Match] = []
        for match in sorted(matches, key=_rank) if len(matches) > 1 else matches:
            if not any(_collide(match, other) for other in standing):
                standing.append(match)
        return sorted(standing, key=lambda match: match.start)

    def _claims_of(self, match: Match, amendments: list[Match], text: str, antecedent: Antecedent) -> Iterator[Claim]:
        (kind,) = match.rule.kinds
        self.rules.append(match.rule)
        items = match.items or [Mark("item", match.start, match.end)]
        for number, item in enumerate(items):
            start, end = item.start if number else match.start, match.end if item is items[-1] else item.end
            # A figure outside the items goes with the one whose span holds it.
            shared = [mark for mark in match.marks if mark.name[0] == "@" or _goes_with(mark, start, end, match)]
            marks = [*(mark for mark in shared if mark.start <= item.start), *_flat(item.inner)]
            marks += [mark for mark in shared if mark.start > item.start]
            clause = self._clause(start, end) | self._clause(match.end - 1, match.end)
            read = match.taken
            for each in amendments:
                if kind in each.rule.kinds and _bits(each.start, each.end) & clause:
                    marks, read = marks + each.marks, read | each.taken
                    self.rules.append(each.rule)
            said, span = Captured(marks, self.tokens), self._span(start, end)
            if self._asides & _bits(start, end):
                said.flags.append("@tentative")
            earlier = antecedent(span[0]) if "@earlier" in said.flags else None
            if "@earlier" in said.flags and not earlier:
                said.flags += [f"@{flag}" for flag in said.values_of("else")]
            claim = claim_of(kind, span, said, text, earlier)
            if kind == RESULT or claim.act in STATES:
                claim = claim._replace(unread=self._unread(clause & ~read, said))
            yield claim._replace(label=self._label(match, item, claim.start)) if len(items) > 1 else claim

    def _clause(self, start: int, end: int) -> int:
        while self.tokens[start - 1].features.isdisjoint(BOUNDS):
            start -= 1
        while self.tokens[end].features.isdisjoint(BOUNDS):
            end += 1
        return _bits(start, end)

    def _unread(self, left: int, said: Captured) -> tuple[str, ...]:
        words = [each.text for at, each in enumerate(self.tokens) if left >> at & 1 and each.features & CONTENT]
        return (*words, *said.texts("limit"))

    def _label(self, match: Match, item: Mark, origin: int) -> tuple[tuple[int, int], ...]:
        """One of several things that share their verb, with that verb."""
        first, last = match.items[0].start, match.items[-1].end
        while last < match.end and self.tokens[last].features & LINKS:
            last += 1
        end = match.end
        if item is not match.items[-1] and last < match.end:
            end = min(match.end, self._clause(last, last + 1).bit_length())
        parts = ((match.start, first), (item.start, item.end), (last, end))
        spans = [self._span(*part) for part in parts if part[0] < part[1]]
        return tuple((start - origin, end - origin) for start, end in spans)

    def _span(self, start: int, end: int) -> tuple[int, int]:
        return self.tokens[start].start, self.tokens[end - 1].end


def _match(rule: Rule, whole: Mark) -> Match:
    start, end, taken = whole.start, whole.end, _bits(whole.start, whole.end)
    for mark in _flat(whole.inner):
        if mark.name == "skip":
            taken &= ~_bits(mark.start, mark.end)
        elif mark.name == "[":
            start = mark.start
        elif mark.name == "]":
            end = mark.start
    marks = _flat(whole.inner, outside="item")
    return Match(rule, start, end, marks, [mark for mark in marks if mark.name == "item"], taken)


def _flat(marks: Sequence[Mark], outside: str = "") -> list[Mark]:
    flat: list[Mark] = []
    for mark in marks:
        flat.append(mark)
        if mark.inner and mark.name != outside:
            flat += _flat(mark.inner, outside)
    return flat


def _goes_with(mark: Mark, start: int, end: int, match: Match) -> bool:
    return not is_a_count(mark) or start <= mark.start < end or len(match.items) < 2


def _rank(match: Match) -> tuple[bool, bool, int]:
    marks = [*match.marks, *(_flat(match.items[-1].inner) if match.items else ())]
    flags = [mark.name for mark in sorted(marks, key=lambda mark: mark.start)]
    return "@fallback" in flags, reading_of(flags) >= Reading.LIKELY, -match.taken.bit_count()


def _collide(one: Match, other: Match) -> bool:
    overlap = one.start < other.end and other.start < one.end
    return bool(one.taken & other.taken) or (overlap and one.rule.kinds == other.rule.kinds)


def _bits(start: int, end: int) -> int:
    return (1 << end) - (1 << start)
