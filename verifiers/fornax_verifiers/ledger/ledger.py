"""The ledger: every fact of a conversation, on timelines that take events in any order."""

from __future__ import annotations

import re
from itertools import islice
from typing import Any

from fornax_verifiers.ledger.commands import command_facts
from fornax_verifiers.ledger.edits import edit_fact
from fornax_verifiers.ledger.facts import (
    Account,
    Blind,
    Edit,
    Execution,
    Fact,
    GitFact,
    Recipes,
    Run,
    Speech,
    Text,
    ToolUse,
)
from fornax_verifiers.ledger.git import tool_deed
from fornax_verifiers.ledger.memo import Memo
from fornax_verifiers.ledger.task_definitions import read_recipes
from fornax_verifiers.ledger.timeline import Timeline
from fornax_verifiers.model.events import (
    Capability,
    Command,
    DelegateSeen,
    Delegation,
    EditKind,
    Event,
    FileEdit,
    FileRead,
    Gap,
    Origin,
    Prompt,
    Prose,
    Session,
    State,
    ToolResult,
)
from fornax_verifiers.paths import resolve, respelled
from fornax_verifiers.shell.checks import NamedCheck

LONGEST_TEXT = 100_000
REMEMBERED_CALLS = 10_000
# A tool that we do not know, but whose name says that it only looks or tells.
ONLY_LOOKS = re.compile(r"(?:^|__)(?:(?:[Gg]et|[Ll]ist|[Rr]ead|[Ss]earch|[Vv]iew)(?=[A-Z_-])|PushNotification$)")
ASKS_FOR_CODE = re.compile(
    r"(?i)\W*(?:(?:task|phase|step) [\w.]+\W+)?"
    r"(?:implement|fix|upgrade|refactor|migrate|rewrite|rename|remove|add|update)\b"
)
OF_PROSE = re.compile(
    r"(?i:\b(?:docs?|documentation|readme|changelog|plan|notes|issue|PR|wiki|comments?|roadmap|backlog|ADRs?)\b|\.mdx?\b)"
    r"|_(?:PLAN|NOTES|LOG|GUIDE)\b"
)
RANKS = {State.PENDING: 0, State.BACKGROUND: 1, State.FINISHED: 2, State.INTERRUPTED: 3, State.REFUSED: 3}


class Ledger:
    def __init__(self, session: Session, named: tuple[NamedCheck, ...] = ()) -> None:
        self.session, self.named = session, named
        self.runs = Timeline[Run](200)
        self.edits = Timeline[Edit](400)
        self.executions = Timeline[Execution](400)
        self.git = Timeline[GitFact](200)
        self.texts = Timeline[Text](120)
        self.blinds = Timeline[Blind](100)
        self.recipes = Timeline[Recipes](12)
        self.tools = Timeline[ToolUse](100)
        self.speech = Timeline[Speech](60)
        self._timelines: dict[type[Fact], Timeline[Any]] = {
            Run: self.runs,
            Edit: self.edits,
            Execution: self.executions,
            GitFact: self.git,
            Text: self.texts,
            Blind: self.blinds,
            Recipes: self.recipes,
            Speech: self.speech,
            ToolUse: self.tools,
        }
        self.delegates: set[str] = set()
        self.memo = Memo()
        self._accounts: dict[tuple[str, str], list[Account]] = {}

    def record(self, event: Event) -> None:
        self.memo.forget_from(event.origin)
        can = self.session.capabilities
        if isinstance(event, Command) and Capability.COMMANDS in can:
            self._record_command(event)
        elif isinstance(event, FileEdit) and Capability.EDITS in can:
            self._record_edit(event)
        elif isinstance(event, FileRead) and Capability.OUTPUT in can:
            path = resolve(self.session.cwd, event.path)
            self._add(Text(self._account(event.call, path, event.origin, 0), path, event.content, (path,)))
        elif isinstance(event, ToolResult):
            account = self._account(event.call, "", event.origin, 0)
            self._add(ToolUse(account, event.name, event.summary[:200], event.failed))
            if event.output and Capability.OUTPUT in can:
                self._add(Text(account, f"{event.name} {event.summary[:100]}", event.output))
            if Capability.EDITS in can and (deed := tool_deed(event)):
                self._add(
                    GitFact(account, (event.origin, 0), deed.act, event.name, deed.ok, State.FINISHED, deed.names)
                )
            elif event.opaque and not ONLY_LOOKS.search(event.name):
                self._add(Blind(account, event.name))
        elif isinstance(event, Delegation):
            account = self._account(event.key, "agent", event.origin, 0)
            changes = bool(ASKS_FOR_CODE.match(event.summary) and not OF_PROSE.search(event.summary))
            self._add(Blind(account, "a sub-agent", delegation=event.key, changes=changes))
        elif isinstance(event, DelegateSeen):
            self.delegates.add(event.key)
        elif isinstance(event, Prose):
            self._add(Speech(self._account(event.key, "prose", event.origin, 0), event.text[:LONGEST_TEXT], False))
        elif isinstance(event, Prompt):
            self._add(Speech(Account(event.origin), event.text[:LONGEST_TEXT], True))
        elif isinstance(event, Gap):
            self._add(Blind(Account(event.origin), event.reason, lost=True))

    def forget_old(self) -> None:
        for timeline in self._timelines.values():
            timeline.forget_old()
        if len(self._accounts) > 2 * REMEMBERED_CALLS:
            self._accounts = dict(islice(self._accounts.items(), REMEMBERED_CALLS, None))

    def reaches(self, moment: Origin) -> bool:
        return all(timeline.reaches(moment) for timeline in self._timelines.values())

    def _add(self, fact: Fact) -> None:
        self._timelines[type(fact)].add(fact)
        if not isinstance(fact, Text):
            return
        if len(fact.text) > LONGEST_TEXT:
            fact.text = fact.text[: LONGEST_TEXT // 2] + "\n" + fact.text[-LONGEST_TEXT // 2 :]
        for path in fact.paths if not fact.own else ():
            if tasks := read_recipes(path, fact.text):
                self.recipes.add(Recipes(fact.account, path.rpartition("/")[0], tasks))

    def _record_command(self, command: Command) -> None:
        can = self.session.capabilities
        if Capability.OUTPUT not in can:
            command = command._replace(output="", truncated=True)
        if command.cwd != self.session.cwd:
            command = command._replace(cwd=respelled(command.cwd, self.session.cwd) or self.session.cwd)
        rank = 3 if command.state is State.FINISHED and command.exit_code is not None else RANKS[command.state]
        account = self._account(command.call, "", command.origin, rank)
        account.message = command.message if command.state is State.PENDING else ""
        for fact in command_facts(command, account, self.named):
            if not isinstance(fact, (Edit, GitFact)) or Capability.EDITS in can:
                self._add(fact)

    def _record_edit(self, event: FileEdit) -> None:
        account = self._account(event.call, event.path, event.origin, event.landed is not None)
        # An edit is done before any call that was made after it, even where its result is recorded later.
        rivals, source = self._accounts[event.call, event.path], event.origin.source
        called = min([each.origin for each in rivals if each.origin.source == source])
        edit, written = edit_fact(event, account, (called, 0), self.session.cwd)
        self._add(edit)
        if event.moved_from:
            self._add(
                Edit(account, edit.start, resolve(self.session.cwd, event.moved_from), EditKind.DELETE, event.landed)
            )
        if written:
            self._add(Text(account, edit.path, written, (edit.path,), own=True))

    def _account(self, call: str, path: str, origin: Origin, rank: int) -> Account:
        """A new account of a call. Which of its accounts holds when depends on origins and ranks, not on arrival."""
        account = Account(origin, rank)
        rivals = self._accounts.setdefault((call, path), [])
        for rival in rivals:
            earlier, later = (rival, account) if rival.origin <= origin else (account, rival)
            loser = earlier if later.rank >= earlier.rank else later
            loser.until = min(loser.until or later.origin, later.origin)
        rivals.append(account)
        del rivals[1:-8]  # A polled command is told many times, and all but its last accounts are settled.
        return account
