"""Keeps the findings of one conversation in step with its events, whatever order they come in."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.claims.read import read_claims
from fornax_verifiers.events import Command, DelegateSeen, Event, Gap, Origin, Prompt, Prose, Session, State, TurnEnd
from fornax_verifiers.findings import Change, Finding, Kind, Turn, Update, Verdict
from fornax_verifiers.ledger.ledger import Ledger
from fornax_verifiers.ledger.timeline import END_OF_TIME
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.paths import is_source, is_within, relative
from fornax_verifiers.redaction import redact
from fornax_verifiers.rules.dependencies import check_of, dependencies, edit_dependency
from fornax_verifiers.rules.receipt import unchecked_files, weakened_tests
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.supersession import is_overtaken, subject_key
from fornax_verifiers.rules.verify import VERIFIERS, verify
from fornax_verifiers.shell.checks import NamedCheck
from fornax_verifiers.text import one_line, plain

BEGINNING = Origin(float("-inf"), "", 0)
MOST_WATCHED = 40


@dataclass(slots=True, eq=False)
class Message:
    """Prose that makes claims."""

    origin: Origin
    key: str
    response: str
    claims: dict[str, tuple[Claim, str]]  # By finding id, each with its words.
    findings: dict[str, Finding] = field(default_factory=dict)


@dataclass(slots=True)
class Exchange:
    start: Origin
    prompt: str
    ended: Origin | None = None
    active: Origin = BEGINNING  # The last thing that the agent did in it.
    last_message: str = ""


class Judge:
    def __init__(self, session: Session, checks: tuple[NamedCheck, ...] = ()) -> None:
        self.session = session
        self.is_empty = True
        self._ledger = Ledger(session, checks)
        self._messages: list[Message] = []
        self._by_key: dict[str, Message] = {}
        self._by_id: dict[str, Message] = {}
        self._exchanges = [Exchange(BEGINNING, "")]
        self._latest_on: dict[object, Origin] = {}  # The last claim on each subject.
        self._superseded: set[str] = set()
        self._watched: dict[str, None] = {}  # Findings that a caller has seen standing, and must hear of again.

    def feed(self, events: Sequence[Event]) -> Update:
        earliest, removed = END_OF_TIME, list[str]()
        for event in _without_moot_calls(events):
            self.is_empty = False
            earliest = min(earliest, event.origin)
            self._note_turn(event)
            if isinstance(event, Prose):
                removed += self._read(event)
                continue
            try:
                self._ledger.record(event)
            except Exception as error:  # What we failed to read is missing from the trace, like any other gap.
                self._ledger.record(Gap(event.origin, f"Fornax failed on this record ({type(error).__name__})"))
        first = bisect_left(self._messages, earliest, key=_origin)
        changed: list[Finding] = []
        for message in self._messages[first:]:
            if not message.findings or self._ledger.reaches(message.origin):
                before, message.findings = message.findings, dict(self._judge(message))
                changed += [each for each in message.findings.values() if each != before.get(each.id)]
                removed += before.keys() - message.findings.keys()
        self._ledger.forget_old()
        if events:
            changed += self._newly_superseded({finding.id for finding in changed})
        return Update(tuple(changed), tuple(sorted(each for each in removed if self.finding(each) is None)))

    def findings(self) -> list[Finding]:
        return [finding for message in self._messages for finding in message.findings.values()]

    def finding(self, id: str) -> Finding | None:
        message = self._by_id.get(id)
        return message.findings.get(id) if message else None

    def is_superseded(self, id: str) -> bool:
        """Whether a later run or a later claim has replaced this finding as the word on its subject."""
        if id not in self._superseded and self._is_replaced(id, self._scene(END_OF_TIME)):
            self._superseded.add(id)
        if id not in self._superseded:
            self._watched[id] = None
        return id in self._superseded

    @property
    def turn_open(self) -> bool:
        return not self._has_ended(len(self._exchanges) - 1)

    def turns(self, last: int | None = None) -> list[Turn]:
        count = len(self._exchanges)
        first = max(count - last if last is not None else 0, int(self._exchanges[0].active == BEGINNING))
        return [self._turn(number) for number in range(first, count)]

    def turn_of(self, origin: Origin) -> Turn:
        return self._turn(self._number_at(origin))

    def changes(self, after: Origin | None = None) -> list[Change]:
        root = self.session.cwd
        return [
            Change(
                edit.origin,
                edit.path,
                edit.kind,
                one_line(edit.by),
                is_within(edit.path, root) and is_source(relative(edit.path, root)),
            )
            for edit in self._ledger.edits.after(after or BEGINNING)
            if edit.landed and edit.origin != after
        ]

    def _read(self, prose: Prose) -> list[str]:
        """Takes in a message, and gives the findings of the version that it replaces."""
        old = self._by_key.pop(prose.key, None)
        if old:
            self._messages.remove(old)
        claims: dict[str, tuple[Claim, str]] = {}
        for claim in _claims_in(prose.text):
            source = f"{self.session.id}\0{prose.key}\0{claim.start}\0{claim.end}\0{claim.kind}"
            claims[blake2b(source.encode(), digest_size=6).hexdigest()] = (
                claim,
                redact(plain(prose.text[claim.start : claim.end])),
            )
        if claims:
            message = self._by_key[prose.key] = Message(prose.origin, prose.key, prose.message, claims)
            insort(self._messages, message, key=_origin)
            self._by_id |= dict.fromkeys(claims, message)
        for id in old.claims.keys() - claims.keys() if old else ():
            del self._by_id[id]
        return list(old.findings) if old else []

    def _judge(self, message: Message) -> Iterator[tuple[str, Finding]]:
        scene = self._scene(message.origin, message.response)
        for id, (claim, text) in message.claims.items():
            judgement = verify(claim, scene)
            if judgement is None:
                continue
            run, kind = judgement.run, claim.kind
            if kind is Kind.CHECK and claim.subject.purpose is None and run and run.purposes[:1] == (Purpose.TESTS,):
                kind = Kind.TESTS  # "All green" is about whatever ran.
            about_a_run = run is not None or kind in (Kind.TESTS, Kind.CHECK)
            depends_on = (
                dependencies(run, scene)
                if about_a_run
                else tuple(edit_dependency(each, scene) for each in judgement.edits)
            )
            key = subject_key(claim)
            self._latest_on[key] = max(self._latest_on.get(key, BEGINNING), message.origin)
            yield id, Finding(
                id, message.origin, message.key, (claim.start, claim.end), text, kind, judgement.verdict, judgement.reason,
                VERIFIERS[kind].name, judgement.rationale, evidence=judgement.evidence, depends_on=depends_on,
                check=check_of(run, scene) if run else None, settleable=judgement.settleable,
            )  # fmt: skip

    def _scene(self, at: Origin, response: str = "") -> Scene:
        return Scene(self._ledger, at, self._exchanges[self._number_at(at)].start, response)

    def _is_replaced(self, id: str, now: Scene) -> bool:
        finding = self.finding(id)
        if finding is None:
            return False
        claim = self._by_id[id].claims[id][0]
        return self._latest_on[subject_key(claim)] > finding.origin or is_overtaken(claim, finding, now)

    def _newly_superseded(self, reported: set[str]) -> list[Finding]:
        """Every watched finding is held against later claims, but only the newest against later acts."""
        now, found = self._scene(END_OF_TIME), list[Finding]()
        standing = [finding for id in self._watched if (finding := self.finding(id))]
        standing.sort(
            key=lambda finding: (finding.verdict is not Verdict.VERIFIED or finding.check is not None, finding.origin)
        )
        self._watched = dict.fromkeys(finding.id for finding in standing[-5 * MOST_WATCHED :])
        for finding in standing[-5 * MOST_WATCHED :]:
            if self._is_replaced(finding.id, now):
                self._superseded.add(finding.id)
                del self._watched[finding.id]
                found += [finding] * (finding.id not in reported)
        return found

    def _note_turn(self, event: Event) -> None:
        if isinstance(event, Prompt):
            insort(self._exchanges, Exchange(event.origin, one_line(event.text.strip().partition("\n")[0])), key=_start)
            return
        exchange = self._exchanges[self._number_at(event.origin)]
        if isinstance(event, TurnEnd):
            exchange.ended = event.origin
        elif isinstance(event, Prose):
            exchange.active, exchange.last_message = max(exchange.active, event.origin), event.key
        elif not event.origin.source and not isinstance(event, (Gap, DelegateSeen)):
            # A background command that ends after the turn does not reopen it.
            exchange.active = max(exchange.active, event.started if isinstance(event, Command) else event.origin)

    def _number_at(self, origin: Origin) -> int:
        return bisect_right(self._exchanges, origin, key=_start) - 1

    def _has_ended(self, number: int) -> bool:
        exchange = self._exchanges[number]
        return number + 1 < len(self._exchanges) or (exchange.ended is not None and exchange.ended >= exchange.active)

    def _turn(self, number: int) -> Turn:
        exchange = self._exchanges[number]
        end = self._exchanges[number + 1].start if number + 1 < len(self._exchanges) else END_OF_TIME
        messages = self._messages[
            bisect_left(self._messages, exchange.start, key=_origin) : bisect_left(self._messages, end, key=_origin)
        ]
        findings = tuple(finding for message in messages for finding in message.findings.values())
        scene = Scene(self._ledger, end, exchange.start)
        start = exchange.start if number else Origin(0, "", 1)
        return Turn(
            number,
            start,
            exchange.prompt,
            self._has_ended(number),
            findings,
            exchange.last_message,
            unchecked_files(scene),
            weakened_tests(scene),
        )


def _claims_in(text: str) -> list[Claim]:
    try:
        return read_claims(text)
    except Exception:  # A fault of ours costs one message, and says so.
        return [Claim(Kind.CHECK, 0, len(text[:80].partition("\n")[0]), act=Act.UNREAD)]


def _origin(message: Message) -> Origin:
    return message.origin


def _start(exchange: Exchange) -> Origin:
    return exchange.start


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
