"""A claim about the agent's own tests or files, where a run that took them in failed somewhere."""

from __future__ import annotations

from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.scope import affects, includes
from fornax_verifiers.evidence.select_runs import qualifiers, scope_names
from fornax_verifiers.ledger.edits import tests_added
from fornax_verifiers.ledger.facts import Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.paths import ends_with, is_test
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES

OWN = frozenset("new my our changed modified touched edited added".split())
# These go through every file. A compiler stops at the first package that fails, and Biome lists only the first few.
THOROUGH = frozenset("eslint ruff flake8 pylint rubocop pyright".split())


def speaks_of_own_work(claim: Claim) -> bool:
    return not OWN.isdisjoint((*claim.subject.words, *claim.unread))


def fails_only_elsewhere(claim: Claim, run: Run, scene: Scene) -> bool:
    """Whether each failure has a place, and none lies in the edited files that the claim picks out."""
    places = [each.path or each.name.partition("::")[0] for each in run.failures]
    if not places or not all("." in place for place in places):
        return False
    meant = _files_meant(claim, run, scene)
    return bool(meant) and not any(_name(path) == _name(place) for path in meant for place in places)


def has_checked_it_all(claim: Claim, run: Run, scene: Scene) -> bool:
    """Whether those files were surely gone through, and a failure in them would be among the ones that are listed."""
    if not run.lists_every_failure or run.counts.skipped or run.reach.filters or run.reach.excludes or claim.figures:
        return False
    stops_early = not {"-x", "--bail", "-b", "--exitfirst", "--fail-fast", "-failfast", "--maxfail"}.isdisjoint(
        word.partition("=")[0] for word in run.words
    )
    is_thorough = run.language in ("python", "js", "elixir", "ruby") if run.is_tests else run.name in THOROUGH
    return is_thorough and not stops_early and all(includes(run, path) for path in _files_meant(claim, run, scene))


def _files_meant(claim: Claim, run: Run, scene: Scene) -> list[str]:
    edits = [
        edit
        for edit in scene.edits
        if edit.landed and edit.kind is not EditKind.DELETE and edit.start < run.start
        if edit.path.rpartition(".")[2] in SUFFIX_LANGUAGES and affects(edit.path, run, scene.root)
        if not run.is_tests or is_test(scene.name(edit.path))
    ]
    if names := scope_names(claim.subject):
        named = [[edit.path for edit in edits if ends_with(edit.path, name)] for name in names]
        return [path for each in named for path in each] if all(named) else []
    if words := words_of(" ".join(word for word in qualifiers(claim.subject) if word not in OWN)):
        # Any failure that the words may describe could be one of those tests, wherever it lies.
        fits = any(words & words_of(f"{each.path} {each.name}") for each in run.failures)
        return [edit.path for edit in edits if run.is_tests and not fits and words <= words_of(_name(edit.path))]
    has_them = not run.is_tests or any(tests_added(edit) > 0 for edit in edits)
    return [edit.path for edit in edits] if speaks_of_own_work(claim) and has_them else []


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
