"""Keeps the findings of one conversation in step with its events, whatever order they come in."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Container, Sequence
from functools import partial
from operator import attrgetter

from fornax_verifiers.attention import deserves_attention, one_for_each_cause
from fornax_verifiers.bends.find import bends_of_the_turn
from fornax_verifiers.ledger.ledger import Ledger
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.ledger.timeline import BEGINNING, END_OF_TIME
from fornax_verifiers.messages import Message, former_id, judge_message, read_message
from fornax_verifiers.model.events import Command, Event, FileEdit, Gap, Origin, Prompt, Prose, Session, State, TurnEnd
from fornax_verifiers.model.findings import Bend, Change, Check, Finding, Stake, Turn, Update, Verdict
from fornax_verifiers.paths import is_source, is_within, relative
from fornax_verifiers.shell.checks import NamedCheck
from fornax_verifiers.supersession import is_overtaken, rests_on_runs, subject_key
from fornax_verifiers.text import one_line
from fornax_verifiers.turn_summary import (
    closes_with_success,
    standing_checks,
    unchecked_files,
    weakened_tests,
)
from fornax_verifiers.turns import Exchanges

ORIGIN = attrgetter("origin")
MOST_WATCHED = 60  # So that an append costs the same however many findings stand.


class Judge:
    def __init__(self, session: Session, checks: tuple[NamedCheck, ...] = (), *, excerpts: bool = True) -> None:
        """Without `excerpts`, evidence holds no lines of output, which are costly to redact."""
        self.session = session
        self._excerpts = excerpts
        self.is_empty = True
        self._ledger = Ledger(session, checks)
        self._exchanges = Exchanges()
        self._messages: list[Message] = []
        self._by_key: dict[str, Message] = {}
        self._by_id: dict[str, Message] = {}
        self._latest_on: dict[object, Message] = {}  # The last message with a finding on each subject.
        self._superseded: set[str] = set()
        self._watched: set[str] = set()  # Findings that a caller has seen standing, and that a later act may overtake.
        self._at_stake: dict[str, bool] = {}  # The findings that may interrupt, and whether each deserves to.
        self._now: Scene | None = None

    def feed(self, events: Sequence[Event]) -> Update:
        events = _without_moot_calls(events)
        earliest, removed = min(map(ORIGIN, events), default=END_OF_TIME), list[str]()
        if events:
            self.is_empty, self._now = False, None
        for event in events:
            self._exchanges.note(event)
        # One kind of work at a time stays in the processor's caches.
        for event in events:
            if isinstance(event, Prose):
                removed += self._read(event)
        for event in events:
            if not isinstance(event, TurnEnd):
                self._record(event)
        before: dict[str, Finding] = {}  # The findings that may change, as they were.
        touched: dict[str, Finding] = {}
        replaced: dict[str, Finding] = {}
        for message in self._messages[bisect_left(self._messages, earliest, key=ORIGIN) :]:
            if not message.findings or self._ledger.reaches(message.origin):
                old = message.findings
                scene = self._scene(message.origin, message.response, message.text)
                message.findings = judge_message(message, scene, excerpts=self._excerpts)
                before |= old
                touched |= message.findings
                replaced |= self._replaced_by(message)
                removed += old.keys() - message.findings.keys()
        if events:
            others = {id: old for id, old in self._attend(earliest, touched).items() if id not in touched}
            before |= others
            touched |= others
        changed = {id: finding for id, finding in touched.items() if self.finding(id) != before.get(id)} | replaced
        self._ledger.forget_old()
        if any(isinstance(event, (Command, FileEdit)) for event in events):
            changed |= self._overtaken()
        gone = sorted(id for id in set(removed) if self.finding(id) is None)
        return Update(tuple(finding for id in changed if (finding := self.finding(id))), tuple(gone))

    def findings(self) -> list[Finding]:
        return [finding for message in self._messages for finding in message.findings.values()]

    def finding(self, id: str) -> Finding | None:
        message = self._by_id.get(id)
        return message.findings.get(id) if message else None

    def former_id(self, id: str, stored: Container[str]) -> str | None:
        """Which of the stored ids an earlier release gave that finding's claim, if any."""
        return former_id(self._by_id[id], id, self.session.id, stored) if id in self._by_id else None

    def is_superseded(self, id: str) -> bool:
        """Whether a later run or a later claim has replaced this finding as the word on its subject."""
        finding = self.finding(id)
        if finding and id not in self._superseded and id not in self._watched:
            if self._is_overtaken(finding):
                self._superseded.add(id)
            elif rests_on_runs(finding) or finding.verdict is not Verdict.VERIFIED:
                self._watched.add(id)
        return id in self._superseded

    @property
    def turn_open(self) -> bool:
        return not self._exchanges.has_ended(len(self._exchanges.all) - 1)

    def turns(self, last: int | None = None) -> list[Turn]:
        count, first = len(self._exchanges.all), int(self._exchanges.all[0].active == BEGINNING)
        return [self._turn(number) for number in range(first if last is None else max(first, count - last), count)]

    def changes(self, after: Origin | None = None) -> list[Change]:
        """The agent's changes to files that landed, oldest first."""
        root = self.session.cwd
        edits = [edit for edit in self._ledger.edits.after(after or BEGINNING) if edit.landed and edit.origin != after]
        return [
            Change(
                each.origin,
                each.path,
                each.kind,
                one_line(each.by),
                is_within(each.path, root) and is_source(relative(each.path, root)),
            )
            for each in edits
        ]

    def checks(self) -> list[Check]:
        """The last recorded run of each check, newest first, whether or not anything was claimed of it."""
        return standing_checks(self._scene(END_OF_TIME))

    def bent_checks(self, last: int | None = None) -> list[Bend]:
        """The checks that were bent in the last turns, or in all that are still within reach, oldest first."""
        count = len(self._exchanges.all)
        return [
            bend
            for number in range(max(0, count - (last or count)), count)
            for bend in bends_of_the_turn(self._end_of(number))
        ]

    def _record(self, event: Event) -> None:
        try:
            self._ledger.record(event)
        except Exception as error:  # What we failed to read is missing from the trace, like any other gap.
            self._ledger.record(Gap(event.origin, f"Fornax failed on this record ({type(error).__name__})"))

    def _read(self, prose: Prose) -> list[str]:
        """Takes in a message, and gives the findings of the version that it replaces."""
        old = self._by_key.pop(prose.key, None)
        if old:
            del self._messages[self._messages.index(old, bisect_left(self._messages, old.origin, key=ORIGIN))]
            for id in old.claims:
                del self._by_id[id]
        message = read_message(prose, self.session.id)
        if message.claims:
            insort(self._messages, message, key=ORIGIN)
            self._by_key[prose.key] = message
            self._by_id |= dict.fromkeys(message.claims, message)
        return list(old.findings) if old else []

    def _scene(self, at: Origin, response: str = "", prose: str = "") -> Scene:
        return Scene(self._ledger, at, self._exchanges.all[self._exchanges.number_at(at)].start, response, prose)

    def _end_of(self, number: int, prose: str = "") -> Scene:
        return Scene(self._ledger, self._exchanges.end_of(number), self._exchanges.all[number].start, "", prose)

    def _attend(self, earliest: Origin, judged: dict[str, Finding]) -> dict[str, Finding]:
        """Sets `attention`, which depends on the rest of a finding's turn. Gives those that changed, as they were."""
        self._at_stake |= {id: False for id, finding in judged.items() if finding.stake is not Stake.NONE}
        findings = sorted(filter(None, map(self.finding, self._at_stake)), key=attrgetter("origin", "span"))
        # A prompt ends the turn before it, so that turn is weighed once more.
        first = self._exchanges.number_at(earliest._replace(part=earliest.part - 1))
        for finding in findings:
            if (number := self._exchanges.number_at(finding.origin)) >= first:
                self._at_stake[finding.id] = deserves_attention(
                    finding,
                    is_closing=self._exchanges.all[number].acted <= finding.origin,
                    turn_end=partial(self._end_of, number, self._by_id[finding.id].text),
                )
        raised = one_for_each_cause(finding for finding in findings if self._at_stake[finding.id])
        changed = {finding.id: finding for finding in findings if finding.attention != (finding.id in raised)}
        for id, finding in changed.items():
            self._by_id[id].findings[id] = finding._replace(attention=id in raised)
        return changed

    def _replaced_by(self, message: Message) -> dict[str, Finding]:
        """Of two messages with a finding on one subject, the earlier one's is superseded."""
        replaced: dict[str, Finding] = {}
        for key in {subject_key(message.claims[id]) for id in message.findings}:
            rival = self._latest_on.get(key, message)
            earlier, self._latest_on[key] = sorted((rival, message), key=ORIGIN)
            if rival.key != message.key:
                standing = (id for id in earlier.findings if id not in self._superseded)
                replaced |= {id: earlier.findings[id] for id in standing if subject_key(earlier.claims[id]) == key}
        self._superseded.update(replaced)
        return replaced

    def _overtaken(self) -> dict[str, Finding]:
        standing = [finding for id in self._watched - self._superseded if (finding := self.finding(id))]
        # Doubts matter more than receipts, and new findings more than old.
        standing.sort(key=lambda finding: (finding.verdict is Verdict.CONTRADICTED, finding.origin))
        overtaken = {finding.id: finding for finding in standing[-MOST_WATCHED:] if self._is_overtaken(finding)}
        self._superseded.update(overtaken)
        self._watched = {finding.id for finding in standing[-MOST_WATCHED:]}
        return overtaken

    def _is_overtaken(self, finding: Finding) -> bool:
        self._now = self._now or self._scene(END_OF_TIME)
        return is_overtaken(self._by_id[finding.id].claims[finding.id], finding, self._now)

    def _turn(self, number: int) -> Turn:
        exchange, end = self._exchanges.all[number], self._exchanges.end_of(number)
        first, last = (bisect_left(self._messages, origin, key=ORIGIN) for origin in (exchange.start, end))
        scene = self._end_of(number)
        return Turn(
            number=number,
            start=exchange.start if number else Origin(0, "", 1),
            prompt=one_line(exchange.prompt),
            ended=self._exchanges.has_ended(number),
            findings=tuple(finding for message in self._messages[first:last] for finding in message.findings.values()),
            last_message=exchange.last_message,
            unchecked=unchecked_files(scene),
            weakened=weakened_tests(scene),
            claims_success=closes_with_success(scene, exchange.acted),
        )


def _without_moot_calls(events: Sequence[Event]) -> list[Event]:
    """Drops the notice of a call whose result follows with no prose between, since no claim can have seen it."""
    kept: list[Event] = []
    answered: set[str] = set()
    for event in reversed(events):
        if isinstance(event, (Prose, Prompt)):
            answered.clear()
        elif isinstance(event, Command) and not event.origin.source:
            if event.state is State.PENDING and event.call in answered:
                continue
            answered.add(event.call)
        kept.append(event)
    return kept[::-1]
