"""All the facts in one account of a shell command."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.claims.claim import Act
from fornax_verifiers.events import Command, EditKind, State
from fornax_verifiers.ledger.edits import SKIP
from fornax_verifiers.ledger.facts import Account, Action, Blind, Edit, Execution, Fact, GitFact, Strength, Text
from fornax_verifiers.ledger.git import deeds_shown, git_deeds, git_effects, git_words
from fornax_verifiers.ledger.runs import find_runs
from fornax_verifiers.output.dotnet_languages import in_english
from fornax_verifiers.paths import is_test, resolve
from fornax_verifiers.shell.checks import CheckCall, NamedCheck, recognise
from fornax_verifiers.shell.effects import READERS, file_effects, is_opaque
from fornax_verifiers.shell.outcomes import HARMLESS, Outcome, View, note_ran, share_out
from fornax_verifiers.shell.script import Call, read_script
from fornax_verifiers.shell.syntax import Step
from fornax_verifiers.text import plain

MOST_STEPS = 200
PAGERS = frozenset({"cat", "head", "tail", "sed", "nl", "less", "bat", "grep", "rg"})


def command_facts(command: Command, account: Account, named: tuple[NamedCheck, ...]) -> Iterator[Fact]:
    calls = read_script(command.text, command.cwd)
    if not calls or len(calls) > MOST_STEPS:
        # What we cannot read may have done anything, and its exit status may be anybody's.
        step = Step(command.text[:2000].split(), source=command.text, masked=True)
        calls = [Call(step, ["?"], "", command.cwd, command.cwd)]
    readers_only = all(call.program in READERS for call in calls)
    output = command.output if readers_only else plain(command.output)
    if any(call.program == "dotnet" for call in calls):
        output = in_english(output)
    finished = command.state is State.FINISHED
    outcomes = share_out(calls, output, command.exit_code if finished else None)
    if command.state is State.REFUSED:
        outcomes = [Outcome("", ran=False) for _ in calls]
    checks: dict[int, CheckCall | None] = {}
    for at, call in enumerate(calls):
        check = None if call.program in READERS else recognise(call.words, call.path, call.package, named)
        opaque = is_opaque(call) if check is None else _may_do_more(check, call)
        hooked = call.program == "git" and git_words(call)[:1] in (["commit"], ["push"])
        if check or opaque or hooked:
            checks[at] = check
        if opaque and outcomes[at].ran is not False:
            yield Blind(account, call.step.source[:200])
    for at, call in enumerate(calls):
        if (
            call.program in ("git", "gh")
            and finished
            and any(deed.said for deed in git_deeds(call, outcomes[at]) if deed.ok and not deed.seen_only)
        ):
            note_ran(calls, outcomes, at)
    runs = find_runs(command, account, calls, checks, outcomes) if checks else []
    yield from runs
    if any(run.words[0] == "git" for run in runs):
        yield Blind(account, "a git hook")
    for at, (call, outcome) in enumerate(zip(calls, outcomes, strict=True)):
        yield from _git_facts(command, account, call, at, outcome, opaque=at in checks)
        yield from _edits(command, account, call, at, outcome)
    actions = tuple(
        Action(_short(call.step.words), _short(call.words), outcome.ran, outcome.status)
        for call, outcome in zip(calls, outcomes, strict=True)
    )
    yield Execution(account, (command.started, 0), command.state, actions, output[-600:])
    if output:
        shown = [
            resolve(call.cwd, word)
            for call in calls
            if call.program in PAGERS
            for word in call.words[1:8]
            if "." in word or word.endswith("file")
        ]
        yield Text(
            account, command.text[:200], output, tuple(shown), own=all(call.program in HARMLESS for call in calls)
        )


def _may_do_more(check: CheckCall, call: Call) -> bool:
    """A test runner is not opaque, even by way of `npm test`; any other task is."""
    return (
        check.task
        and check.name.partition(" ")[2] != "test"
        or call.program == "make"
        or check.name in ("pre-commit", "prek")
    )


def _short(words: list[str]) -> tuple[str, ...]:
    return tuple([word[:300] for word in words[:60]])


def _git_facts(
    command: Command, account: Account, call: Call, at: int, outcome: Outcome, *, opaque: bool
) -> Iterator[GitFact]:
    if call.program in ("git", "gh"):
        deeds = git_deeds(call, outcome)
    else:
        deeds = deeds_shown(outcome.output) if opaque else []
    for deed in deeds:
        if deed.seen_only and (command.state is not State.FINISHED or outcome.ran is False):
            continue
        ok = False if outcome.ran is False else deed.ok
        heard = outcome.ran and outcome.view is View.WHOLE and command.state is State.FINISHED and not command.truncated
        quiet = any(
            word == "--quiet" or (word[:1] == "-" and word[:2] != "--" and "q" in word[:4]) for word in call.words
        )
        if ok is None and deed.act is Act.COMMIT and heard and outcome.output and not quiet:
            ok = False  # A commit that is made says so.
        yield GitFact(
            account,
            (command.started, at),
            deed.act,
            call.step.source[:200],
            ok,
            command.state,
            deed.names,
            deed.said[:200],
            deed.seen_only,
        )


def _edits(command: Command, account: Account, call: Call, at: int, outcome: Outcome) -> Iterator[Edit]:
    effects, stash = git_effects(call, outcome.output) if call.program == "git" else ([], 0)
    for effect in effects + file_effects(call):
        landed: bool | None = True if outcome.status == 0 or (outcome.ran and outcome.status is None) else None
        redirected = effect.path in call.step.writes
        if outcome.ran is False or (outcome.status and effect.certain and not redirected):
            landed = False
        elif redirected and outcome.ran:
            landed = True  # The shell opens the file before the command can fail.
        if command.state is State.PENDING or _complained_of(effect.path, call, outcome):
            landed = None if command.state is State.PENDING else False
        path = resolve(call.cwd, effect.path)
        certain = effect.certain and "$" not in effect.path
        edit = Edit(account, (command.started, at), path, effect.kind, landed, call.step.source[:200], certain, stash)
        if certain and is_test(effect.path):
            if effect.kind is EditKind.DELETE and "mv" not in call.words[:2]:
                edit.strength = Strength(tests=-1)
            elif (
                effect.kind is EditKind.MODIFY and SKIP.search(call.step.source[:2000]) and "/d" not in call.step.source
            ):
                edit.strength = Strength(skips=1)
        yield edit


def _complained_of(path: str, call: Call, outcome: Outcome) -> bool:
    """A later step may hide the status of `rm` or `sed`, but not its complaint."""
    return outcome.status != 0 and any(
        (line.startswith(call.program + ": ") and path in line)
        or f"sh: {path}: " in line
        or re.search(rf"sh:.{{0,40}}: {re.escape(path)}(?:$|: )", line)
        for line in outcome.output[:2000].split("\n")
    )
