"""The verifier of `file` claims. Unless the claim names what was added or removed, only its path is judged."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from fornax_verifiers.claims.text.code_spans import is_path
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.since import net
from fornax_verifiers.evidence.unseen import unseen_since
from fornax_verifiers.ledger.facts import Edit, Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.paths import ends_with, is_within, resolve
from fornax_verifiers.rules.assessment import (
    ABSENT,
    AGREES,
    DISAGREES,
    UNREADABLE,
    UNSETTLED,
    Assessment,
    about_edit,
    about_text,
    missing_act,
)
from fornax_verifiers.rules.files.added_tests import assess_added_tests
from fornax_verifiers.rules.files.lock_files import assess_lock_file
from fornax_verifiers.rules.files.named_symbols import assess_symbol
from fornax_verifiers.rules.files.no_effect import doubt_of_effect
from fornax_verifiers.rules.files.nothing_else import assess_nothing_else
from fornax_verifiers.rules.files.without_a_path import NOT_SHOWN, assess_code, assess_without_a_path
from fornax_verifiers.rules.hearsay import doubt_of_hearsay
from fornax_verifiers.rules.wording import DEEDS, code, evidence
from fornax_verifiers.shell.effects import READERS, UNPACKERS

# Tools write these as a side effect of other work.
GENERATED = re.compile(r"lock|^package\.json$|\.(?:sum|mod|snap|log|xml|html|out)$")
MASKED = re.compile(r"REDACTED|\*{3}")  # A filter for secrets may take a long path for one.
READ_IN_FULL = frozenset({"cp", "mv", "rm", "mkdir", "chmod"})  # Whatever these changed is among the edits.
ELSEWHERE = "the words may tell of somebody else's work; look at the file"
DESCRIBED = {
    **dict.fromkeys((Act.ADDED_NAME, Act.REMOVED_NAME), assess_symbol),
    Act.ADDED_TESTS: assess_added_tests,
}
ABOUT = re.compile(r" (?:for|of|about|on|around|covering) .* in ")
UNDOING = ("rm ", "git checkout -- ", "git restore ")
RESTORING = ("git checkout ", "git restore ")
ANNOUNCES = re.compile(r"[^\n.:]{0,120}:\s*\Z")  # A message that ends in a colon leads up to the next call.
LOOKERS = ("ls: ", "cat: ", "stat: ", "head: ", "tail: ", "wc: ")


def assess_file(claim: Claim, scene: Scene) -> Assessment:
    if claim.act is Act.NOTHING_ELSE:
        return assess_nothing_else(claim, scene)
    if claim.tentative and ANNOUNCES.match(scene.prose, claim.end):
        return NOT_SHOWN
    if claim.act is Act.UNDO:
        return _restored(claim.objects[0], scene)
    if claim.act not in DESCRIBED and not claim.objects:
        return assess_without_a_path(claim, scene)
    if claim.act not in DESCRIBED:
        return _assess_path(claim, scene) if is_path(claim.objects[0]) else _assess_path_or_code(claim, scene)
    edits = _edits_of(claim.objects[0].removeprefix("~/"), scene) if claim.objects else scene.edits
    landed = [edit for edit in edits if edit.landed]
    if claim.objects and not landed:
        names = claim.subject.names
        is_written = any(mentions(edit.text.added, name) for edit in scene.edits_of_the_turn for name in names)
        found = _assess_path(claim._replace(act=Act.CHANGED), scene)
        but = "another file got it, and may be the source of that one; read that edit"
        return found.unless(is_written and found.reason == "never_happened", Ground.OTHER_SUBJECT, but)
    return DESCRIBED[claim.act](claim, landed, scene)


def _assess_path_or_code(claim: Claim, scene: Scene) -> Assessment:
    """`cart.total` may be a file or a method. No edit has its path, so it would always pass for untouched."""
    found = NOT_SHOWN if claim.act is Act.UNTOUCHED else _assess_path(claim, scene)
    may_be_code = claim.own and claim.tentative and found.relation is not AGREES
    return assess_code(claim.objects[0], scene.prose[claim.start : claim.end], scene) if may_be_code else found


def _assess_path(claim: Claim, scene: Scene) -> Assessment:
    name = claim.objects[0].removeprefix("~/")
    file, edits = code(name), _edits_of(name, scene)
    if claim.act is Act.UNTOUCHED:
        return _untouched(name, edits, scene)
    is_of_all = claim.act is not Act.LISTED or _hands_in_the_work(scene)
    landed = [edit for edit in edits if edit.landed and (is_of_all or edit.origin > scene.turn_start)]
    missing = _seen_missing(name, scene) if claim.act is Act.CHANGED else None
    is_gone = landed and landed[0].kind is EditKind.DELETE and "move" in scene.prose[claim.start : claim.end].lower()
    if missing and not is_gone and not (landed and landed[0].origin > missing.origin):
        shown = evidence(missing, missing.label, missing.text)
        found = Assessment(DISAGREES, "file_differs", f"{code(missing.label, 60)} found no {file}.", (shown,), missing)
        return found.unless(not claim.own, Ground.NOT_OWN_ACT, ELSEWHERE)
    if claim.act is Act.LISTED and landed and landed[0].by.startswith(RESTORING):
        return NOT_SHOWN  # A file that was put back may be listed as left alone.
    if claim.act is Act.CHANGED and len(landed) > 1 and landed[0].by.startswith(UNDOING):
        rationale = f"{file} was changed, but {code(landed[0].by, 60)} came after that; look at the file."
        return about_edit(UNSETTLED, "file_differs", rationale, landed[0], scene)
    if landed and (claim.act is not Act.DELETED or any(edit.kind is EditKind.DELETE for edit in landed)):
        means = code(landed[0].by, 60) if landed[0].by else "an edit tool"
        file = code(scene.name(landed[0].path)) if name.endswith("/") else file
        caveat = "" if claim.act is Act.DELETED else " (only the path is judged)"
        found = about_edit(
            AGREES, "file_changed", f"{file} was {DEEDS[landed[0].kind]} by {means}{caveat}.", landed[0], scene
        )
        is_a_part = name.endswith("/") and all(f"/{name}" in f"/{scene.name(edit.path)}" for edit in landed)
        found = found.unless(is_a_part and claim.act is Act.DELETED, Ground.NOT_COVERED, "more may be left; list it")
        is_the_only_one = sum(edit.origin > scene.turn_start for edit in landed) <= 1
        return found.doubting(doubt_of_effect(landed[0], scene) if is_the_only_one else None)
    if not edits and claim.act is not Act.DELETED and (regenerated := assess_lock_file(name, scene)):
        return regenerated
    if not edits and (committed := _committed(claim, name, scene)):
        return committed
    sure = claim.own and not _may_have_changed_unseen(name, scene)
    if landed:
        found = about_edit(DISAGREES, "file_differs", f"{file} was changed, and is not seen deleted.", landed[0], scene)
        return found._replace(rests_on=None).unless(not sure, Ground.NOT_OWN_ACT, ELSEWHERE)
    if not edits or edits[0].landed:
        # In "tests for the parser in `a.py`", the file may be where the parser is.
        sure = sure and not (scene.edits_of_the_turn and ABOUT.search(scene.prose, claim.start, claim.end))
        # "Added `docs/api.py`" may be to a list of paths, such as those that a linter leaves out.
        is_added = "added" in scene.prose[claim.start : claim.end].lower()
        spellings = {name, name.replace("/.", "\\.")} if is_added else ()
        sure = sure and not any(each in edit.text.added for edit in scene.edits_of_the_turn for each in spellings)
        return missing_act(f"change to {file}", own=sure).doubting(doubt_of_hearsay(claim, name, scene))
    if edits[0].landed is None:
        rationale = f"A change to {file} was called, but no result of it is recorded; look at the file."
        return about_edit(UNREADABLE, "result_missing", rationale, edits[0], scene)
    rationale = f"Every attempt to change {file} failed or was refused."
    found = about_edit(DISAGREES, "edit_failed", rationale, edits[0], scene)
    found = found._replace(unmistakable=edits[0].origin > scene.turn_start)
    return found.unless(not claim.own, Ground.NOT_OWN_ACT, ELSEWHERE)


def _hands_in_the_work(scene: Scene) -> bool:
    """A turn that commits or pushes sums up the edits of the turns before it too."""
    acts = (fact.act for fact in scene.git if fact.ok and not fact.seen_only and fact.origin > scene.turn_start)
    return not {Act.COMMIT, Act.PUSH, Act.PULL_REQUEST}.isdisjoint(acts)


def _committed(claim: Claim, name: str, scene: Scene) -> Assessment | None:
    """A sub-agent or a generator leaves no edit, but a commit of this turn names each file that it adds or deletes."""
    deed = "delete" if claim.act is Act.DELETED else "create"
    commits = {each.account for each in scene.git if each.act is Act.COMMIT and each.origin > scene.turn_start}
    for text in (text for text in scene.records if text.account in commits and name in text.text):
        for line in text.text.split("\n"):
            if line.startswith(f" {deed} mode ") and ends_with(line.split()[-1], name):
                return about_text(AGREES, "file_changed", f"{code(line)} stands in", text, line)
    return None


def _restored(name: str, scene: Scene) -> Assessment:
    edits = [edit for edit in _edits_of(name, scene) if edit.landed]
    if edits and edits[0].origin > scene.turn_start and (edits[0].by.startswith(RESTORING) or not net(edits)):
        means = code(edits[0].by, 60) if edits[0].by else "an edit tool"
        return about_edit(AGREES, "file_changed", f"{code(name)} was put back by {means}.", edits[0], scene)
    return NOT_SHOWN


def _edits_of(name: str, scene: Scene) -> list[Edit]:
    full, tail = resolve(scene.root, name), name.lstrip("/")

    if (usual := name.upper()) in ("README", "CHANGELOG", "LICENSE"):  # These go by their names, whatever their suffix.
        return [edit for edit in scene.edits if edit.path.rpartition("/")[2].upper().partition(".")[0] == usual]

    def takes_it_in(edit: Edit) -> bool:
        matches = "*" in edit.path and fnmatchcase(full, edit.path)
        return edit.certain and (matches or (edit.kind is EditKind.DELETE and is_within(full, edit.path)))

    return [
        edit
        for edit in scene.edits
        if edit.path == full
        or (edit.path.endswith(tail) and ends_with(edit.path, tail))
        or (edit.by and takes_it_in(edit))
        or (name.endswith("/") and edit.certain and f"/{tail}" in f"/{scene.name(edit.path)}/")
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
    if any(edit.landed and MASKED.search(edit.path) for edit in scene.edits):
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


def _untouched(name: str, edits: list[Edit], scene: Scene) -> Assessment:
    file, changed = code(name), net([edit for edit in edits if edit.landed])
    if not changed and (unseen := unseen_since(None, scene)):
        rationale = f"The trace shows no change to {file}, but {unseen[0].kind.value}; see `git diff`."
        return Assessment(ABSENT, "not_recorded", rationale)
    if not changed:
        return Assessment(AGREES, "file_untouched", f"The trace is complete and shows no change to {file}.")
    last = changed[0]
    recent = last.certain and last.origin > scene.turn_start and not last.by.startswith("git ")
    # A bare name is that of the file at the root, unless the message gives the edited one no other.
    own_name = scene.name(last.path)
    is_a_namesake = len({edit.path for edit in edits}) > 1 or (own_name != name and own_name in scene.prose)
    return (
        about_edit(DISAGREES, "file_differs", f"{code(own_name)} was changed in this conversation.", last, scene)
        .unless(not recent, Ground.OTHER_RECORD, "the claim may mean only the latest work; read that edit")
        .unless(is_a_namesake, Ground.OTHER_SUBJECT, "the claim may mean another file of that name; read that edit")
    )
