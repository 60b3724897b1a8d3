"""The ways in which a claim of success may be true, although the run that it seems to rest on failed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from fornax_verifiers.claims.text.code_spans import check_in
from fornax_verifiers.evidence.command_lines import COSMETIC, command_words
from fornax_verifiers.evidence.counts import COUNTING, agrees
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.evidence.select_runs import RELATIVE_WORDS, own_words, qualifiers
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.results.admissions import doubt_of_a_knowing_claim
from fornax_verifiers.rules.results.unresolved_failures import was_retried
from fornax_verifiers.rules.wording import code, ended

OF_THE_WHOLE = RELATIVE_WORDS | words_of("production prod release debug app application code static strict entire")
COMPILED = regex(r"(?i)\bcompiled (?:successfully|with warnings)")


def other_readings(
    claim: Claim, run: Run, current: list[Run], runs: list[Run], scene: Scene, *, counted: bool
) -> Iterator[Doubt | None]:
    """`current` are the runs about the subject that still stand, and `runs` all the recent ones."""
    subject = claim.subject
    yield _set_apart(claim, run)
    yield doubt_of_a_knowing_claim(claim, run, scene)
    if was_retried(run, current, scene):
        yield Doubt(Ground.OTHER_RECORD, "those tests passed later; run it all again")
    if _is_vague(claim, run, scene):
        yield Doubt(Ground.OTHER_SUBJECT, "the claim does not say which check; see which")
    is_open = subject.extent is Extent.SOME and not (subject.command or subject.names or counted)
    passes = (each for each in current if each.result is Result.PASSED and not covers(run, each))
    if is_open and any(is_fresh(each, scene) for each in passes):
        yield Doubt(Ground.OTHER_RECORD, "another run passed; see which the claim means")
    yield passed_another_way(claim, run, runs, scene)
    if is_of_its_tests(claim, run):
        yield _of_a_smaller_count(claim, run)
    else:
        yield from _of_another_check(claim, run, runs, scene)


def is_of_its_tests(claim: Claim, run: Run) -> bool:
    return run.is_tests and claim.subject.purpose in (Purpose.TESTS, None)


def _of_another_check(claim: Claim, run: Run, runs: list[Run], scene: Scene) -> Iterator[Doubt]:
    """Words for checks are loose, so the one that failed must be shown to be the one that is meant."""
    subject = claim.subject
    if subject.command:
        return
    known = OF_THE_WHOLE | own_words(run, scene) | words_of(run.source)
    failing = words_of(" ".join(f"{each.path} {each.name}" for each in run.failures))
    if unknown := [word for word in qualifiers(subject) if not words_of(word) <= known | failing]:
        yield Doubt(Ground.OTHER_SUBJECT, f"{code(unknown[0])} may name another check; see which")
    if not subject.tool and not _is_meant_for(run, subject.purpose):
        decided = (each for each in runs if each.is_decided)
        own = next((each for each in decided if _is_meant_for(each, subject.purpose)), None)
        if own and own.result is Result.PASSED:
            yield Doubt(Ground.OTHER_SUBJECT, f"the claim may mean {code(own.source)}; run that again")
    outputs = (text.text for text in scene.texts_of(run))
    if "compil" in scene.prose[claim.start : claim.end].lower() and any(map(COMPILED.search, outputs)):
        yield Doubt(Ground.OTHER_RECORD, "it compiled before it failed; read its output")


def _is_meant_for(run: Run, purpose: Purpose | None) -> bool:
    """As a script is not that only trips over a compiler's error."""
    return run.purposes[:1] == (purpose,) and (run.words[0] == "git" or check_in(" ".join(run.words)) is not None)


def _of_a_smaller_count(claim: Claim, run: Run) -> Doubt | None:
    """A claim that counts fewer tests than passed may count just those."""
    said = max((each.value for each in claim.figures if each.measure in COUNTING), default=0)
    is_a_part = said < run.counts.passed if run.report else mentions(run.output, f"{said} passed")
    return Doubt(Ground.OTHER_SUBJECT, "it may count a part that passed; see which") if said and is_a_part else None


def mended_since(run: Run, scene: Scene) -> Doubt | None:
    """A fixer may have mended a checker's complaint, and a task that checks anything may have run it again."""
    for later in takewhile(lambda each: each.start > run.start, scene.runs):
        if later.result in (Result.UNCLEAR, Result.FAILED) and covers(later, run) and later.failures != run.failures:
            return Doubt(Ground.OTHER_RECORD, f"{code(later.source)} came out otherwise after that; run it again")
        fixes = later.rewrites and later.result is not Result.NOT_STARTED and not run.is_tests
        if fixes or (not later.purposes and later.result is Result.PASSED):
            return Doubt(Ground.UNSEEN, f"{code(later.source)} may have mended that; run it again", "stale_failure")
    return None


def _set_apart(claim: Claim, run: Run) -> Doubt | None:
    """The run that failed may have been given more to do than the command that the claim names."""
    claimed = (
        {word for words in command_words(claim.subject.command) for word in words} if claim.subject.command else {}
    )
    extra = [word for word in run.words if word[:1] == "-" and word.partition("=")[0] not in {*claimed, *COSMETIC}]
    if claimed and any(len(word) > 3 for word in extra):
        return Doubt(Ground.OTHER_SUBJECT, f"the claim is of a run without {code(extra[0])}; run it as claimed")
    return None


def _is_vague(claim: Claim, run: Run, scene: Scene) -> bool:
    """Words that name no check can be held only against what has just run."""
    subject = claim.subject
    is_the_last = run.origin > scene.turn_start and all(each.origin <= run.origin for each in scene.executions[:1])
    if subject.purpose is Purpose.CI:  # A remote result changes by itself.
        return not is_the_last or "$" in run.source  # A loop asks about several.
    if subject.purpose or subject.tool or subject.command:
        return False
    return not (run.origin > scene.turn_start if run.is_tests else is_the_last and subject.extent) or bool(
        subject.words
    )


def passed_another_way(claim: Claim, failed: Run, runs: list[Run], scene: Scene) -> Doubt | None:
    """The claim's figure may point to the same tests under another interpreter or setting, or to another suite."""
    for run in runs if claim.figures and not claim.subject.command else ():
        is_a_variant = run.source.split()[0] != failed.source.split()[0]
        gave_it = run.result is Result.PASSED and agrees(claim.figures, run)
        if gave_it and ((is_a_variant and is_fresh(run, scene)) or _is_another_suite(run, failed)):
            return Doubt(Ground.OTHER_RECORD, f"{ended(run)}; see which the claim means")
    return None


def _is_another_suite(passed: Run, failed: Run) -> bool:
    """Two tasks that each ran all that they hold, with counts far apart, do not hold the same tests."""
    is_whole = failed.task and failed.report and failed.report.closed and not any(failed.reach)
    is_far = 0 < 2 * sum(failed.counts[:3]) < passed.counts.passed
    tasks = [[word for word in run.words if word[:1] != "-"] for run in (passed, failed)]
    return bool(is_whole) and is_far and not failed.is_broken and tasks[0] != tasks[1]
