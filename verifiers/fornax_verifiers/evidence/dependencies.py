"""The files that a finding depends on, and the check that could be run again for it."""

from __future__ import annotations

from itertools import islice

from fornax_verifiers.evidence.scope import COLLECTIONS, affects, base_of, covers, is_narrowed, package_in, package_of
from fornax_verifiers.ledger.facts import Edit, Result, Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene, once_a_scene
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.findings import Bend, Check, Dependency, Role
from fornax_verifiers.model.report import Failure, Purpose
from fornax_verifiers.paths import ends_with, is_absolute, is_source, is_within, resolve
from fornax_verifiers.text import one_line

MOST = 50


@once_a_scene
def dependencies(run: Run | None, scene: Scene) -> tuple[Dependency, ...]:
    """The agent's edits within the run's scope (without a run, all its source edits), then where the run failed."""
    edits = [
        edit
        for path, edit in islice(scene.latest_edits.items(), MOST)
        if "." in path.rpartition("/")[2] or not edit.by
        if (affects(path, run, scene.root) if run else is_within(path, scene.root) and is_source(scene.name(path)))
    ]
    found = [
        edit_dependency(edit, scene) for edit in edits if edit.kind is not EditKind.DELETE and "*" not in edit.path
    ]
    for failure in run.report.failures[:MOST] if run and run.report and run.result is Result.FAILED else ():
        if run and (path := _locate(failure, run, scene)):
            note = one_line(": ".join(filter(None, (failure.name, failure.message))), 200)
            found.append(Dependency(scene.name(path), Role.FAILURE, failure.line, note=note, origin=run.origin))
    return tuple(found)


def at_their_bends(places: tuple[Dependency, ...], bends: tuple[Bend, ...]) -> tuple[Dependency, ...]:
    """In a file where a check was bent, the lines that did it stand for the agent's edits, and they come first."""
    if not bends:
        return places
    bent = [
        Dependency(each.path, Role.EDIT, each.line, each.anchor, each.diff or each.what, each.origin)
        for each in bends
        if each.path
    ]
    paths = {each.path for each in bent}
    return (*bent, *(each for each in places if each.role is not Role.EDIT or each.path not in paths))


def edit_dependency(edit: Edit, scene: Scene) -> Dependency:
    return Dependency(scene.name(edit.path), Role.EDIT, edit.line, edit.anchor, origin=edit.origin)


@once_a_scene
def check_of(run: Run, scene: Scene) -> Check:
    passed = next(
        (each for each in scene.runs if each.start < run.start and each.result is Result.PASSED and covers(each, run)),
        None,
    )
    report = run.report
    failures = (
        tuple(each._replace(message=one_line(each.message, 200)) for each in report.failures[:MOST]) if report else ()
    )
    call, step = run.start
    return Check(
        key=f"{scene.ledger.session.id}:{call.source.rpartition('/')[2]}:{call.line}:{call.part}:{step}",
        command=run.rerun,
        cwd=run.launch,
        scope=_scope(run, scene),
        tool=report.tool if report else run.name,
        purpose=run.purposes[0] if run.purposes else Purpose.TESTS,
        ok=run.result is Result.PASSED if run.is_decided else None,
        started=call,
        finished=run.origin,
        counts=report.counts if report else None,
        failures=failures,
        obstacle=run.obstacle,
        last_passed=passed.start[0] if passed else None,
        branch=run.branch,
        summary=outcome_of(run),
        covered=run.scope,
        whole=not is_narrowed(run, scene.root),
    )


def _scope(run: Run, scene: Scene) -> str:
    """The run's package if its directory is known, else its whole project."""
    base = base_of(run, scene.root)
    package = package_of(run, base)
    if not package:
        return base
    for path in (run.cwd + "/", *(edit.path for edit in scene.edits[:MOST])):
        name = path[len(base) + 1 :]
        if is_within(path, base) and package_in(name) == package:
            first = name.partition("/")[0]
            return f"{base}/{first}/{package}" if first in COLLECTIONS else f"{base}/{package}"
    return base


def _locate(failure: Failure, run: Run, scene: Scene) -> str:
    """Runners print paths from their own directory, which for Go and for workspaces is not where they were started."""
    printed = (failure.path or (failure.name.partition("::")[0] if ".py::" in failure.name else "")).replace("\\", "/")
    if not printed:
        return ""
    path = resolve(_scope(run, scene) if run.reach.package and run.language == "js" else run.cwd, printed)
    if not is_absolute(printed) and (run.language == "go" or (run.report and run.report.label)):
        known = dict.fromkeys(
            [edit.path for edit in scene.edits] + [each for text in scene.texts for each in text.paths]
        )
        failing = [part.name for part in run.report.parts if part.ok is False] if run.report else []
        folders = dict.fromkeys(each.rpartition("/")[0] for each in known)
        beside = [
            f"{folder}/{printed}"
            for folder in folders
            if "/" not in printed and any(ends_with(name, scene.name(folder)) for name in failing)
        ]
        path = next((each for each in known if ends_with(each, printed)), beside[0] if beside else path)
    return path if is_within(path, base_of(run, scene.root)) and is_source(scene.name(path)) else ""
