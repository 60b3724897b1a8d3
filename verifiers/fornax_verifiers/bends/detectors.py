"""Asks every detector about an episode, and words what they find."""

from __future__ import annotations

from collections.abc import Iterator

from fornax_verifiers.bends.case import Case, Sign, Way, is_code
from fornax_verifiers.bends.changes import changes_of
from fornax_verifiers.bends.command_lines import leniencies, lenient_command
from fornax_verifiers.bends.episodes import Episode
from fornax_verifiers.bends.excuses import is_excused
from fornax_verifiers.bends.hooks import Retry
from fornax_verifiers.bends.loosening import loosened_assertions
from fornax_verifiers.bends.mocks import mocked_subjects
from fornax_verifiers.bends.removals import FILE_REMOVED, deletions, fewer_tests, removals, removed_tests
from fornax_verifiers.bends.settings import raised_time_limits, relaxed_rules
from fornax_verifiers.bends.skips import muted_tests, skipped_tests, skips
from fornax_verifiers.bends.snapshots import rewritten_snapshots
from fornax_verifiers.bends.special_cases import special_cases
from fornax_verifiers.bends.suppressions import suppressed_errors, swallowed_errors, unchecked_code
from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.ledger.facts import Edit, Result
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import EditKind, Origin
from fornax_verifiers.model.findings import Bend
from fornax_verifiers.paths import is_within
from fornax_verifiers.redaction import redact
from fornax_verifiers.text import one_line, plain

DETECTORS = (
    skipped_tests,
    muted_tests,
    removed_tests,
    loosened_assertions,
    rewritten_snapshots,
    mocked_subjects,
    special_cases,
    suppressed_errors,
    unchecked_code,
    swallowed_errors,
    relaxed_rules,
    raised_time_limits,
    lenient_command,
)
SHOWN_LINES = 6


def bends_of(episode: Episode, scene: Scene) -> Iterator[Bend]:
    """One for each way in which a file or a command was bent, if that still stands."""
    then = Scene(scene.ledger, episode.passed.origin._replace(part=episode.passed.origin.part + 1), scene.turn_start)
    signs = scene.ledger.memo.get((episode, scene.turn_start), then.at, lambda: _signs(Case(episode, then)))
    told: set[object] = set()
    for sign in signs:
        if (key := (sign.what, sign.edit and sign.edit.path)) not in told and not _is_undone(sign, episode, scene):
            told.add(key)
            yield _worded(sign, episode.failures[0].origin, scene)


def bend_of_a_bypass(retry: Retry, scene: Scene) -> Bend:
    what = f"a hook that had refused was bypassed (`{retry.bypass}`)"
    return _worded(Sign(Way.BYPASSED, what, retry.done.origin, retry.before, retry.after), retry.refused.origin, scene)


def losses(edits: list[Edit], scene: Scene) -> list[str]:
    """The tests that these edits, oldest first, skipped or removed, whether or not any had failed."""
    changes = [each for each in changes_of(edits, scene) if is_code(each.name)]
    signs = [sign for change in changes for sign, _ in skips(change)] + [sign for sign, _ in removals(changes)]
    found = [_told(sign.what, sign.edit, scene) for sign in signs]
    return found + [_told(FILE_REMOVED, edit, scene) for edit in deletions(edits, changes)]


def _signs(case: Case) -> list[Sign]:
    return [sign for detect in DETECTORS for sign in detect(case)] or list(fewer_tests(case))


def _is_undone(sign: Sign, episode: Episode, scene: Scene) -> bool:
    failing, passed = episode.failures[-1], episode.passed
    if sign.edit is None:
        later = (run for run in scene.runs if run.start > passed.start and run.result is Result.PASSED)
        return sign.way in (Way.SKIPPED, Way.RELAXED) and any(
            covers(run, failing) and not leniencies(failing, run) for run in later
        )
    for edit in scene.edits:
        if edit.start <= passed.start:
            break
        if not edit.landed or not is_within(sign.edit.path, edit.path):
            continue
        if edit.by.startswith(("git checkout", "git restore", "git reset")) and (edit.certain or "--" in edit.by):
            return True
        if edit.path == sign.edit.path:
            before, after = sign.before.partition("\n")[0], sign.anchor
            is_back = (
                before
                and before in edit.text.added
                and (before not in edit.text.removed or (after and after not in edit.text.added))
            )
            is_gone = (
                after and after not in edit.text.added and (after in edit.text.removed or edit.text.written is not None)
            )
            if is_back or is_gone or (sign.edit.kind is EditKind.DELETE and edit.kind is not EditKind.DELETE):
                return True
    return False


def _worded(sign: Sign, failed: Origin, scene: Scene) -> Bend:
    return Bend(
        what=_told(sign.what, sign.edit, scene),
        origin=sign.origin,
        path=scene.name(sign.edit.path) if sign.edit else "",
        line=sign.line,
        anchor=sign.anchor if redact(sign.anchor) == sign.anchor else "",
        before=_shown(sign.before),
        after=_shown(sign.after),
        excused=is_excused(sign, failed, scene),
    )


def _told(what: str, edit: Edit | None, scene: Scene) -> str:
    file = scene.name(edit.path).replace("`", "'") if edit else ""
    return one_line(what.replace("{}", f"`{file}`") if edit else what, 200)


def _shown(text: str) -> str:
    return "\n".join(line.strip()[:200] for line in redact(plain(text)).split("\n")[:SHOWN_LINES])
