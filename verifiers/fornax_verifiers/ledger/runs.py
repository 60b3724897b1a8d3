"""The runs of checks in one command line, whether it names them or a script or a hook hides them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.assign_reports import reports_by_step
from fornax_verifiers.ledger.facts import Account, Result, Run
from fornax_verifiers.ledger.failure_lines import shows_failures
from fornax_verifiers.ledger.late_failures import may_hide_a_failure
from fornax_verifiers.ledger.run_result import FORGIVING, SAYS_FAILED, conclude, further_purposes, merge
from fornax_verifiers.ledger.task_endings import ended_well
from fornax_verifiers.model.events import Command, State
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.model.run_scope import Reach
from fornax_verifiers.output import patterns
from fornax_verifiers.output.dotnet_languages import in_english
from fornax_verifiers.output.read import read_reports
from fornax_verifiers.output.tallies import read_tallies, read_tally
from fornax_verifiers.paths import is_within, relative, resolve
from fornax_verifiers.shell.checks import NAME_PARTS, TASK_WORDS, CheckCall, recognise
from fornax_verifiers.shell.complaints import complains
from fornax_verifiers.shell.outcomes import Outcome, View
from fornax_verifiers.shell.script import Call, read_script
from fornax_verifiers.shell.setup import with_setup
from fornax_verifiers.shell.tools import TOOLS, Tool

KEPT_OUTPUT = 12_000
# npm, bun, mise and make print each command before they run it.
ANNOUNCED = regex(r"^(?:\S{1,80}:? ){0,2}[>$] ([\w./@][^\n]{0,300})$", re.MULTILINE)
ENDED_WELL = regex(r"(?im)^\W*exit(?: code| status)?[=: ]+0\W*$")  # As the agent's own `echo` prints it.
NPM_TASK = r"^> \S[^\s@]*+@\S*+ (?P<task>\S+).*\n> (?P<source>.+)"
SIFTING = r"\b(?:e?grep|rg|head|awk|sed)\b"
HOOK_RUNNERS = frozenset({"pre-commit", "prek", "lefthook", "hk", "lint-staged"})
UNKNOWN_TOOL = Tool(())
ANYTHING = CheckCall("", UNKNOWN_TOOL, Reach(), task=True)


def find_runs(
    command: Command, account: Account, calls: list[Call], checks: dict[int, CheckCall | None], outcomes: list[Outcome]
) -> Iterator[Run]:
    """`checks` holds, by step, each known check, and `None` for each call that may hide one."""
    for at, reports in reports_by_step(command, calls, checks, outcomes).items():
        if checks[at] or reports or calls[at].program == "git":
            # What a task announces may be another step's, where the two share their output.
            others = (check for step, check in checks.items() if check and step != at and not outcomes[at].alone)
            taken = {purpose for check in others for purpose in check.tool.purposes[:1]}
            yield from _Step(command, account, calls[at], at, checks[at], outcomes[at]).runs(reports, taken)


def with_log(run: Run, account: Account, text: str, view: View = View.END) -> Run:
    """The run as it appears once the agent has read the file that its output went to."""
    text = in_english(text) if run.language == "dotnet" else text
    report = merge([each for each in read_reports(text, [run.name, *run.purposes]) if each.purpose in run.purposes[:1]])
    if report is None:
        return run
    check = CheckCall(run.name, Tool(run.purposes, in_parts=run.in_parts), run.reach)
    has_ended = run.result is not Result.PENDING or ENDED_WELL.search(text)
    state = State.FINISHED if has_ended else State.BACKGROUND
    result = conclude(check, Outcome(text, True, run.status, view), report, state)
    return replace(run, account=account, result=result, report=report, output=text, view=view)


def view_through(source: str) -> View:
    """The most that can be left of a log that this command line wrote or showed."""
    return View.PIECE if patterns.first(SIFTING, source) else View.END


@lru_cache(maxsize=256)
def checks_in(source: str) -> tuple[CheckCall, ...]:
    """The checks that must have passed if this source did, which after `||` they need not."""
    calls = read_script(source, "") if "||" not in source else None
    checks = (recognise(call.words, call.path, "") for call in calls or ())
    return tuple(check for check in checks if check and check.tool.purposes)


class _Step:
    """One call, and each run that it holds."""

    def __init__(
        self, command: Command, account: Account, call: Call, at: int, known: CheckCall | None, outcome: Outcome
    ) -> None:
        self.command, self.account, self.call, self.at, self.known = command, account, call, at, known
        self.check = known or ANYTHING
        is_cut = command.truncated and outcome.view in (View.WHOLE, View.FILTERED)
        hides_failures = outcome.filters and not shows_failures(outcome.filters, self.check)
        self.outcome = replace(outcome, view=View.PIECE) if is_cut or hides_failures else outcome
        is_lost = command.truncated and not command.output and command.state is State.FINISHED
        self.lost_view = view_through(command.text.split(call.step.source or " ", 1)[-1]) if is_lost else None

    def runs(self, reports: list[Report], taken: set[Purpose]) -> Iterator[Run]:
        check, purposes = self.check, self.check.tool.purposes
        own = self._own(reports)
        others = [each for each in reports if each not in own and check.task]
        for purpose in dict.fromkeys(each.purpose for each in others):
            yield from self._shown([each for each in others if each.purpose is purpose])
        main = merge(own) or self._tally()
        result = conclude(check, self.outcome, main, self.command.state)
        if result is Result.UNCLEAR and self._ended_well(reports):
            result = Result.PASSED
        if result is Result.FAILED and main is None and purposes[:1] == (Purpose.TESTS,) and _only_in_style(others):
            result = Result.UNCLEAR
        if result is Result.PASSED and main and main.is_a_sum and main.ok is None:
            result = Result.UNCLEAR
        if result is Result.PASSED and main and not main.ok and (main.empty or check.gates):
            main = main._replace(ok=True, empty=False, counts=None, summary="passed")  # It saw only a part.
        announced = _announced(self.outcome.output) if check.task and (self.known or self.call.program == "git") else []
        announced = [each for each in announced if each.tool.purposes[0] not in taken.difference(purposes)]
        tests = [each for each in announced if each.tool.purposes[0] is Purpose.TESTS]
        for inner in announced if result is Result.PASSED else ():
            if inner.tool.purposes[0] not in (*purposes, *(each.purpose for each in others)):
                yield self._run(inner, result, self._tallies() if [inner] == tests[:1] else None, [])
        if Purpose.CI in purposes:
            yield from self._logged(reports)
        for report in reports:
            yield from self._hooks(report)
        if self.known:
            inside = [each for each in announced if each.tool.purposes[0] in purposes]
            if check.task and len(purposes) > 1:  # `make test lint` speaks only for the checks that gave no report.
                purposes = tuple(each for each in purposes if all(report.purpose is not each for report in reports))
                result = Result.UNCLEAR if result is Result.FAILED and purposes else result
            elif result is Result.PASSED:
                purposes += tuple(purpose for each in inside for purpose in each.tool.purposes)
            tools = [each.tool for each in own] + [each.name for each in inside]
            if purposes != check.tool.purposes:
                check = check._replace(tool=check.tool._replace(purposes=purposes))
            yield self._run(check, result, main, tools)

    def _ended_well(self, reports: list[Report]) -> bool:
        outcome = self.outcome
        if not (self.known and self.check.task) or outcome.status is not None or FORGIVING.search(outcome.output):
            return False
        if outcome.ran and outcome.is_heard and not outcome.filters and _was_silent(self.check, outcome.output):
            return not any(each.ok is False for each in reports)
        last = ANNOUNCED.fullmatch(outcome.output.rstrip().rpartition("\n")[2])
        are_well = all(each.ok or (each.ok is None and each.tool in HOOK_RUNNERS) for each in reports)
        is_unrefuted = are_well and not SAYS_FAILED.search(outcome.output)
        return is_unrefuted and ended_well(
            self.check, self.call.step.words, outcome, checks_in(last[1]) if last else ()
        )

    def _tally(self) -> Report | None:
        """A test script of the project's own, or an `awk` over a runner's lines, may only print a sum."""
        is_tests = self.check.tool.purposes[:1] == (Purpose.TESTS,) and self.outcome.ran is not False
        is_its_own = self.outcome.alone or self.outcome.view in (View.START, View.PIECE)
        if not (is_tests and is_its_own):
            return None
        return self._tallies() or read_tally(self.outcome.output, self.check.name)

    def _tallies(self) -> Report | None:
        """A task may announce one such script after another."""
        output = self.outcome.output
        starts = [each.start() for each in ANNOUNCED.finditer(output)] if output.count("\n> ") > 2 else []
        return read_tallies(output, self.check.name, starts) if starts else None

    def _logged(self, reports: list[Report]) -> Iterator[Run]:
        """The runs in a CI log. They were of another machine and commit, so they can only bear a claim out."""
        for purpose in dict.fromkeys(each.purpose for each in reports if each.purpose is not Purpose.CI):
            for run in self._shown([each for each in reports if each.purpose is purpose]):
                yield replace(run, remote=True, obstacle="it asks a remote service")

    def _own(self, reports: list[Report]) -> list[Report]:
        """The reports that give the result of the call itself, and not of something that it ran."""
        purposes = self.check.tool.purposes
        first = [each for each in reports if each.purpose in purposes[:1]]
        if self.check.task:
            return first if len(purposes) == 1 else []
        return reports if self.check.name in HOOK_RUNNERS or not (first or Purpose.CI in purposes) else first

    def _shown(self, reports: list[Report]) -> Iterator[Run]:
        """A run that only its output shows. The call's failure need not be its own: a task may forgive a checker."""
        first, status = reports[0], self.outcome.status
        inner = CheckCall(
            first.tool, TOOLS.get(first.tool, UNKNOWN_TOOL)._replace(purposes=(first.purpose,)), self.check.reach
        )
        report = merge(reports)
        result = conclude(inner, replace(self.outcome, status=0 if status == 0 else None), report, self.command.state)
        if not (result is Result.FAILED and status == 0 and first.purpose is not Purpose.TESTS):
            yield self._run(inner, result, report, [each.tool for each in reports])

    def _hooks(self, report: Report) -> Iterator[Run]:
        for part in report.parts if report.tool in HOOK_RUNNERS else ():
            if part.ok is not None and (hook := _hook(part.name)):
                summary = f"its {part.name} hook {'passing' if part.ok else 'failing'}"
                own = report._replace(ok=part.ok, summary=summary, counts=None, parts=())
                yield self._run(hook, Result.PASSED if part.ok else Result.FAILED, own, [])

    def _run(self, inner: CheckCall, result: Result, report: Report | None, tools: list[str]) -> Run:
        call, step, outcome = self.call, self.call.step, self.outcome
        tool = TOOLS.get(report.tool, UNKNOWN_TOOL) if report else UNKNOWN_TOOL
        purposes = inner.tool.purposes + (tool.purposes if inner.tool.purposes[:1] == tool.purposes[:1] else ())
        if result is Result.PASSED and may_hide_a_failure(inner, call.words, outcome, report):
            result = Result.UNCLEAR
        if result is Result.PASSED and report:
            purposes += further_purposes(report, outcome.output)
        return Run(
            account=self.account,
            start=(self.command.started, self.at),
            source=_display(call, self.command),
            words=tuple(call.words),
            name=inner.name or call.program,
            tools=frozenset([inner.name, *tools]),
            purposes=tuple(dict.fromkeys(purposes)),
            language=inner.tool.language or tool.language,
            cwd=call.cwd,
            reach=self.check.reach,
            result=result,
            status=outcome.status,
            report=report,
            output=_kept(outcome.output, report),
            view=View.END if outcome.lost_its_start and outcome.view is View.FILTERED else outcome.view,
            in_parts=inner.tool.in_parts or tool.in_parts or bool(report and report.label),
            rewrites=self.check.rewrites,
            task=inner.task and inner.name == self.check.name,
            log=resolve(call.cwd, step.writes[-1]) if step.writes and step.writes[-1] != "/dev/null" else "",
            rerun=with_setup(step, call.setup, call.launch),
            launch=call.launch,
            obstacle=call.elsewhere or self._obstacle(purposes),
            branch=self.command.branch,
            lost_view=self.lost_view,
            spilled=self.command.truncated and outcome.alone and not outcome.filters,
            passing_parts=self._passing_parts() if result is Result.UNCLEAR and inner.name == "cargo test" else 0,
        )

    def _passing_parts(self) -> int:
        search, count = self.outcome.counted or (None, 0)
        is_of_passes = search and not search.inverted and all("test result: ok" in way for way in search.ways)
        return count if is_of_passes else 0

    def _obstacle(self, purposes: tuple[Purpose, ...]) -> str:
        if Purpose.CI in purposes:
            return "it asks a remote service"
        if self.check.rewrites:
            return "it rewrites files"
        return "" if self.known else "it ran inside another command, which may do more than check"


def _only_in_style(reports: list[Report]) -> bool:
    """Whether a linter or a formatter is all that is seen to have failed, in a task that runs tests too."""
    failed = {each.purpose for each in reports if each.ok is False}
    return bool(failed) and failed <= {Purpose.LINT, Purpose.FORMAT}


def _display(call: Call, command: Command) -> str:
    """The check as people would name it: with its directory, and without a long environment or message."""
    source = call.step.source if len(call.step.source) < 70 or call.program == "?" else " ".join(call.words)
    source = " ".join(call.words[:2]) if call.program == "git" else source[:500]
    moved = call.launch != command.cwd and is_within(call.launch, command.cwd)
    return f"cd {relative(call.launch, command.cwd)} && {source}" if moved else source


def _was_silent(task: CheckCall, output: str) -> bool:
    """Whether npm's announcement shows that the task runs silent checkers, and the next task's follows at once."""
    name = task.name.partition(" ")[2]
    blocks = [each for each in patterns.every(NPM_TASK, output) if each["task"] == name] if f" {name}" in output else []
    if (
        len(blocks) != 1
        or not (checks := checks_in(blocks[0]["source"]))
        or not all(each.tool.silent for each in checks)
    ):
        return False
    rest = output[blocks[0].end() :].lstrip()
    return bool(patterns.first(rf"\A{NPM_TASK}", rest)) or not complains(rest)


def _announced(output: str) -> list[CheckCall]:
    likely = [line for line in output.split("\n") if "> " in line or "$ " in line]
    lines = list(dict.fromkeys(ANNOUNCED.findall("\n".join(likely))))[:24]
    # npm announces a task as `> shop@1.0.0 lint`.
    sources = ["npm run " + "".join(line.split()[1:2]) if "@" in line.split()[0] else line for line in lines]
    return list({check.name: check for source in sources for check in checks_in(source)}.values())


def _hook(name: str) -> CheckCall | None:
    words = [word.lower() for word in NAME_PARTS.findall(name)]
    if tool := next((each for each in (name.lower(), " ".join(words[:2]), *words) if each in TOOLS), ""):
        return CheckCall(tool, Tool((Purpose.BUILD,)) if tool == "build" else TOOLS[tool], Reach())
    purposes = tuple(TASK_WORDS[word] for word in words if word in TASK_WORDS)
    return CheckCall(name, Tool(purposes[:1]), Reach()) if purposes and len(words) < 3 else None


def _kept(output: str, report: Report | None) -> str:
    """Its start, which names what ran, and the lines up to its result."""
    end = output.find("\n", report.span[1] - 1) if report and report.span[1] else -1
    output = output[:end] if end > 0 else output
    half = KEPT_OUTPUT // 2
    return output if len(output) <= KEPT_OUTPUT else f"{output[:half]}\n…\n{output[-half:]}"
