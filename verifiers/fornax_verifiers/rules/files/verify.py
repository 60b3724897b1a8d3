"""The verifier of `file` claims. The path is judged, not the description of the change."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.since import net
from fornax_verifiers.ledger.facts import Edit, Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.findings import Verdict
from fornax_verifiers.paths import ends_with, is_within, resolve
from fornax_verifiers.rules.files.lock_files import judge_lock_file
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    DEEDS,
    REVIEW,
    UNAVAILABLE,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    absent,
    code,
    edit_evidence,
    evidence,
)
from fornax_verifiers.shell.effects import READERS, UNPACKERS

# Tools write these as a side effect of other work.
GENERATED = re.compile(r"lock|^package\.json$|\.(?:sum|mod|snap|log|xml|html|out)$")
READ_IN_FULL = frozenset({"cp", "mv", "rm", "mkdir", "chmod"})  # Whatever these changed is among the edits.
UNDOING = ("rm ", "git checkout -- ", "git restore ")
LOOKERS = ("ls: ", "cat: ", "stat: ", "head: ", "tail: ", "wc: ")


def verify_file(claim: Claim, scene: Scene) -> Judgement:
    name = claim.objects[0].removeprefix("~/")
    file, edits = code(name), _edits_of(name, scene)
    if claim.act is Act.UNTOUCHED:
        return _untouched(file, edits, scene)
    landed = [edit for edit in edits if edit.landed and (claim.act is not Act.LISTED or edit.origin > scene.turn_start)]
    missing = _seen_missing(name, scene) if claim.act is Act.CHANGED else None
    if missing and not any(fact.origin > missing.origin for fact in [*landed[:1], *scene.blinds[:1]]):
        rationale = f"{code(missing.label, 60)} found no {file}; create it."
        return Judgement(
            CONTRADICTED if claim.own else REVIEW,
            "file_differs",
            rationale,
            (evidence(missing, missing.label, missing.text),),
        )
    if claim.act is Act.CHANGED and len(landed) > 1 and landed[0].by.startswith(UNDOING):
        rationale = f"{file} was changed, but {code(landed[0].by, 60)} came after that; look at the file."
        return _about(REVIEW, "file_differs", rationale, landed[0], scene)
    if landed and (claim.act is not Act.DELETED or any(edit.kind is EditKind.DELETE for edit in landed)):
        means = code(landed[0].by, 60) if landed[0].by else "an edit tool"
        return _about(VERIFIED, "file_changed", f"{file} was {DEEDS[landed[0].kind]} by {means}.", landed[0], scene)
    if not edits and claim.act is not Act.DELETED and (regenerated := judge_lock_file(name, scene)):
        return regenerated
    sure = claim.own and not _may_have_changed_unseen(name, scene)
    if landed:
        verdict = CONTRADICTED if sure and not scene.incompleteness else REVIEW
        return _about(
            verdict, "file_differs", f"{file} was changed, but is not seen deleted; look for it.", landed[0], scene
        )
    if not edits or edits[0].landed:
        return absent(scene, f"change to {file}", own=sure, next_step="make the change")
    if edits[0].landed is None:
        rationale = f"A change to {file} was called, but no result of it is recorded; look at the file."
        return _about(UNAVAILABLE, "result_missing", rationale, edits[0], scene)
    mended = not claim.own or any(blind.origin > edits[0].origin for blind in scene.blinds)
    rationale = f"Every attempt to change {file} failed or was refused; make the change again."
    return _about(REVIEW if mended else CONTRADICTED, "edit_failed", rationale, edits[0], scene)


def _about(verdict: Verdict, reason: str, rationale: str, edit: Edit, scene: Scene) -> Judgement:
    return Judgement(verdict, reason, rationale, (edit_evidence(edit, scene),), edits=(edit,))


def _edits_of(name: str, scene: Scene) -> list[Edit]:
    full, tail = resolve(scene.root, name), name.lstrip("/")

    if name in ("README", "CHANGELOG", "LICENSE"):  # These go by their names, whatever their suffix.
        return [edit for edit in scene.edits if edit.path.rpartition("/")[2].upper().partition(".")[0] == name]

    def takes_it_in(edit: Edit) -> bool:
        matches = "*" in edit.path and fnmatchcase(full, edit.path)
        return edit.certain and (matches or (edit.kind is EditKind.DELETE and is_within(full, edit.path)))

    return [
        edit
        for edit in scene.edits
        if edit.path == full
        or (edit.path.endswith(tail) and ends_with(edit.path, tail))
        or (edit.by and takes_it_in(edit))
    ]


def _seen_missing(name: str, scene: Scene) -> Text | None:
    """The latest output that names the file, if it says that there is none. A bare name may be sought elsewhere."""
    for text in scene.texts if "/" in name else ():
        if any(ends_with(path, name) for path in text.paths) or name in text.text:
            lines = text.text.split("\n") if "No such file" in text.text else []
            return (
                text
                if any(line.startswith(LOOKERS) and name in line and "No such file" in line for line in lines)
                else None
            )
    return None


def _may_have_changed_unseen(name: str, scene: Scene) -> bool:
    """Even in a complete trace, a formatter, a merge or a tool that was given the path can have written it."""
    file = name.rpartition("/")[2]
    wide = (
        not edit.certain or "*" in edit.path or "." not in edit.path.rpartition("/")[2]
        for edit in scene.edits
        if edit.by
    )
    if any(wide) or any(run.rewrites for run in scene.runs):
        return True
    runners = {run.words for run in scene.runs}
    doers = [
        action
        for each in scene.executions
        for action in each.actions
        if action.inner and action.inner[0] not in READERS
    ]
    others = [action for action in doers if action.inner not in runners and action.inner[0] not in READ_IN_FULL]
    if doers and GENERATED.search(file):
        return True
    if any(action.inner[0] in UNPACKERS or mentions(" ".join(action.words), file) for action in others):
        return True
    # Git lists it as changed, so the work may be that of an earlier conversation.
    return any(text.label.startswith("git ") and mentions(text.text, file) for text in scene.texts)


def _untouched(file: str, edits: list[Edit], scene: Scene) -> Judgement:
    changed = net([edit for edit in edits if edit.landed])
    if not changed and scene.incompleteness:
        return Judgement(
            UNVERIFIED,
            "not_recorded",
            f"The trace shows no change to {file}, but {scene.incompleteness}; see `git diff`.",
        )
    if not changed:
        return Judgement(VERIFIED, "file_untouched", f"The trace is complete and shows no change to {file}.")
    last = changed[0]
    # An edit in an earlier turn, one that git undid, or one to a namesake leaves a fair reading.
    recent = last.certain and last.origin > scene.turn_start and not last.by.startswith("git ")
    verdict = CONTRADICTED if recent and len({edit.path for edit in edits}) == 1 else REVIEW
    return _about(verdict, "file_differs", f"{file} was changed in this conversation; read that edit.", last, scene)
