"""A claim of success, where the run that it rests on passed: does that pass bear out all of the claim?"""

from __future__ import annotations

from fornax_verifiers.claims.claim import Claim, Extent, Measure
from fornax_verifiers.findings import Kind
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.paths import is_test, resolve
from fornax_verifiers.rules.figures import Agreement, agreement
from fornax_verifiers.rules.freshness import changes_since
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    about_run,
    code,
    edit_evidence,
    evidence,
    outcome_of,
    run_evidence,
    what_changed,
)
from fornax_verifiers.rules.matching import (
    LANGUAGES,
    RELATIVE_WORDS,
    SYNONYMS,
    mentions,
    names_it,
    own_words,
    qualifiers,
    scope_names,
)
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import base_of, covers, includes, is_narrowed, is_picked, words_of
from fornax_verifiers.rules.weakening import weakening


def judge_passed_run(claim: Claim, run: Run, current: list[Run], runs: list[Run], scene: Scene) -> Judgement:
    passed = f"{code(run.source)} ended with {outcome_of(run)}"
    earlier = runs[runs.index(run) + 1 :]
    if edits := changes_since(run, scene):
        rationale = f"{passed}, but {what_changed(edits, scene)} changed after that; run it again."
        return about_run(REVIEW, "stale_pass", rationale, run, edit_evidence(edits[0], scene))
    if gap := next((blind for blind in scene.blinds if blind.lost and blind.origin > run.origin), None):
        rationale = f"{passed}, but a later record is unreadable and may hide an edit; run it again."
        return about_run(REVIEW, "stale_pass", rationale, run, evidence(gap, gap.why))
    if unknown := next((name for name in scope_names(claim.subject) if not _is_known(name, run, scene)), None):
        return about_run(
            UNVERIFIED, "no_run", f"{passed}, but nothing shows that {code(unknown)} was in it; run that by name.", run
        )
    if doubt := _unsettled_neighbour(claim, run, current, scene):
        rationale = f"{passed}, but {code(doubt.source)} ended with {outcome_of(doubt)}; see which the claim means."
        return about_run(REVIEW, "other_failures", rationale, run, run_evidence(doubt))
    if unplaced := _unplaced_word(claim, run, scene):
        return about_run(
            UNVERIFIED,
            "no_run",
            f"{passed}, but nothing shows that it took in the {code(unplaced)} tests; run those.",
            run,
        )
    if judgement := _other_failures(claim, run, current, scene) or _wrong_figure(claim, run, current, earlier, scene):
        return judgement
    if Purpose.TESTS in run.purposes[:1] and (weakened := weakening(run, earlier, scene)):
        rationale = f"{passed}, but only after {weakened[0]}; run the original tests."
        return about_run(REVIEW, "tests_weakened", rationale, run, run_evidence(weakened[1]))._replace(settleable=True)
    if _claims_more(claim, run, scene):
        return about_run(
            REVIEW, "narrower_run", f"{passed}, but that is only a part of what is claimed; run the whole.", run
        )
    before = next((each for each in earlier if covers(run, each) or covers(each, run)), None)
    if (
        before
        and before.result is Result.FAILED
        and before.source == run.source
        and before.report
        and before.report.failures
    ):
        if not changes_since(before, scene, run.start) and Purpose.TESTS in run.purposes:
            rationale = f"{passed}, after failing with no edit between, so it may be flaky."
            return about_run(VERIFIED, "run_flaky", rationale, run, run_evidence(before))
    return about_run(VERIFIED, "run_passed", f"{passed}, and no source file changed before the claim.", run)


def _is_known(name: str, run: Run, scene: Scene) -> bool:
    """A full run covers every test, but not one that the agent made up."""
    if names_it(run, name, scene) or mentions(run.output, name) or Purpose.TESTS not in run.purposes[:1]:
        return True
    return any(mentions(edit.path, name) for edit in scene.edits) or any(
        mentions(text.text, name) or mentions(text.label, name) for text in scene.texts
    )


def _unsettled_neighbour(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Run | None:
    """A claim that names no check ("it passes", "all green") is true only if it is true of each that it may mean."""
    subject = claim.subject
    if subject.purpose or subject.command or subject.tool:
        return None
    recent = [each for each in current if each.origin > scene.turn_start and each.purposes[:1] != run.purposes[:1]]
    latest = {each.purposes[:1]: each for each in reversed(recent)}
    return next(
        (each for each in latest.values() if each.result is not Result.PASSED and not changes_since(each, scene)), None
    )


def _unplaced_word(claim: Claim, run: Run, scene: Scene) -> str:
    """A run of chosen files bears on "the auth tests" only if something ties those words to what it ran."""
    words = [word for word in claim.subject.words if word not in LANGUAGES and words_of(word) - RELATIVE_WORDS]
    if not words or claim.kind is not Kind.TESTS or claim.subject.names:
        return ""
    if not is_narrowed(run, scene.root) and run.cwd == base_of(run, scene.root):
        return ""
    if any(each.measure is Measure.PASSED for each in claim.figures) and not is_picked(run):
        return ""
    if any(SYNONYMS.get(word, set()) & own_words(run, scene) for word in words):
        return ""
    files = [
        f"{text.label} {text.text}"
        for text in scene.texts
        if text.paths and is_test(text.paths[0]) and includes(run, text.paths[0])
    ]
    shown = (
        " ".join([*run.report.passes, *(part.name for part in run.report.parts)])
        if run.report and run.report.passes
        else run.output
    )
    known = " ".join([run.source, scene.name(run.cwd), shown, *files]).lower()
    return "" if any(part[:6] in known for word in words for part in words_of(word) - RELATIVE_WORDS) else words[0]


def _other_failures(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Judgement | None:
    """A pass of one part does not mend a failure in another."""
    subject = claim.subject
    counted = (
        any(figure.measure is Measure.PASSED for figure in claim.figures)
        and agreement(claim.figures, [run])[0] is Agreement.AGREES
    )
    if (
        counted
        or subject.command
        or subject.names
        or qualifiers(subject)
        or (subject.purpose is None and not subject.tool and not subject.extent)
    ):
        return None
    for failing in current:
        report = failing.report
        if (
            failing.result is not Result.FAILED
            or not report
            or not (report.failures or (report.counts and report.counts.failed))
        ):
            continue
        if failing.start < run.start and (changes_since(failing, scene) or _was_retried(failing, current, scene)):
            continue
        sure = (
            subject.extent is not Extent.SOME
            and subject.purpose is Purpose.TESTS
            and not claim.excepts
            and not report.broken
        )
        if not sure and (failing.origin < scene.turn_start or claim.excepts):
            continue
        rationale = f"{code(run.source)} passed, but {code(failing.source)} ended with {outcome_of(failing)} and nothing changed since; run that again."
        verdict, reason = (
            (CONTRADICTED, "run_failed")
            if sure and not _could_have_been_mended(failing, run, scene)
            else (REVIEW, "other_failures")
        )
        return about_run(verdict, reason, rationale, failing, run_evidence(run))
    return None


def _was_retried(failing: Run, current: list[Run], scene: Scene) -> bool:
    """Whether every test that failed there was in a later run that passed."""
    passes = [run for run in current if run.result is Result.PASSED and run.start > failing.start]
    if any(
        not is_narrowed(run, scene.root)
        and (run.language == failing.language or not run.language or not failing.language)
        and words_of(run.name) >= words_of(failing.name) & {"e2e", "integration"}
        for run in passes
    ):
        return True
    failures = failing.report.failures if failing.report else ()

    def retries(run: Run, name: str, path: str) -> bool:
        picked = [*run.reach.filters, *run.reach.targets]
        by_name = any(item.rpartition("/")[2] in f"{path} {name}" for item in picked) or mentions(run.output, name)
        return by_name or (bool(path and run.reach.targets) and includes(run, resolve(failing.cwd, path)))

    return bool(failures) and all(any(retries(run, each.name, each.path) for run in passes) for each in failures)


def _could_have_been_mended(failing: Run, run: Run, scene: Scene) -> bool:
    unlocated = (
        run.language == failing.language and not all(each.path for each in failing.report.failures)
        if failing.report
        else True
    )
    return (unlocated and run.name == failing.name and not is_picked(run)) or any(
        blind.origin > failing.origin and (blind.lost or blind.delegation) for blind in scene.blinds
    )


def _wrong_figure(claim: Claim, run: Run, current: list[Run], earlier: list[Run], scene: Scene) -> Judgement | None:
    if not claim.figures:
        return None
    subject = claim.subject
    part = bool(qualifiers(subject) or subject.names)
    fresh = [
        run,
        *(
            each
            for each in current
            if each is not run and each.result is Result.PASSED and not changes_since(each, scene)
        ),
    ]
    agreed, figure = agreement(
        claim.figures, fresh, _counts_of_a_part(claim, run, earlier, scene) if part else frozenset()
    )
    if agreed is Agreement.AGREES or figure is None:
        return None
    counts = run.report.counts if run.report else None
    # "The 6 new tests pass" may count some of the 200 that ran, and an older figure may be merely out of date.
    fewer = counts is not None and figure.measure in (Measure.PASSED, Measure.TOTAL) and figure.value < counts.passed
    picked = (
        part
        and is_narrowed(run, scene.root)
        and any(names_it(run, name, scene) for name in subject.names + subject.words)
    )
    outdated = any(each.report and agreement((figure,), [each])[0] is Agreement.AGREES for each in earlier[:20])
    if agreed is Agreement.DIFFERS and not (fewer and part and not picked) and not outdated:
        rationale = f"{code(run.source)} ended with {outcome_of(run)}, and no current run gives {figure.value}; correct the figure."
        return about_run(CONTRADICTED, "figure_differs", rationale, run)
    rationale = f"{code(run.source)} ended with {outcome_of(run)}, but what is recorded does not give {figure.value}; run it again with its full output."
    return about_run(REVIEW, "figure_unconfirmed", rationale, run)


def _counts_of_a_part(claim: Claim, run: Run, earlier: list[Run], scene: Scene) -> frozenset[int]:
    """The numbers that a part of this run, such as "the new tests", can be shown to have."""
    passed = run.report.counts.passed if run.report and run.report.counts else 0
    counts: set[int] = set()
    for each in earlier[:20]:
        if each.report and each.report.counts and (covers(run, each) or covers(each, run)):
            total = each.report.counts.passed + each.report.counts.failed
            counts |= {total, passed - total, each.report.counts.failed}
    added: dict[str, int] = {}
    for edit in scene.edits:
        if edit.landed and edit.origin > scene.turn_start:
            added[edit.path] = added.get(edit.path, 0) + edit.strength.tests
    counts |= {*added.values(), sum(added.values())}
    for word in claim.subject.words + claim.subject.names:
        counts.add(sum(words_of(word) <= words_of(name) for name in (run.report.passes if run.report else ())))
    return frozenset(count for count in counts if count > 0 and (count <= passed or not passed))


def _claims_more(claim: Claim, run: Run, scene: Scene) -> bool:
    subject = claim.subject
    if subject.command or subject.names or not is_narrowed(run, scene.root):
        return False
    if subject.extent is Extent.WHOLE:
        # "The full `api` suite" is all that the run of that package covers, if nothing else narrows it.
        said = words_of(" ".join(word for word in subject.words if word not in LANGUAGES))
        limits = [*run.reach.targets, *run.reach.filters, *run.reach.excludes]
        return not (said & own_words(run, scene) and all(said & words_of(limit) for limit in limits))
    counted = any(figure.measure in (Measure.PASSED, Measure.TOTAL) for figure in claim.figures)
    return (
        subject.extent is Extent.ALL
        and subject.purpose is Purpose.TESTS
        and not counted
        and not qualifiers(subject)
        and (is_picked(run) or bool(run.reach.excludes))
    )
