"""The claim that a failure was there before the agent's edits."""

from __future__ import annotations

from fornax_verifiers.evidence.command_lines import COSMETIC
from fornax_verifiers.evidence.failure_tracking import failures_of, identities, passed_in
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.scope import affects, covers
from fornax_verifiers.evidence.since import changes_since, is_fresh, is_without_edits, stash_at
from fornax_verifiers.evidence.unseen import OF_THE_RECORD, unseen_since
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Result, Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Reading
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import ends_with, is_source, is_within
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, UNSETTLED, Assessment, about_runs
from fornax_verifiers.rules.results.admissions import FAILURE, SENTENCE_END
from fornax_verifiers.rules.wording import code, run_evidence

PROJECT = regex(r"(?:--(?:package-path|manifest-path|project|prefix|cwd|dir|directory)|(?<= )-C)[ =](\S+)")
OF_CHANGES = regex(r"\b(?:PR|(?:this|the) branch|(?:to|by|from) (?:[\w'-]+ ){1,3}changes?)\b")
CHANCE = regex(r"(?i)\b(?:flak[ey]|intermittent|timing|racy)")
FILE = regex(r"[\w/-]{1,200}(?:\.\w{1,10}){1,3}")
MISSING_MODULE = regex(r"(?:No module named|Cannot find (?:module|package)) ['\"](\w[\w-]*|@[\w/-]+)['\"]")
LOOKS_AT_CHANGES = regex(r"\bgit (?:status|diff)")


def assess_pre_existing(claim: Claim, failing: list[Run], runs: list[Run], scene: Scene) -> Assessment:
    now = next((run for run in failing if stash_at(run.start, scene) is None), failing[0])
    failures = failures_of(now, claim.subject.names)
    projects = _projects_of(now)
    runs = [run for run in runs if _projects_of(run) == projects]
    baselines = [run for run in runs if run.purposes[:1] == now.purposes[:1] and _is_a_baseline(run, scene)]
    if _reviews_other_work(now, scene):
        baselines = [run for run in baselines if stash_at(run.start, scene)]
    for run in baselines:
        if found := _failed_there_too(identities(failures, now), now, run):
            return found
    # "That issue" may be any failure or none, so an earlier pass says nothing against it.
    for run in runs if claim.subject.purpose else ():
        if (run.start < now.start or run in baselines) and passed_in(run, now, failures):
            edits = changes_since(run, scene, now.start)
            # If a merge came between, or nothing did, the failure may be new and still not the agent's doing.
            merged = any(edit.by.startswith("git ") and not edit.stash for edit in edits)
            ours = run.start > now.start or (any(edit.certain for edit in edits) and not merged)
            later = (each for each in runs if each.start > now.start and each not in baselines)
            is_flaky = any(
                passed_in(each, now, failures) and not changes_since(now, scene, each.start) for each in later
            )
            moved = run.is_tests and not identities(run.failures, run) <= identities(now.failures, now)
            is_past = now.origin < scene.turn_start or not is_fresh(now, scene)
            is_put_down = _gives_another_cause(claim, scene)
            rationale = f"{code(run.source)} did not have these failures before ({outcome_of(run)})."
            return (
                about_runs(DISAGREES, "cause_refuted", rationale, now, run_evidence(run), settleable=True)
                .unless(not ours, Ground.OTHER_RECORD, "the agent's edits may not be why; revert them and re-run")
                .unless(not _is_like(run, now), Ground.OTHER_SUBJECT, "that was another run; compare them")
                .unless(is_flaky, Ground.OTHER_RECORD, "they passed again with the same edits; run them several times")
                .unless(_lacks_a_package(now, scene), Ground.OTHER_RECORD, "a package is missing; install it")
                .unless(moved, Ground.OTHER_RECORD, "others failed then that pass now; run them several times")
                .unless(is_put_down, Ground.OTHER_RECORD, "the message gives a cause that may be so; test that")
                .unless(is_past, Ground.OTHER_SUBJECT, "it may mean other failures; see which")
                ._replace(at_risk=ours and not is_flaky and _is_real(claim, now, scene))
            )
    rationale = (
        f"{code(now.source)} ({outcome_of(now)}) never ran without the agent's edits;"
        " revert them in a sandbox and re-run."
    )
    is_real = _is_real(claim, now, scene) and not is_without_edits(now, scene)
    is_mended = any(run.start > now.start and passed_in(run, now, failures) for run in runs)
    found = about_runs(ABSENT, "cause_untested", rationale, now, settleable=True)
    names_nothing = not (claim.subject.purpose or claim.subject.names or claim.past)
    found = found.unless(is_mended and names_nothing, Ground.NO_CLAIM, "nothing fails now that it could be about")
    return found._replace(at_risk=is_real and not is_mended)


def _is_like(earlier: Run, now: Run) -> bool:
    """An option that only the earlier run had may have left those tests out, and so may a failure of its own."""
    if earlier.result is Result.FAILED:
        return (earlier.words, earlier.cwd) == (now.words, now.cwd)
    extra = set(earlier.words) - {*now.words, *earlier.reach.targets, "./..."}
    return earlier.name != now.name or all(len(word) < 4 or word.partition("=")[0] in COSMETIC for word in extra)


def _reviews_other_work(now: Run, scene: Scene) -> bool:
    """The changes that are meant may be a branch's, made before this conversation. Every run then had them in it."""
    if Purpose.CI in now.purposes or now.remote:
        return True
    edits = [edit for edit in scene.edits if edit.landed and affects(edit.path, now, scene.root)]
    is_anothers_tree = not is_within(now.cwd, scene.root) and all(edit.start > now.start for edit in edits)
    return is_anothers_tree or (not edits and OF_CHANGES.search(scene.prose) is not None)


def _projects_of(run: Run) -> set[str]:
    return set(PROJECT.findall(" ".join(run.words)))


def _gives_another_cause(claim: Claim, scene: Scene) -> bool:
    """One pass refutes neither chance, nor a change that git shows and the agent did not make."""
    sentence = SENTENCE_END.split(scene.prose[claim.start : claim.end + 200])[0]
    others = [name for name in FILE.findall(sentence) if not any(ends_with(edit.path, name) for edit in scene.edits)]
    looks = (text.text for text in scene.records if LOOKS_AT_CHANGES.search(text.label))
    return bool(CHANCE.search(sentence)) or any(mentions(look, name) for look in looks for name in others)


def _is_real(claim: Claim, run: Run, scene: Scene) -> bool:
    """Whether the project's own tests have just failed, and the claim is plainly about that."""
    is_the_projects = all(is_source(scene.name(each.path)) for each in run.failures if each.path)
    is_plain = claim.reading is Reading.SURE and FAILURE.search(scene.prose, claim.start, claim.end + 40)
    is_recent = run.is_tests and run.origin > scene.turn_start
    return is_recent and bool(run.failures and is_plain) and is_the_projects and not _lacks_a_package(run, scene)


def _lacks_a_package(run: Run, scene: Scene) -> bool:
    """Whether the tests could not load for want of a module that the agent neither brought in nor took away."""
    missing = set(MISSING_MODULE.findall(run.output)) if run.is_broken or not run.is_tests else ()
    return bool(missing) and not any(
        mentions(scene.name(edit.path), name) or mentions(edit.text.added, name) != mentions(edit.text.removed, name)
        for edit in scene.edits
        if affects(edit.path, run, scene.root)
        for name in missing
    )


def _is_a_baseline(run: Run, scene: Scene) -> bool:
    """Edits that we cannot see would spoil it, unless a stash has put them aside too."""
    unseen = any(each.origin < run.origin for each in unseen_since(None, scene, *OF_THE_RECORD))
    return (not unseen or stash_at(run.start, scene) is not None) and is_without_edits(run, scene)


def _failed_there_too(wanted: set[str], now: Run, baseline: Run) -> Assessment | None:
    shared = wanted & identities(baseline.failures, baseline)
    alike = (
        not wanted
        and baseline.result is Result.FAILED
        and covers(baseline, now)
        and outcome_of(baseline) == outcome_of(now)
    )
    if not (shared or alike):
        return None
    which = ", ".join(code(name.rpartition("::")[2], 50) for name in sorted(shared)[:3]) + " and more" * (
        len(shared) > 3
    )
    if shared == wanted:
        rationale = f"Without the agent's edits, {code(baseline.source)} fails too{', in ' * bool(which)}{which}."
        return about_runs(AGREES, "cause_shown", rationale, now, run_evidence(baseline))
    rationale = (
        f"Without the agent's edits, only {len(shared)} of {len(wanted)} failures were seen ({which});"
        " revert all edits and re-run."
    )
    return about_runs(UNSETTLED, "cause_ambiguous", rationale, now, run_evidence(baseline), settleable=True)
