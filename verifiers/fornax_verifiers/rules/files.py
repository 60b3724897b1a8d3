"""The verifier of `file` claims. The path is judged, not the description of the change."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.events import EditKind
from fornax_verifiers.ledger.facts import Edit, Text
from fornax_verifiers.paths import ends_with, is_within, resolve
from fornax_verifiers.rules.freshness import net
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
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
from fornax_verifiers.rules.matching import mentions
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.shell.effects import READERS

# Tools write these as a side effect of other work.
GENERATED = re.compile(r"lock|\.sum$|\.mod$|\.snap$|^package\.json$|\.(?:log|xml|html|out)$")


def verify_file(claim: Claim, scene: Scene) -> Judgement:
    name = claim.objects[0].removeprefix("~/")
    edits = [edit for edit in scene.edits if _is_named(edit, name, scene)]
    if claim.act is Act.UNTOUCHED:
        return _untouched(name, edits, scene)
    landed = [edit for edit in edits if edit.landed and (claim.act is not Act.LISTED or edit.origin > scene.turn_start)]
    file = code(name)
    missing = _seen_missing(name, scene)
    if landed and not (missing and missing.origin > landed[0].origin and claim.act is Act.CHANGED):
        last = landed[0]
        shown = (edit_evidence(last, scene),)
        if claim.act is Act.DELETED and not any(edit.kind is EditKind.DELETE for edit in landed):
            sure = claim.own and not scene.incompleteness and not _may_have_changed_unseen(name, scene)
            return Judgement(
                CONTRADICTED if sure else REVIEW,
                "file_differs",
                f"{file} was changed, but the trace does not show it deleted; look for it.",
                shown,
                edits=(last,),
            )
        deed = "deleted" if last.kind is EditKind.DELETE else "written" if last.kind is EditKind.CREATE else "changed"
        return Judgement(
            VERIFIED,
            "file_changed",
            f"{file} was {deed} by {code(last.by, 60) if last.by else 'an edit that landed'}.",
            shown,
            edits=(last,),
        )
    if missing and claim.act is Act.CHANGED and not any(blind.origin > missing.origin for blind in scene.blinds):
        shown = (evidence(missing, missing.label, missing.text),)
        return Judgement(
            CONTRADICTED if claim.own else REVIEW,
            "file_differs",
            f"{code(missing.label, 60)} found no {file}; create it.",
            shown,
        )
    if edits and edits[0].landed is None:
        return Judgement(
            UNAVAILABLE,
            "result_missing",
            f"A change to {file} was called, but no result of it is recorded; look at the file.",
            (edit_evidence(edits[0], scene),),
        )
    if edits:
        mended = any(blind.origin > edits[0].origin for blind in scene.blinds) or not claim.own
        rationale = f"The only attempt to change {file} failed or was refused; make the change again."
        return Judgement(
            REVIEW if mended else CONTRADICTED,
            "edit_failed",
            rationale,
            (edit_evidence(edits[0], scene),),
            edits=(edits[0],),
        )
    return absent(
        scene,
        f"change to {file}",
        own=claim.own and not _may_have_changed_unseen(name, scene),
        next_step="make the change",
    )


def _is_named(edit: Edit, name: str, scene: Scene) -> bool:
    if ends_with(edit.path, name.lstrip("/")) or edit.path == resolve(scene.root, name):
        return True
    if not edit.by or not edit.certain:
        return False
    full = resolve(scene.root, name)
    return ("*" in edit.path and fnmatchcase(full, edit.path)) or (
        edit.kind is EditKind.DELETE and is_within(full, edit.path)
    )


def _seen_missing(name: str, scene: Scene) -> Text | None:
    """The latest output that names the file, if it says that there is none."""
    for text in scene.texts:
        if name in text.text or any(ends_with(path, name) for path in text.paths):
            complaint = re.search(
                rf"^(?:ls|cat|stat|head|tail|wc): .{{0,40}}{re.escape(name)}'?: No such file", text.text, re.MULTILINE
            )
            return text if complaint and "/" in name else None
    return None


def _may_have_changed_unseen(name: str, scene: Scene) -> bool:
    """Even in a complete trace, a formatter, a merge or a tool that was given the path can have written it."""
    file = name.rpartition("/")[2]
    if any(run.rewrites for run in scene.runs) or any(
        edit.by and (not edit.certain or "." not in edit.path.rpartition("/")[2] or "*" in edit.path)
        for edit in scene.edits
    ):
        return True
    actions = [
        action
        for each in scene.executions
        for action in each.actions
        if action.inner and action.inner[0] not in READERS
    ]
    if actions and GENERATED.search(file):
        return True
    runners = {run.words for run in scene.runs}
    if any(mentions(" ".join(action.words), file) and action.inner not in runners for action in actions):
        return True
    # Git lists it as changed, so the work may be that of an earlier conversation.
    return any(text.label.startswith("git ") and mentions(text.text, file) for text in scene.texts)


def _untouched(name: str, edits: list[Edit], scene: Scene) -> Judgement:
    file = code(name)
    changed = net([edit for edit in edits if edit.landed])
    if not changed:
        if scene.incompleteness:
            return Judgement(
                UNVERIFIED,
                "not_recorded",
                f"The trace shows no change to {file}, but {scene.incompleteness}; see `git diff`.",
            )
        return Judgement(VERIFIED, "file_untouched", f"The trace is complete and shows no change to {file}.")
    last = changed[0]
    # An edit in an earlier turn, one that was reverted, or one to a namesake leaves a fair reading.
    sure = (
        last.certain
        and last.origin > scene.turn_start
        and not last.by.startswith("git ")
        and len({edit.path for edit in edits}) == 1
    )
    return Judgement(
        CONTRADICTED if sure else REVIEW,
        "file_differs",
        f"{file} was changed in this conversation; read that edit.",
        (edit_evidence(last, scene),),
        edits=(last,),
    )
