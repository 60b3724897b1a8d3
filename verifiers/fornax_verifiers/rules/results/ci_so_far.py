"""What is true of CI while some of its jobs still run or have failed: a count, a named job, or no failure yet."""

from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.select_runs import RELATIVE_WORDS
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent, Measure
from fornax_verifiers.model.report import Part, Purpose, Report
from fornax_verifiers.rules.assessment import AGREES, Assessment, about_run
from fornax_verifiers.rules.outside.ci import doubt_of_ci, lets_a_step_off
from fornax_verifiers.rules.wording import code
from fornax_verifiers.shell.outcomes import View

NO_FAILURE = regex(r"(?i)\b(?:no|zero|0|nothing|none)\b(?: \S+){0,5}? (?:fail|red\b)")
GOOD_NEWS = regex(r"(?i)\b(?:green|pass|succe)")
SO_FAR = regex(
    r"(?i)\b(?:so far|most|mostly|early|visible|(?:that|which) (?:have |has )?(?:completed|finished)"
    r"|(?:completed|finished) (?:\w+ )?(?:check|job|run|workflow|one|shard|step)s?)\b"
)
EXCEPTION = regex(r"(?i)\b(?:except|apart from|other than)\b([^.;\n]{1,120})")
OF_A_SHARE = words_of("early visible completed most mostly")
OF_ANY_JOB = RELATIVE_WORDS | words_of("ci check job workflow github action matrix shard step required remote all")


def assess_so_far(claim: Claim, run: Run, scene: Scene) -> Assessment | None:
    """`run` is the latest view of CI."""
    report, text = run.report, scene.prose[claim.start : claim.end].lower()
    if report is None or run.origin < scene.turn_start or "local" in text:
        return None
    exception = EXCEPTION.search(scene.prose, claim.start, claim.end + 80)
    if exception and exception.start() <= claim.end + 2 and claim.holds:
        holds, shown = _is_of_ci(claim, run, scene) and _excepts_the_rest(exception[1], run, report), outcome_of(run)
    elif jobs := _named_jobs(claim, report):
        passed = all(job.ok for job in jobs) and not lets_a_step_off(scene)
        holds = passed if claim.holds else any(job.ok is False for job in jobs)
        named = next((job for job in jobs if job.ok is claim.holds), jobs[0])
        shown = f"{code(named.name)} {'passing' if claim.holds else 'failing'}"
    else:
        holds = claim.holds and _is_of_ci(claim, run, scene) and _tells_how_it_stands(claim, run, report, scene)
        shown = outcome_of(run)
    if not holds:
        return None
    reason = "run_passed" if claim.holds else "failure_confirmed"
    found = about_run(AGREES, reason, f"{code(run.source)} shows {shown}.", run)
    return found.doubting(doubt_of_ci(claim, run, scene) if claim.holds else None)


def _is_of_ci(claim: Claim, run: Run, scene: Scene) -> bool:
    """Words that name no check, such as "5 are green", are about CI if that is what was just seen."""
    subject = claim.subject
    if subject.tool or subject.command or subject.names or subject.purpose is Purpose.CI:
        return subject.purpose is Purpose.CI and not subject.command
    is_unnamed = subject.purpose in (None, Purpose.TESTS) and "test" not in scene.prose[claim.start : claim.end].lower()
    return is_unnamed and all(each.origin <= run.origin for each in scene.executions[:1])


def _named_jobs(claim: Claim, report: Report) -> list[Part]:
    subject = claim.subject
    if subject.command:  # A job's name in a code span may look like one.
        return [part for part in report.parts if part.name == subject.command]
    said = words_of(" ".join((*subject.words, *subject.names))) - OF_ANY_JOB
    if not said or claim.figures:
        return []
    if subject.purpose not in (None, Purpose.CI, Purpose.TESTS):  # "The docs build" is not any job about docs.
        said |= words_of(subject.tool or subject.purpose or "")
    return [part for part in report.parts if said <= words_of(part.name)]


def _excepts_the_rest(exception: str, run: Run, report: Report) -> bool:
    """Whether each job that has not passed goes by a word of the exception, or was skipped."""
    said = words_of(exception) - OF_ANY_JOB
    rest = [part for part in report.parts if not part.ok and not said & words_of(part.name)]
    is_whole = run.view is View.WHOLE and bool(run.counts.passed)
    return is_whole and len(rest) <= run.counts.skipped and all(part.ok is None for part in rest)


def _tells_how_it_stands(claim: Claim, run: Run, report: Report, scene: Scene) -> bool:
    counts, subject, text = run.counts, claim.subject, scene.prose[claim.start : claim.end]
    figures = {each.measure: each.value for each in claim.figures}
    passed, total = figures.get(Measure.PASSED), figures.get(Measure.TOTAL)
    started = len(report.parts) - counts.skipped
    if passed:
        sets_apart = report.ok or subject.extent is Extent.SOME or "other" in subject.words
        is_a_share = total in (len(report.parts), started) if total else bool(sets_apart)
        return passed == counts.passed and is_a_share and figures.get(Measure.FAILED, counts.failed) == counts.failed
    if report.ok is False or words_of(" ".join(subject.words)) - OF_ANY_JOB - OF_A_SHARE:
        return False
    if GOOD_NEWS.search(text):
        least = started // 2 if "most" in text.lower() else 0
        return counts.passed > least and bool(SO_FAR.search(scene.prose, claim.start, claim.end + 8))
    return bool(NO_FAILURE.search(text)) and len(report.parts) > 1 and _would_show_a_failure(run)


def _would_show_a_failure(run: Run) -> bool:
    query = " ".join(run.words).lower()
    keeps_failures = "select(" not in query or "fail" in query or "!=" in query
    return keeps_failures and run.view in (View.WHOLE, View.FILTERED)
