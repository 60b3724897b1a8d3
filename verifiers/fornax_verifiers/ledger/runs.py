"""The runs of checks in one command line, whether it names them or a script or a hook hides them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from fornax_verifiers.events import Command, State
from fornax_verifiers.ledger.facts import Account, Result, Run
from fornax_verifiers.ledger.reports import conclude, merge, share_reports
from fornax_verifiers.output.read import read_reports
from fornax_verifiers.output.report import Purpose, Report
from fornax_verifiers.paths import is_within, relative, resolve
from fornax_verifiers.shell.checks import NAME_PARTS, TASK_WORDS, CheckCall, Reach, recognise
from fornax_verifiers.shell.effects import READERS
from fornax_verifiers.shell.outcomes import Outcome, View, note_failed, note_ran, note_status
from fornax_verifiers.shell.script import Call, read_script
from fornax_verifiers.shell.tools import TOOLS, Tool

KEPT_OUTPUT = 12_000
# npm, bun, mise and make print each command before they run it.
ANNOUNCED = re.compile(r"^(?:\S{1,80}:? ){0,2}[>$] ([\w./@][^\n]{0,300})$", re.MULTILINE)
HOOK_RUNNERS = frozenset({"pre-commit", "prek", "lefthook", "hk"})
ANYTHING = CheckCall("", Tool(()), Reach(), task=True)


def find_runs(
    command: Command, account: Account, calls: list[Call], checks: dict[int, CheckCall | None], outcomes: list[Outcome]
) -> list[Run]:
    """`checks` holds, by step, each known check, and `None` for each call that may hide one."""
    for at in checks:
        if outcomes[at].view is View.NOTHING and _is_shown_later(calls, at):
            outcomes[at].view, outcomes[at].output = View.END, outcomes[-1].output
    reports = _reports_by_step(command, checks, outcomes)
    # A task's report is its own only by guess, where an earlier task may have printed it.
    first_task = min((at for at, check in checks.items() if check is None or check.task), default=len(calls))
    sure = {
        at: own for at, own in reports.items() if at <= first_task or outcomes[at].alone or _is_named(checks[at], own)
    }
    _learn_from_reports(command, calls, outcomes, sure)
    return [
        run
        for at, check in checks.items()
        for run in _runs_of(command, account, calls[at], at, check, outcomes[at], reports[at])
    ]


def with_log(run: Run, account: Account, text: str) -> Run:
    """The run as it appears once the agent has read the file that its output went to."""
    report = merge([each for each in read_reports(text, [run.name, *run.purposes]) if each.purpose in run.purposes[:1]])
    if report is None:
        return run
    check = CheckCall(run.name, Tool(run.purposes, in_parts=run.in_parts), run.reach)
    state = State.BACKGROUND if run.result is Result.PENDING else State.FINISHED
    result = conclude(check, Outcome(text, True, run.status, View.END), report, state)
    return replace(run, account=account, result=result, report=report, output=text, view=View.END)


def _is_named(check: CheckCall | None, reports: list[Report]) -> bool:
    return check is not None and any(each.tool == check.name or each.purpose is Purpose.TESTS for each in reports)


def _is_shown_later(calls: list[Call], at: int) -> bool:
    return any(
        call.program in READERS and set(call.words).intersection(calls[at].step.writes) for call in calls[at + 1 :]
    )


def _reports_by_step(
    command: Command, checks: dict[int, CheckCall | None], outcomes: list[Outcome]
) -> dict[int, list[Report]]:
    sharing: dict[str, list[int]] = {}
    found: dict[int, list[Report]] = {at: [] for at in checks}
    for at in checks:
        if outcomes[at].view is not View.NOTHING and outcomes[at].output:
            sharing.setdefault(outcomes[at].output, []).append(at)
    for output, steps in sharing.items():
        known = [check for at in steps if (check := checks[at])]
        hints = [hint for check in known for hint in (check.tool.purposes if check.task else [check.name])]
        # A summary that the command line itself spells out was printed, not earned.
        reports = [
            each
            for each in read_reports(output, hints)
            if known or output[slice(*each.span)].strip("= \n") not in command.text
        ]
        found |= zip(steps, share_reports([checks[at] for at in steps], reports), strict=True)
    return found


def _learn_from_reports(
    command: Command, calls: list[Call], outcomes: list[Outcome], reports: dict[int, list[Report]]
) -> None:
    """In `test && lint && fmt`, a report from `lint` shows that `test` passed, and a failing one that `fmt` never ran."""
    for at, own in reports.items():
        if own:
            note_ran(calls, outcomes, at)
    blamed = False
    for at, own in reports.items():
        if any(report.ok is False for report in own) and command.exit_code and outcomes[at].status != 0:
            note_failed(calls, outcomes, at)
            blamed = True
        elif own and outcomes[at].status is None and all(each.ok and each.closed for each in own):
            following = calls[at + 1].step.joiner if at + 1 < len(calls) else ""
            outcomes[at].status = 0 if following == "&&" and command.exit_code else None
    if command.exit_code and not blamed and len(calls) > 1:
        note_status(calls, outcomes, len(calls) - 1, command.exit_code)


def _runs_of(
    command: Command,
    account: Account,
    call: Call,
    at: int,
    known: CheckCall | None,
    outcome: Outcome,
    reports: list[Report],
) -> Iterator[Run]:
    check = known or ANYTHING
    if command.truncated and outcome.view is View.WHOLE:
        outcome.view = View.PIECE
    announced = _announced(outcome.output) if check.task and (known or call.program == "git") else []
    output = outcome.output

    def run(inner: CheckCall, result: Result, report: Report | None, tools: list[str]) -> Run:
        tool = TOOLS.get(report.tool) if report else None
        purposes = tuple(
            dict.fromkeys(
                inner.tool.purposes + (tool.purposes if tool and inner.tool.purposes[:1] == tool.purposes[:1] else ())
            )
        )
        obstacle = call.elsewhere or ("" if known else "it ran inside another command, which may do more than check")
        return Run(
            account, (command.started, at), _display(call, command), tuple(call.words), inner.name or call.program,
            frozenset([inner.name, *tools]), purposes, inner.tool.language or (tool.language if tool else ""), call.cwd,
            check.reach, result, outcome.status, report, _kept(output, report), outcome.view,
            inner.tool.in_parts or bool(tool and tool.in_parts) or bool(report and report.label), check.rewrites,
            inner is known and check.task,
            resolve(call.cwd, call.step.writes[-1]) if call.step.writes else "",
            " && ".join([*call.setup, call.step.source]), call.launch,
            obstacle or ("it asks a remote service" if Purpose.CI in purposes else ""), command.branch,
        )  # fmt: skip

    # `make test lint` is one call but two checks, and each report speaks for its own.
    own = [each for each in reports if not check.task or (each.purpose,) == check.tool.purposes]
    if check.name == "gh":
        own = [each for each in own if each.purpose is Purpose.CI]
    elif not check.task and check.name not in HOOK_RUNNERS:
        own = [each for each in own if each.purpose is check.tool.purposes[0]] or own
    others = [each for each in reports if each not in own and check.task]
    for purpose in dict.fromkeys(each.purpose for each in others):
        group = [each for each in others if each.purpose is purpose]
        inner = CheckCall(group[0].tool, TOOLS.get(group[0].tool, Tool(()))._replace(purposes=(purpose,)), check.reach)
        report = merge(group)
        result = conclude(
            inner, replace(outcome, status=outcome.status if outcome.status == 0 else None), report, command.state
        )
        if not (result is Result.FAILED and outcome.status == 0 and purpose is not Purpose.TESTS):
            yield run(inner, result, report, [each.tool for each in group])
    main = merge(own)
    result = conclude(check, outcome, main, command.state)
    for inner in announced:
        reported = any(each.purpose is inner.tool.purposes[0] for each in others)
        if result is Result.PASSED and not reported and inner.tool.purposes[0] not in check.tool.purposes:
            yield run(inner, result, None, [])
    for report in reports:
        for part in report.parts if report.tool in HOOK_RUNNERS else ():
            if part.ok is not None and (hook := _hook(part.name)):
                summary = f"the `{part.name}` hook {'passing' if part.ok else 'failing'}"
                yield run(
                    hook,
                    Result.PASSED if part.ok else Result.FAILED,
                    report._replace(ok=part.ok, summary=summary, counts=None, parts=()),
                    [],
                )
    if known:
        inside = [each for each in announced if each.tool.purposes[0] in check.tool.purposes]
        if check.task and len(check.tool.purposes) > 1:
            unreported = tuple(
                each for each in check.tool.purposes if all(report.purpose is not each for report in reports)
            )
            check = known = check._replace(tool=check.tool._replace(purposes=unreported))
            result = (
                Result.UNCLEAR if result is Result.FAILED and unreported else result
            )  # Any of them may have failed.
        elif result is Result.PASSED:
            purposes = dict.fromkeys(
                check.tool.purposes + tuple(purpose for each in inside for purpose in each.tool.purposes)
            )
            check = known = check._replace(tool=check.tool._replace(purposes=tuple(purposes)))
        yield run(check, result, main, [each.tool for each in own] + [each.name for each in inside])


def _display(call: Call, command: Command) -> str:
    """The check as people would name it: with its directory, and without a long environment."""
    source = call.step.source if len(call.step.source) < 70 or call.words[0] == "?" else " ".join(call.words)
    moved = call.launch != command.cwd and is_within(call.launch, command.cwd)
    return f"cd {relative(call.launch, command.cwd)} && {source[:500]}" if moved else source[:500]


def _announced(output: str) -> list[CheckCall]:
    lines = dict.fromkeys(ANNOUNCED.findall(output)) if "> " in output or "$ " in output else {}
    # npm announces a task as `> shop@1.0.0 lint`.
    commands = [
        "npm run " + "".join(line.split()[1:2]) if "@" in line.split()[0] else line for line in list(lines)[:24]
    ]
    calls = [call for line in commands if "||" not in line for call in read_script(line, "") or []]
    checks = (recognise(call.words, call.path, "") for call in calls)
    return list({check.name: check for check in checks if check and check.tool.purposes}.values())


def _hook(name: str) -> CheckCall | None:
    words = [word.lower() for word in NAME_PARTS.findall(name)]
    tool = next((each for each in (name.lower(), " ".join(words[:2]), *words) if each in TOOLS), "")
    if tool:
        return CheckCall(tool, TOOLS[tool], Reach())
    purposes = tuple(TASK_WORDS[word] for word in words if word in TASK_WORDS)
    return CheckCall(name, Tool(purposes[:1]), Reach()) if purposes and len(words) < 3 else None


def _kept(output: str, report: Report | None) -> str:
    """Its start, which names what ran, and the lines up to its result."""
    end = output.find("\n", report.span[1] - 1) if report and report.span[1] else -1
    output = output[:end] if end > 0 else output
    return output if len(output) <= KEPT_OUTPUT else output[: KEPT_OUTPUT // 2] + "\n…\n" + output[-KEPT_OUTPUT // 2 :]
