"""All the facts in one account of a shell command."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.edits import text_of_a_call
from fornax_verifiers.ledger.facts import Account, Action, Blind, Edit, Execution, Fact, GitFact, Text
from fornax_verifiers.ledger.git import GitDeed, deeds_shown, git_deeds, git_effects, git_words
from fornax_verifiers.ledger.runs import find_runs
from fornax_verifiers.ledger.trifles import trifle_of_a_script
from fornax_verifiers.model.claim import Act
from fornax_verifiers.model.events import Command, EditKind, State
from fornax_verifiers.output.dotnet_languages import in_english
from fornax_verifiers.output.installers import has_an_ending
from fornax_verifiers.paths import resolve
from fornax_verifiers.shell.checks import CheckCall, NamedCheck, recognise
from fornax_verifiers.shell.effects import READERS, WRITING_NOTHING, Effect, file_effects, is_opaque
from fornax_verifiers.shell.outcomes import HARMLESS, Outcome, View, note_ran, share_out
from fornax_verifiers.shell.script import Call, read_script
from fornax_verifiers.shell.step import Step
from fornax_verifiers.text import last_lines, plain

MOST_STEPS = 200
GIT_COMPLAINT = re.compile(
    r"(?im)^(?:error|fatal|hint|conflict|aborting)\b|rejected|failed|^ ?! |^X |^GraphQL|not mergeable"
)
MUFFLED = re.compile(r"[2&]> ?/dev/null")
DIFFSTAT = re.compile(r"(?m)^ \d+ files? changed")
SPELLED_COLOUR = regex(r"\^\[\[[\d;]*m")  # `gh` spells out the escapes in a log.
MESSAGE_FLAGS = ("-m", "-am", "-qm", "-qam", "--message")
PAGERS = frozenset({"cat", "head", "tail", "sed", "nl", "less", "bat", "grep", "rg"})


def command_facts(command: Command, account: Account, named: tuple[NamedCheck, ...]) -> Iterator[Fact]:
    calls = read_script(command.text, command.cwd)
    if not calls or len(calls) > MOST_STEPS:
        # What we cannot read may have done anything, and its exit status may be anybody's.
        step = Step(command.text[:2000].split(), source=command.text, masked=True)
        calls = [Call(step, "?", ["?"], "", command.cwd, command.cwd)]
    programs = {call.program for call in calls}
    only_reads = programs <= READERS
    output = command.output if only_reads else plain(command.output)
    output = _told_once(output) if command.exit_code else output
    output = SPELLED_COLOUR.sub("", output) if "gh" in programs and "^[[" in output else output
    output = in_english(output) if "dotnet" in programs else output
    exit_code = command.exit_code if command.state is State.FINISHED else None
    outcomes = share_out(calls, output, exit_code, is_heard=_is_heard(command))
    if command.state is State.REFUSED:
        outcomes = [Outcome("", ran=False) for _ in calls]
    if not only_reads or programs & {"find", "source", "."}:
        yield from _work(command, account, calls, outcomes, named)
    for at, call in enumerate(calls):
        if call.step.writes or call.program not in WRITING_NOTHING:
            yield from _edits(command, account, call, at, outcomes[at])
    short = tuple if len(command.text) < 300 else _short
    actions = [
        Action(short(call.step.words), short(call.words), each.ran, _status_of(call, each))
        for call, each in zip(calls, outcomes, strict=True)
    ]
    yield Execution(account, (command.started, 0), command.state, tuple(actions), last_lines(output, 600))
    if output:
        shown = [
            resolve(call.cwd, word)
            for call in calls
            if call.program in PAGERS
            for word in call.words[1:8]
            if _is_a_file(word)
        ]
        if ".scripts" in command.text and "package.json" in command.text:  # As `jq` and `node -p` pick them out.
            shown.append(resolve(calls[0].cwd, "package.json"))
        yield Text(account, command.text[:200], output, tuple(shown), own=programs <= HARMLESS)


def _status_of(call: Call, outcome: Outcome) -> int | None:
    """An installer that was told to be quiet, and was, has succeeded."""
    if outcome.status is not None or not (outcome.ran and outcome.alone and outcome.is_heard):
        return outcome.status
    is_silent = outcome.view is View.WHOLE and not outcome.output.strip()
    return 0 if is_silent and _is_quiet(call) and has_an_ending(tuple(call.words)) else None


def _told_once(output: str) -> str:
    """Some agents record a failed command's output twice over, which would double its counts."""
    text = output.strip()
    first, second = text[: len(text) // 2].strip(), text[len(text) // 2 :].strip()
    return first if first == second and "\n" in first else output


def _work(
    command: Command, account: Account, calls: list[Call], outcomes: list[Outcome], named: tuple[NamedCheck, ...]
) -> Iterator[Fact]:
    """The checks, git's acts, and what we cannot see into."""
    checks: dict[int, CheckCall | None] = {}
    deeds: dict[int, list[GitDeed]] = {}
    unseen: list[int] = []
    for at, call in enumerate(calls):
        check = None if call.program in READERS else recognise(call.words, call.path, call.package, named)
        opaque = is_opaque(call) if check is None else _may_do_more(check, call)
        if opaque:
            unseen.append(at)
        may_run_hooks = call.program == "git" and git_words(call)[:1] in (["commit"], ["push"])
        if check or opaque or may_run_hooks:
            checks[at] = check
        if call.program in ("git", "gh"):
            deeds[at] = git_deeds(call, outcomes[at])
        elif opaque:
            deeds[at] = deeds_shown(outcomes[at].output)
    if not (checks or deeds):
        return
    for at, own in deeds.items():
        if calls[at].program in ("git", "gh") and any(deed.ok and deed.said and not deed.seen_only for deed in own):
            note_ran(calls, outcomes, at)
            if own[0].act is Act.COMMIT and outcomes[at].status is None and _is_the_only_commit(at, deeds):
                outcomes[at].status = 0  # So its hooks passed.
    runs = list(find_runs(command, account, calls, checks, outcomes)) if checks else []
    yield from runs
    # Only now is it known which steps a failing check kept from running.
    for at in unseen:
        if outcomes[at].ran is not False:
            check = checks[at]
            yield Blind(account, calls[at].step.source[:200], checks=bool(check and check.tool.purposes))
    if any(run.words[0] == "git" for run in runs):
        yield Blind(account, "a git hook", checks=True)
    for at, own in deeds.items():
        for deed in own:
            if not deed.seen_only or (command.state is State.FINISHED and outcomes[at].ran is not False):
                ok, source = _went_through(deed, calls[at], outcomes[at], command), calls[at].step.source[:200]
                yield GitFact(
                    account,
                    (command.started, at),
                    deed.act,
                    source,
                    ok,
                    command.state,
                    deed.names,
                    deed.said[:200],
                    deed.seen_only,
                )


def _is_the_only_commit(at: int, deeds: dict[int, list[GitDeed]]) -> bool:
    return all(step == at or deed.act is not Act.COMMIT for step, own in deeds.items() for deed in own)


def _may_do_more(check: CheckCall, call: Call) -> bool:
    """A test runner is not opaque, even by way of `npm test`; any other task is."""
    is_a_task = check.task and check.name.partition(" ")[2] != "test"
    return is_a_task or call.program == "make" or check.name in ("pre-commit", "prek")


def _went_through(deed: GitDeed, call: Call, outcome: Outcome, command: Command) -> bool | None:
    if outcome.ran is False:
        return False
    if deed.ok is not None or deed.seen_only:
        return deed.ok
    if outcome.status is not None:
        return outcome.status == 0
    if _shows_it_done(deed, call, outcome, command):
        return True
    # A commit that is made says so, unless it is told to be quiet or a wrapper has reworded it.
    heard = (
        outcome.ran
        and call.step.words[0] != "rtk"
        and outcome.output
        and outcome.view is View.WHOLE
        and command.state is State.FINISHED
        and not command.truncated
    )
    return False if deed.act is Act.COMMIT and heard and not _is_quiet(call) else None


def _shows_it_done(deed: GitDeed, call: Call, outcome: Outcome, command: Command) -> bool:
    """Git always complains when it fails, so an act that was told to be quiet went through if nothing complains."""
    is_heard = outcome.view in (View.WHOLE, View.END) and _is_heard(command)
    if not (outcome.ran and is_heard) or GIT_COMPLAINT.search(outcome.output):
        return False
    if deed.act is Act.COMMIT:  # A hook may stop it in words of its own, so the log must show its subject.
        message = call.step.stdin or next((word for flag, word in pairwise(call.words) if flag in MESSAGE_FLAGS), "")
        subject = next((line for line in message.split("\n") if line.strip() and "<<" not in line), "").strip()
        logged = re.findall(r"(?m)^[0-9a-f]{7,40} (?:\(.*?\) )?(.*)", command.output)
        return (_is_quiet(call) or outcome.view is View.END) and subject in logged[:1]
    # Away from a terminal, `gh` says nothing of a merge that it made.
    return (
        _is_quiet(call)
        or call.words[:3] == ["gh", "pr", "merge"]
        or (deed.act is Act.MERGE and bool(DIFFSTAT.search(outcome.output)))
    )


def _is_heard(command: Command) -> bool:
    """Whether a complaint would have reached the record."""
    is_muffled = "/dev/null" in command.text and MUFFLED.search(command.text)
    return command.state is State.FINISHED and not command.truncated and not is_muffled


def _is_quiet(call: Call) -> bool:
    return any(word == "--quiet" or (word[:1] == "-" and word[:2] != "--" and "q" in word[:4]) for word in call.words)


def _edits(command: Command, account: Account, call: Call, at: int, outcome: Outcome) -> Iterator[Edit]:
    effects, stash = git_effects(call, outcome.output) if call.program == "git" else ([], 0)
    if call.words[:3] == ["gh", "pr", "checkout"]:
        effects = [Effect(".", EditKind.MODIFY, certain=False)]
    for effect in effects + file_effects(call):
        landed = None if command.state is State.PENDING else _landed(effect, call, outcome)
        path, source, certain = (
            resolve(call.cwd, effect.path),
            call.step.source,
            effect.certain and "$" not in effect.path,
        )
        edit = Edit(account, (command.started, at), path, effect.kind, landed, source[:200], certain, stash)
        edit.text = text_of_a_call(call, effect.path, command.text)
        edit.trifle = trifle_of_a_script(path, source) if certain and effect.kind is EditKind.MODIFY else None
        yield edit


def _landed(effect: Effect, call: Call, outcome: Outcome) -> bool | None:
    # A later step may hide the status of `rm` or of a redirection, but not its complaint.
    lines = outcome.output[:2000].split("\n") if outcome.status != 0 else []
    complained = any(
        effect.path in line and (line.startswith(call.program + ": ") or "sh:" in line[:15]) for line in lines
    )
    if outcome.ran is False or complained:
        return False
    if outcome.status and effect.path not in call.step.writes:  # The shell opens a file before its command can fail.
        return False if effect.certain else None
    return True if outcome.ran or outcome.status == 0 else None


def _is_a_file(word: str) -> bool:
    return "." in word or word.endswith("file")


def _short(words: list[str]) -> tuple[str, ...]:
    return tuple([word[:300] for word in words[:60]])
