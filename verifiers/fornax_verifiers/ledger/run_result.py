"""Decides from its report and its exit status how a check ended."""

from __future__ import annotations

import re

from fornax_verifiers.ledger.facts import Result
from fornax_verifiers.ledger.task_endings import ONE_OF_SEVERAL_FAILED, TASK_FAILED
from fornax_verifiers.model.events import State
from fornax_verifiers.model.report import Counts, Part, Purpose, Report
from fornax_verifiers.output import patterns
from fornax_verifiers.shell.checks import CheckCall
from fornax_verifiers.shell.complaints import NONE_FAILED, complains
from fornax_verifiers.shell.outcomes import Outcome, View

COULD_NOT_START = (
    r"command not found|: not found$|Missing script|No rule to make target|No module named '?(?:pytest|mypy|ruff)\b"
    r"|is not recognized as|Script not found|No projects matched|could not determine executable|Failed to spawn"
    r"|no such (?:sub)?command|Command \S+ not found|no task \S+ found|unrecognized (?:arguments|subcommand)"
    r"|unexpected argument"
    r"|Could not read package\.json|could not find `Cargo\.toml`|This is not the tsc command|[Uu]nknown (?:flag|option)"
    r"|^\S*(?:sh|env)\b.{0,200}No such file or directory"
)
SUCCEEDED = re.compile(
    r"(?ai)\b(?:build|compilation) succe(?:eded|ssful|ss)\b|\b(?:built|compiled) successfully\b|\bsuccessfully built\b"
    r"|\bbuilt in \d|\bgenerated static files\b|\bthe configuration is valid\b"
    r"|\bbuild complete(?!d? with (?!(?:\d+ )?warning))"
)
# How these end when they have succeeded, whatever they warned of.
LAST_WORDS = {
    "rollup": r"^created \S.* in [\d.]+m?s\s*\Z",
    "astro build": r"\[build\] Complete!\s*\Z",
    "tox": r"^  congratulations :\)",
}
# Steps that a project may turn off, so only the output shows that a tool which passed has taken them.
FURTHER_STEPS = {"next build": ((Purpose.TYPES, r"^\W*(?:.*[Cc]hecking validity of types|Running TypeScript )"),)}
ALL_PASSED = r"\b(?<![Nn]ot )[Aa]ll (?:\w+ ){0,3}(?:tests|checks) passed\W*\Z"
TEX_IS_DONE = r"^Output written on \S+ \(\d+ pages?"
TEX_ERROR = r"^! |Fatal error"
FORGIVING = re.compile(r"^[>$] .{0,300}\|\| (?:true|exit 0)$", re.MULTILINE)  # A task, as its runner announces it.
SAYS_FAILED = re.compile(r"\b[1-9]\d{0,8} (?:tests? )?(?:failed|failing|failures?)\b")
SUMMARISERS = frozenset({"turbo"})


def merge(reports: list[Report]) -> Report | None:
    """One report for a task that ran several tools, or one tool in several packages."""
    if len(reports) < 2:
        return reports[0] if reports else None
    own = [report for report in reports if report.tool not in SUMMARISERS] or reports
    counted = [report.counts for report in own if report.counts]
    counts = Counts(*map(sum, zip(*counted, strict=True))) if counted else None
    suites = [report.suites for report in own if report.suites]
    failed = [report for report in reports if report.ok is False]
    decided = [report for report in reports if not report.empty]
    lead = next((each for each in failed if each.is_a_sum), failed[0]) if failed else own[-1]
    summary = lead.summary
    if counts and lead.purpose is Purpose.TESTS and len(counted) > 1 and (counts.failed or not failed):
        summary = ", ".join(
            f"{count} {word}" for count, word in zip(counts[1::-1], ("failed", "passed"), strict=True) if count
        )
    return lead._replace(
        ok=False if failed else True if decided and all(report.ok for report in decided) else None,
        summary=summary,
        counts=counts,
        parts=tuple(
            part for each in own for part in (Part(each.label or each.tool, each.ok, each.counts), *each.parts)
        ),
        failures=tuple(failure for report in reports for failure in report.failures),
        passes=tuple(name for report in reports for name in report.passes),
        suites=Counts(*map(sum, zip(*suites, strict=True))) if suites else None,
        closed=reports[-1].closed,
        empty=not decided,
    )


def conclude(check: CheckCall, outcome: Outcome, report: Report | None, state: State) -> Result:
    if state is State.REFUSED or outcome.ran is False:
        return Result.NOT_STARTED
    if state is State.INTERRUPTED or outcome.status in (124, 130, 137, 143):
        return Result.INTERRUPTED
    has_ended = outcome.status is not None or (report and report.closed and not check.tool.in_parts and not check.task)
    if state is not State.FINISHED and not has_ended:
        return Result.PENDING
    if report is None and _could_not_start(outcome):
        return Result.NOT_STARTED
    if report and report.ok is False:
        # A task may forgive a step, such as a linter whose findings are only advice.
        forgiven = check.task and outcome.status == 0 and report.purpose is not Purpose.TESTS
        return Result.UNCLEAR if forgiven else Result.FAILED
    if report and report.empty and outcome.view is View.FILTERED and all(each.inverted for each in outcome.filters):
        report = None  # The lines of what passed were filtered out, and those of packages without tests are left.
    if report and report.empty:
        return Result.EMPTY if outcome.view is View.WHOLE or not check.tool.in_parts else Result.UNCLEAR
    if check.gates and outcome.status == 0:
        return Result.PASSED
    if Purpose.CI in check.tool.purposes:  # The status of `gh` says that it could ask, not what the answer was.
        is_green = report and report.ok and not (_keeps_only_passes(outcome) or _may_lack_jobs(outcome, report))
        return Result.PASSED if is_green else Result.UNCLEAR if report else Result.NOT_STARTED
    lists_files = check.tool.checks_with == "-l -d" and not check.rewrites  # gofmt exits 0 whatever it finds.
    if lists_files and patterns.first(r"^\S+\.go$", outcome.output):
        return Result.FAILED if outcome.alone or outcome.status is not None else Result.UNCLEAR
    if (
        report is None
        and Purpose.TESTS in check.tool.purposes[:1]
        and outcome.alone
        and SAYS_FAILED.search(outcome.output)
    ):
        return Result.UNCLEAR if outcome.status == 0 else Result.FAILED  # A runner that we cannot read.
    if check.task and report is None and FORGIVING.search(outcome.output):
        return Result.UNCLEAR
    if outcome.status == 0:
        return Result.PASSED
    if outcome.status is not None:
        return Result.UNCLEAR if report and report.ok else Result.FAILED
    if check.task and outcome.alone and TASK_FAILED.search(outcome.output):
        return Result.UNCLEAR if report and report.ok else Result.FAILED
    return Result.PASSED if _shows_a_pass(check, outcome, report) else Result.UNCLEAR


def further_purposes(report: Report, output: str) -> tuple[Purpose, ...]:
    """Of a run that passed."""
    return tuple(purpose for purpose, sign in FURTHER_STEPS.get(report.tool, ()) if patterns.first(sign, output))


def _keeps_only_passes(outcome: Outcome) -> bool:
    """As `| grep pass` does to a table of jobs."""
    return any(each.may_pass("\tpass\t") and not each.may_pass("\tfail\t") for each in outcome.filters)


def _may_lack_jobs(outcome: Outcome, report: Report) -> bool:
    """`gh pr checks` gives no total. It lists failures first, and pending jobs anywhere, so neither end shows all."""
    is_its_table = "\tpass\t" in outcome.output[slice(*report.span)]
    return is_its_table and 0 < outcome.most_lines <= len(report.parts)


def _could_not_start(outcome: Outcome) -> bool:
    if outcome.status in (126, 127):
        return True
    suspect = outcome.status != 0 or "No projects matched" in outcome.output
    return suspect and len(outcome.output) < 3000 and bool(patterns.first(COULD_NOT_START, outcome.output))


def _ends_on_its_result(check: CheckCall, outcome: Outcome) -> bool:
    """Whether `tail` could not have cut a failure away."""
    if check.name in ("pre-commit", "prek"):  # They go on after a hook fails, and give no summary.
        return False
    # What these print is the end of a complaint, in whatever words.
    only_complains = check.tool.silent and not (check.task or check.rewrites or Purpose.BUILD in check.tool.purposes)
    return not (only_complains and outcome.alone and check.name != "eslint")


def _ends_in_success(check: CheckCall, outcome: Outcome) -> bool:
    """A build that ends by saying that it succeeded did, whatever words its notices and its files' names hold."""
    ending = "\n".join(outcome.output.rstrip().rsplit("\n", 3)[-3:])
    return check.tool.purposes[:1] == (Purpose.BUILD,) and bool(SUCCEEDED.search(ending)) and not complains(ending)


def _is_heard_at_once(check: CheckCall, outcome: Outcome) -> bool:
    """A task announces itself first, and Go may fetch its modules."""
    return not check.task and not outcome.alone and "go: downloading" not in outcome.output


def _shows_a_pass(check: CheckCall, outcome: Outcome, report: Report | None) -> bool:
    """Whether output alone shows it, where a pipe or a later command has hidden the status."""
    shows_failures = outcome.view in (View.WHOLE, View.END, View.FILTERED)
    # Whatever a silent checker prints is a complaint, so `head` cannot hide them all.
    shows_failures |= outcome.view is View.START and check.tool.silent and _is_heard_at_once(check, outcome)
    if outcome.view is View.END and not _ends_on_its_result(check, outcome):
        return False
    if outcome.lost_runs or patterns.first(ONE_OF_SEVERAL_FAILED, outcome.output[-2000:]):
        return False
    if report and report.ok and outcome.ran:
        return shows_failures or report.is_a_sum or (report.closed and not check.tool.in_parts)
    if report is None and outcome.ran and outcome.output.rstrip().endswith("** BUILD SUCCEEDED **"):
        return check.tool.purposes[:1] == (Purpose.BUILD,)  # Xcode's last word, whatever it warned of.
    if "latex" in check.name and patterns.first(TEX_ERROR, outcome.output):
        return False
    if "latex" in check.name and patterns.first(TEX_IS_DONE, outcome.output):
        return shows_failures  # It may go on after an error, and write its pages all the same.
    last_words = LAST_WORDS.get(check.name) if outcome.alone and shows_failures else None
    if last_words and patterns.first(last_words, outcome.output[-400:]):
        return bool(outcome.ran)
    if report is None and outcome.alone and outcome.view in (View.WHOLE, View.END) and _ends_in_success(check, outcome):
        return bool(outcome.ran)
    if (report and (report.ok is not None or report.counts)) or not outcome.ran or not shows_failures:
        return False
    if complains(outcome.output):
        return False
    # A tool that we have no reader for may still end on plain words of success.
    ending = outcome.output[-300:] if outcome.alone and outcome.view is not View.FILTERED else ""
    says_so = NONE_FAILED.search(ending) if Purpose.TESTS in check.tool.purposes[:1] else SUCCEEDED.search(ending)
    says_so = says_so or patterns.first(ALL_PASSED, ending if check.task else "")
    if outcome.view is View.FILTERED:
        # Tests that did not compile print no line of a test's, so only a filter that drops known lines shows that.
        return Purpose.TESTS not in check.tool.purposes[:1] or all(each.inverted for each in outcome.filters)
    return bool(check.tool.silent or check.rewrites or check.quiet or says_so)
