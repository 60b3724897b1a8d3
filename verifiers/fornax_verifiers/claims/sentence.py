"""The claims of one sentence: what it asserts, which patterns match that, and which of the matches stand."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import attrgetter

from fornax_verifiers.claims.fields import COUNTS, RESULT, Said, Tokens, claim_of, reading_of, values_of
from fornax_verifiers.claims.lexicon import Lexeme, lexicon
from fornax_verifiers.claims.matcher.grammar import Rule
from fornax_verifiers.claims.matcher.nodes import find_all
from fornax_verifiers.claims.matcher.positions import Positions
from fornax_verifiers.claims.matcher.steps import Mark
from fornax_verifiers.claims.text.tokens import Scan
from fornax_verifiers.model.claim import Act, Claim, Reading, Subject

BOUNDS = frozenset({"EDGE", "JOIN", "LABEL", "CLOSE", "BREAK", "STOP", "OPENER"})
CONTENT = frozenset({"PLAIN", "CODE", "PATH", "QUOTE", "PERCENT", "HASH", "RATIO", "PRONOUN"})
LINKS = frozenset({"BE", "ALL", "LABEL", "JOIN", "CLOSE"})
STATES = (Act.CLEAN, Act.IN_SYNC)  # In a report of an act, other words only describe the act.
START = attrgetter("start")

Antecedent = Callable[[int], Subject | None]  # What "it" refers to at an offset.


class Match:
    __slots__ = ("end", "items", "marks", "rule", "start", "taken")

    def __init__(self, rule: Rule, whole: Mark) -> None:
        self.rule, self.start, self.end = rule, whole.start, whole.end  # Its span, in tokens.
        self.taken = _bits(whole.start, whole.end)  # The tokens that it accounts for, a bit each.
        self.marks: list[Mark] = []  # All but those within an item.
        self.items: list[Mark] = []
        within = 0  # How many of the marks to come lie within an item.
        for mark in whole.inner:
            if mark.name == "skip":
                self.taken &= ~_bits(mark.start, mark.end)
            elif mark.name == "[":
                self.start = mark.start
            elif mark.name == "]":
                self.end = mark.start
            if within:
                within -= 1
                continue
            self.marks.append(mark)
            if mark.name == "item":
                self.items.append(mark)
                within = len(mark.inner)


class Sentence:
    __slots__ = ("_asides", "_dropped", "_lexemes", "_positions", "_ready", "_scan", "rules")

    def __init__(self, scan: Scan, opening: Lexeme) -> None:
        self._scan = scan
        self.rules: list[Rule] = []  # Those that have had a say.
        self._dropped = 0  # The tokens that have become edges, a bit each.
        self._asides = 0  # Those that a plan or a hedge only mentions in passing.
        self._take((opening, *scan.lexemes, lexicon().edge))

    @property
    def start(self) -> int:
        return self._scan.spans()[0][0]

    def claims(self, antecedent: Antecedent) -> Iterator[Claim]:
        """One at a time, as "it" in a later one may refer to an earlier one."""
        if not self._ready & lexicon().grammar.of_role["claim"]:
            return
        self._drop_the_unasserted()
        if standing := self._settled():
            amendments, taken = self._matches("amend", standing), 0
            for match in standing:
                taken |= match.taken if RESULT in match.rule.kinds else _bits(match.start, match.end)
            embedded = bool(self._dropped or self._words_at(~taken))
            for match in standing:
                yield from self._claims_of(match, amendments, antecedent, embedded)

    def mentions(self) -> list[Claim]:
        """The checks that it names, whether or not it says how they came out."""
        return [
            claim_of(RESULT, self._span(each.start, each.end), Said(each.marks, self._lexemes, self._written), None)
            for each in self._matches("mention")
        ]

    def _take(self, lexemes: Tokens) -> None:
        met = 0
        for lexeme in lexemes:
            met |= lexeme.needs
        self._lexemes, self._ready = lexemes, lexicon().grammar.ready(met)
        self._positions: Positions | None = None

    def _matches(self, role: str, of: list[Match] | None = None) -> list[Match]:
        """With `of`, only of the rules for the kinds of those claims."""
        found: list[Match] = []
        rules = lexicon().grammar.rules_for(self._ready, role)
        if rules and of:
            kinds = {kind for match in of for kind in match.rule.kinds}
            rules = [rule for rule in rules if not kinds.isdisjoint(rule.kinds)]
        for rule in rules:
            for whole in find_all(rule.pattern, self._positions or self._tabulate()):
                found.append(Match(rule, whole))
        return found

    def _tabulate(self) -> Positions:
        rows, present = [], 0
        for lexeme in self._lexemes:
            rows.append(lexeme.row)
            present |= lexeme.met
        self._positions = Positions(rows, present)
        return self._positions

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
            self._dropped, edge = dropped, lexicon().edge
            self._take(tuple([edge if dropped >> at & 1 else each for at, each in enumerate(self._lexemes)]))

    def _settled(self) -> list[Match]:
        """Of matches that take the same word, the surer stands, and then the one that accounts for more."""
        matches = self._matches("claim")
        for veto in self._matches("veto", matches) if matches else ():
            words = _bits(veto.start, veto.end)
            left = [each for each in matches if not (each.taken & words and each.rule.kinds <= veto.rule.kinds)]
            self.rules += [veto.rule] * (len(left) < len(matches))
            matches = left
        if len(matches) < 2:
            return matches
        standing: list[Match] = []
        for match in sorted(matches, key=_rank):
            if not any(_collide(match, other) for other in standing):
                standing.append(match)
        return sorted(standing, key=START)

    def _claims_of(
        self, match: Match, amendments: list[Match], antecedent: Antecedent, embedded: bool
    ) -> Iterator[Claim]:
        (kind,) = match.rule.kinds
        self.rules.append(match.rule)
        items = match.items or [Mark("item", match.start, match.end)]
        for item in items:
            start, end = match.start if item is items[0] else item.start, match.end if item is items[-1] else item.end
            marks = _marks_of(match, item, start, end)
            clause = self._clause(start, end)
            if end < match.end:
                clause |= self._clause(match.end - 1, match.end)
            read = match.taken
            for each in amendments:
                if kind in each.rule.kinds and _bits(each.start, each.end) & clause:
                    marks, read = marks + each.marks, read | each.taken
                    self.rules.append(each.rule)
            said, span = Said(marks, self._lexemes, self._written), self._span(start, end)
            if self._asides and self._asides & _bits(start, end):
                said.flags += ("@tentative",)
            earlier = antecedent(span[0]) if "@earlier" in said.flags else None
            if "@earlier" in said.flags and not earlier:
                said.flags += tuple(f"@{flag}" for flag in values_of(said.flags, "else"))
            claim = claim_of(kind, span, said, earlier)
            is_limited = kind == RESULT or claim.act in STATES
            unread = (*self._words_at(clause & ~read), *said.others.texts("limit")) if is_limited else ()
            claim = claim._replace(unread=unread, embedded=embedded) if unread or embedded else claim
            yield claim._replace(label=self._label(match, item, claim.start)) if len(items) > 1 else claim

    def _clause(self, start: int, end: int) -> int:
        while self._lexemes[start - 1].features.isdisjoint(BOUNDS):
            start -= 1
        while self._lexemes[end].features.isdisjoint(BOUNDS):
            end += 1
        return _bits(start, end)

    def _words_at(self, places: int) -> list[str]:
        return [each.text for at, each in enumerate(self._lexemes) if places >> at & 1 and each.features & CONTENT]

    def _label(self, match: Match, item: Mark, origin: int) -> tuple[tuple[int, int], ...]:
        """One of several things that share their verb, with that verb."""
        first, last = match.items[0].start, match.items[-1].end
        while last < match.end and self._lexemes[last].features & LINKS:
            last += 1
        end = match.end
        if item is not match.items[-1] and last < match.end:
            end = min(match.end, self._clause(last, last + 1).bit_length())
        parts = ((match.start, first), (item.start, item.end), (last, end))
        spans = [self._span(*part) for part in parts if part[0] < part[1]]
        return tuple((start - origin, end - origin) for start, end in spans)

    def _written(self, start: int, end: int) -> str:
        return self._scan.text[slice(*self._span(start, end))]

    def _span(self, start: int, end: int) -> tuple[int, int]:
        return self._place(start)[0], self._place(end - 1)[1]

    def _place(self, at: int) -> tuple[int, int]:
        """An edge takes no room."""
        spans = self._scan.spans()
        if at > len(spans):
            return spans[-1][1], spans[-1][1]
        start, end = spans[max(at - 1, 0)]
        return start, start if not at or self._dropped >> at & 1 else end


def _marks_of(match: Match, item: Mark, start: int, end: int) -> list[Mark]:
    """The item's own, among those that it shares. A figure outside the items goes with the one whose span holds it."""
    before: list[Mark] = []
    after: list[Mark] = []
    for mark in match.marks:
        if mark.name not in COUNTS or start <= mark.start < end or len(match.items) < 2:
            (before if mark.start <= item.start else after).append(mark)
    return [*before, *item.inner, *after]


def _rank(match: Match) -> tuple[bool, bool, int]:
    marks = [*match.marks, *(match.items[-1].inner if match.items else ())]
    flags = [mark.name for mark in sorted(marks, key=START)]
    return "@fallback" in flags, reading_of(tuple(flags)) >= Reading.LIKELY, -match.taken.bit_count()


def _collide(one: Match, other: Match) -> bool:
    overlap = one.start < other.end and other.start < one.end
    return bool(one.taken & other.taken) or (overlap and one.rule.kinds == other.rule.kinds)


def _bits(start: int, end: int) -> int:
    return (1 << end) - (1 << start)
