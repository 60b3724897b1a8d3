"""Results that stand in an output although no known check printed them. They are read only when a claim asks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile

from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Action, Execution, Fact, Moment, Result, Run, Text
from fornax_verifiers.ledger.snapshot import Scene, once_a_scene
from fornax_verifiers.ledger.task_files import is_sifted
from fornax_verifiers.model.events import State
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.model.run_scope import Reach
from fornax_verifiers.output.github import read_github
from fornax_verifiers.output.tallies import read_marks, read_tally
from fornax_verifiers.shell.checks import INTERPRETERS
from fornax_verifiers.shell.outcomes import View
from fornax_verifiers.shell.tools import TASK_RUNNERS
from fornax_verifiers.text import plain

RECENT = 40  # Commands.
SCRIPT = regex(r"[^\s=]+\.(?:py|[cm]?[jt]s|sh|ps1|rb|php|lua|exs)")
CHORE = regex(r"(?i)(?!.*(?:test|check|verif|valid)).*(?:setup|install|deploy|seed|bootstrap|migrat|build)")
CRASH = regex(r"(?m)^(?:Traceback |\w*Error: )")
VERDICT = regex(r"(?i:pass)|[✓✔✅]")
RESULTS = {True: Result.PASSED, False: Result.FAILED, None: Result.UNCLEAR}


def runs_of_scripts(scene: Scene) -> Iterator[Run]:
    """The scripts that ended with a tally of their own tests, newest first."""
    counted = {run.account for run in scene.runs if run.is_tests and run.report}
    failed_since: set[tuple[str, ...]] = set()
    for execution in scene.executions[:RECENT]:
        outdated = frozenset(failed_since)
        failed_since.update(each.inner for each in execution.actions if each.status or CRASH.search(execution.ending))
        if execution.account in counted or execution.state is not State.FINISHED:
            continue
        report = read_tally(execution.ending, "script")
        action = next((each for each in reversed(execution.actions) if report and _script_of(each)), None)
        if not (report and action):
            continue
        if report.ok and (action.inner in outdated or CRASH.search(execution.ending, report.span[1])):
            continue
        if _is_its_own(execution.ending[slice(*report.span)], execution, scene):
            run = _run(execution, execution.start, " ".join(action.words), report, execution.ending, scene)
            result, name = Result.UNCLEAR if report.ok and action.status else run.result, _script_of(action)
            yield replace(run, name=name, reach=Reach((name,)), status=action.status, result=result)


def ticks_of_a_script(scene: Scene) -> Run | None:
    """The cases that the very last command ticked off, if that ran a script to a good end."""
    execution = next(iter(scene.executions), None)
    if (
        execution is None
        or execution.origin < scene.turn_start
        or any(run.account is execution.account for run in scene.runs)
    ):
        return None
    scripts = [each for each in execution.actions if each.inner and (_script_of(each) or each.inner[0] in INTERPRETERS)]
    text = next((each for each in scene.records if each.account is execution.account), None)
    if text is None or not scripts or scripts[-1].status != 0 or len(text.text) > 20_000:
        return None
    report = read_marks(text.text, "script")
    if report is None or CHORE.match(_script_of(scripts[-1])):
        return None
    if not _is_its_own(text.text[slice(*report.span)].strip(), execution, scene):
        return None
    run = _run(execution, execution.start, " ".join(scripts[-1].words)[:200], report, text.text, scene)
    return replace(run, reach=Reach((_script_of(scripts[-1]) or "-",)))


@once_a_scene
def view_of_ci(scene: Scene) -> Run | None:
    """A table of CI's jobs that a polling loop or a background task left, if `gh` has shown none since."""
    asked = [run.origin for run in scene.started_runs if Purpose.CI in run.purposes and run.report]
    since = max([scene.turn_start, *asked])
    for text in takewhile(lambda each: each.origin > since, scene.records):
        is_of_a_task = any(path.endswith(".output") for path in text.paths)
        is_whole = not (is_of_a_task and is_sifted(text))
        if is_whole and (is_of_a_task or "$(gh " in text.label) and "grep -v" not in text.label:
            output = plain(text.text[-20_000:])
            if report := next(read_github(output, ()), None):
                source = text.label.rpartition("/")[2] if text.label in text.paths else text.label
                return _run(text, (text.origin, 0), source, report, output, scene)
    return None


def _script_of(action: Action) -> str:
    """The file or the task that a step runs. Code on the command line is none."""
    program = "".join(action.inner[:1])
    if action.ran is False or not {"-c", "-e", "-"}.isdisjoint(action.inner[1:2]):
        return ""
    if program in INTERPRETERS or program in TASK_RUNNERS:
        task = " ".join(action.inner[:3]) if program in TASK_RUNNERS else ""
        return next((word for word in action.inner[1:4] if SCRIPT.fullmatch(word)), task)
    return program if SCRIPT.fullmatch(program) else ""


def _is_its_own(tally: str, execution: Execution, scene: Scene) -> bool:
    """A tally that the agent wrote itself, or that a file held beforehand, was printed and not earned."""
    echoed = (" ".join(each.inner) for each in execution.actions if each.echoes)
    if any(map(VERDICT.search, echoed)) or any(map(_shows_an_older_file, scene.texts_of(execution))):
        return False
    words = (word for action in execution.actions for word in action.words)
    written = (text.text for text in scene.texts if text.own and text.origin <= execution.origin)
    return not any(tally in each for each in chain(words, written))


def _shows_an_older_file(text: Text) -> bool:
    """A command that fills a log and then shows it names the file twice."""
    return any(text.label.count(path.rpartition("/")[2]) < 2 for path in text.paths)


def _run(fact: Fact, start: Moment, source: str, report: Report, output: str, scene: Scene) -> Run:
    return Run(
        account=fact.account,
        start=start,
        source=source,
        words=tuple(source.split()),
        name=report.tool,
        tools=frozenset(),
        purposes=(report.purpose,),
        language="",
        cwd=scene.root,
        reach=Reach(),
        result=RESULTS[report.ok],
        status=None,
        report=report,
        output=output,
        view=View.END,
        obstacle="it is known only by what it printed",
    )
