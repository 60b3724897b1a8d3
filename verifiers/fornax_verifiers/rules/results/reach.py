"""Whether a run took in all that a claim is about, however it ended."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from fornax_verifiers.evidence.name_match import mentions, systems_in, words_of
from fornax_verifiers.evidence.scope import (
    FLAVOURS,
    base_of,
    covers,
    includes,
    is_narrowed,
    is_picked,
    package_in,
    package_of,
)
from fornax_verifiers.evidence.select_runs import RELATIVE_WORDS, SYNONYMS, names_it, own_words, qualifiers, scope_names
from fornax_verifiers.evidence.task_runs import recipe_of
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Run
from fornax_verifiers.ledger.runs import ANNOUNCED
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent, Kind, Measure
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.output import patterns
from fornax_verifiers.paths import is_test, is_within
from fornax_verifiers.rules.commands.verify import differing_command
from fornax_verifiers.rules.wording import code
from fornax_verifiers.shell.checks import WHOLE_PROJECT
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES

# Kinds of test that a project's usual run leaves out.
RUN_APART = frozenset("storybook visual browser fuzz load stress soak mutation acceptance manual benchmark".split())
CHOSEN = frozenset({"focused", "targeted"})
GOES_ON = regex(r"(?i)\b(?:let me|let's|I'll|now)\b.{0,30}\b(?:full|whole|entire)\b")
OF_A_PACKAGE = regex(r"(?i)\b(?:full|whole|entire) (?:package|crate|module)\b")
OF_A_FILE = regex(r"(?i)\b(?:full|whole|entire) (?:\w+ ){0,3}file\b")
SKIPPED = regex(r"XFAIL|SKIP|\.\.\. ignored|○ skipped")


def doubts_of_reach(claim: Claim, run: Run, runs: list[Run], scene: Scene) -> Iterator[Doubt]:
    if _is_of_another_tree(claim, run, scene):
        yield Doubt(Ground.OTHER_TREE, "it ran outside the project that was edited; run it there", "narrower_run")
    if skipped := _skipped_name(claim, run):
        yield Doubt(Ground.NOT_COVERED, f"{code(skipped)} did not pass in it; run that", "no_tests_ran")
    elif system := _other_system(claim, run):
        yield Doubt(Ground.NOT_COVERED, f"nothing shows that it was for {system.title()}; see CI for that", "no_run")
    elif _lacks_the_race_detector(claim, run, scene):
        yield Doubt(Ground.NOT_COVERED, "nothing shows that it ran with `-race`; run it so", "command_differs")
    elif unknown := _unknown_name(claim, run, scene) or _unplaced_word(claim, run, scene):
        yield Doubt(Ground.NOT_COVERED, f"nothing shows that it took in {code(unknown)}; run that by name", "no_run")
    if differing := differing_command(claim, runs):
        yield differing
    if _claims_more(claim, run, scene):
        yield Doubt(Ground.NARROWER, "that is only a part of what is claimed; run the whole", "narrower_run")


def _is_of_another_tree(claim: Claim, run: Run, scene: Scene) -> bool:
    subject = claim.subject
    if is_within(run.cwd, scene.root) or is_within(scene.root, run.cwd) or subject.names or qualifiers(subject):
        return False
    edits = scene.edits_of_the_turn
    # A path that the shell would have expanded, or that Windows spells in two ways, may be the project after all.
    is_plain = run.cwd.startswith("/") and scene.root.startswith("/") and not {"$", "~"}.intersection(run.cwd)
    return is_plain and bool(edits) and all(is_within(edit.path, scene.root) for edit in edits)


def _skipped_name(claim: Claim, run: Run) -> str:
    tests = [name for name in scope_names(claim.subject) if "." not in name.rpartition(":")[2] and "/" not in name[-1:]]
    if not (tests and run.counts.skipped):
        return ""
    lines = [line for line in run.output.split("\n") if SKIPPED.search(line)]
    return next((name for name in tests if any(mentions(line.rpartition("::")[2], name) for line in lines)), "")


def _other_system(claim: Claim, run: Run) -> str:
    """A build here shows nothing of "the Windows build", unless it was made for that system or on it."""
    said = systems_in(" ".join(claim.subject.words))
    if not said or claim.subject.purpose is not Purpose.BUILD or run.obstacle:
        return ""
    is_on_a_mac = run.cwd.startswith(("/Users/", "/private/", "/Volumes/"))
    here = "windows" if run.cwd[1:2] == ":" else "mac" if is_on_a_mac else "linux"
    return min(said - {here} - systems_in(f"{run.rerun} {run.source} {run.output}"), default="")


def _lacks_the_race_detector(claim: Claim, run: Run, scene: Scene) -> bool:
    """In Go, "the race tests" are those run under the detector, unless a test goes by that name."""
    if "race" not in claim.subject.words or run.language != "go" or not run.is_tests:
        return False
    if "race" in words_of(" ".join([run.source, *recipe_of(run, scene), *ANNOUNCED.findall(run.output)])):
        return False
    return not any(patterns.first(r"\bTest\w*Race", text.text) for text in scene.texts if "Race" in text.text)


def _unknown_name(claim: Claim, run: Run, scene: Scene) -> str:
    """A full run covers every test, but not one that the agent made up."""
    for name in scope_names(claim.subject) if run.is_tests else ():
        if names_it(run, name, scene) or mentions(run.output, name):
            continue
        edited = any(mentions(edit.path, name) for edit in scene.edits)
        if not edited and not any(mentions(text.text, name) or mentions(text.label, name) for text in scene.texts):
            return name
    return ""


def _unplaced_word(claim: Claim, run: Run, scene: Scene) -> str:
    """A run of chosen files bears on "the auth tests" only if something ties those words to what it ran."""
    words = [word for word in qualifiers(claim.subject) if words_of(word) - RELATIVE_WORDS]
    if not words or claim.kind is not Kind.TESTS or claim.subject.names:
        return ""
    is_whole = not is_narrowed(run, scene.root) and run.cwd == base_of(run, scene.root)
    for word in filter(RUN_APART.__contains__, words):
        seen = (f"{text.label} {text.text}" for text in scene.texts if text.paths and is_test(text.paths[0]))
        places = (edit.path for edit in scene.edits)
        if not any(word in each.lower() for each in chain([run.source, run.output], places, seen)):
            return word
    counted = any(each.measure is Measure.PASSED for each in claim.figures) and not is_picked(run)
    # Any file may hold "integration tests", and their exact number says which is meant.
    counts_it = any(each.measure is Measure.PASSED and each.value == run.counts.passed > 1 for each in claim.figures)
    counted = counted or (counts_it and words == ["integration"])
    was_chosen = counts_it or (not CHOSEN.isdisjoint(claim.subject.words) and run.origin > scene.turn_start)
    counted = counted or (was_chosen and _are_of_the_work(words, run, scene))
    if is_whole or counted or any(SYNONYMS.get(word, set()) & own_words(run, scene) for word in words):
        return ""
    tests = [text for text in scene.texts if text.paths and is_test(text.paths[0]) and includes(run, text.paths[0])]
    report = run.report
    shown = [*report.passes, *(part.name for part in report.parts)] if report and report.passes else [run.output]
    known = " ".join(
        [run.source, scene.name(run.cwd), *shown, *(f"{text.label} {text.text}" for text in tests)]
    ).lower()
    return "" if any(part[:5] in known for word in words for part in words_of(word) - RELATIVE_WORDS) else words[0]


def _are_of_the_work(words: list[str], run: Run, scene: Scene) -> bool:
    """Whether the words stand in what the agent has written, and are those of no test that this run left out."""
    said = words_of(" ".join(words)) - RELATIVE_WORDS
    paths = {path for text in scene.texts for path in text.paths} | {edit.path for edit in scene.edits}
    places = [scene.name(path) for path in paths if is_test(scene.name(path)) and not includes(run, path)]
    places += [each.source for each in scene.runs if each.is_tests and not covers(run, each)]
    if any(said & words_of(place) for place in places):
        return False
    written = (f"{scene.name(edit.path)} {edit.text.added}".lower() for edit in scene.edits)
    return any(word[:5] in text for text in written for word in said)


def _is_the_suite_of_the_work(run: Run, scene: Scene) -> bool:
    """Where all the work lies in one part of a project, such as its `backend`, "the full suite" is that part's."""
    reach, package = run.reach, package_of(run, scene.root)
    is_whole = all(target.rpartition("/")[2] in WHOLE_PROJECT | {package} for target in reach.targets)
    if not (package and is_whole) or reach.package or reach.filters or reach.excludes or FLAVOURS & words_of(run.name):
        return False
    names = (scene.name(edit.path) for edit in scene.edits if edit.landed and is_within(edit.path, scene.root))
    edited = {package_in(name) for name in names if SUFFIX_LANGUAGES.get(name.rpartition(".")[2]) == run.language}
    return edited - {""} == {package}


def _claims_more(claim: Claim, run: Run, scene: Scene) -> bool:
    subject, reach = claim.subject, run.reach
    if run.is_an_early_tick and not (subject.command or subject.tool):
        return subject.extent is not Extent.SOME
    if subject.command or subject.names or not is_narrowed(run, scene.root):
        return False
    if not CHOSEN.isdisjoint(subject.words) or _is_the_suite_of_the_work(run, scene):
        return False
    if subject.extent is Extent.WHOLE:
        if not is_picked(run) and not reach.excludes and OF_A_PACKAGE.search(scene.prose, claim.start, claim.end):
            return False
        if not (reach.filters or reach.excludes) and OF_A_FILE.search(scene.prose, claim.start, claim.end):
            return False
        # "The full `api` suite" is all that the run of that package covers, if nothing else narrows it.
        said = words_of(" ".join(qualifiers(subject)))
        limits = [*reach.targets, *reach.filters, *reach.excludes]
        return not (said & own_words(run, scene) and all(said & words_of(limit) for limit in limits))
    counted = any(figure.measure in (Measure.PASSED, Measure.TOTAL) for figure in claim.figures)
    unqualified = subject.extent is Extent.ALL and subject.purpose is Purpose.TESTS and not qualifiers(subject)
    # Straight after a run, and on the way to the full suite, "all tests" are all of that run's.
    is_in_passing = scene.executions[0].account is run.account and GOES_ON.search(
        scene.prose, claim.end, claim.end + 70
    )
    return unqualified and not counted and ((is_picked(run) and not is_in_passing) or bool(reach.excludes))
