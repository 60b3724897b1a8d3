"""That a named function, class or setting was added, implemented or removed, against the text of the edits."""

from __future__ import annotations

import re

from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.edits import file_after
from fornax_verifiers.ledger.facts import Edit
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, Assessment, about_edit
from fornax_verifiers.rules.files.stubs import COMMENT, REMINDER, stub_of
from fornax_verifiers.rules.wording import code

IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*")
PROSE_SUFFIXES = (".md", ".rst", ".txt")


def assess_symbol(claim: Claim, edits: list[Edit], scene: Scene) -> Assessment:
    """`edits` landed, newest first: those of the file that the claim names, or else all."""
    # Of `Cart.total(items)`, the word that must stand in the code is `total`.
    written = claim.subject.names[0]
    name = "".join(IDENTIFIER.findall(re.split(r"[(<=\[]|: ", written)[0])[-1:]) or written
    removes = claim.act is Act.REMOVED_NAME
    showing = [edit for edit in edits if (_takes_out(name, edit, scene) if removes else _puts_in(name, edit))]
    if showing:
        rationale = f"An edit to {code(scene.name(showing[0].path))} {'removed' if removes else 'wrote'} {code(name)}."
        found = about_edit(AGREES, "file_changed", rationale, showing[0], scene)
        return found.doubting(
            _still_defined(name, edits, scene) if removes else _unfinished(name, showing, edits, scene)
        )
    where = code(claim.objects[0]) if claim.objects else "any file"
    rationale = (
        f"No recorded edit {'removes' if removes else 'writes'} {code(name)} {'from' if removes else 'to'} {where}"
    )
    ours = [edit for edit in edits if edit.origin > scene.turn_start]
    commands = (
        word
        for each in scene.executions
        if each.origin > scene.turn_start
        for step in each.actions
        for word in step.inner
    )
    if not ours or not all(edit.text.is_whole for edit in ours) or (not claim.objects and name in commands):
        found = Assessment(ABSENT, "not_recorded", f"{rationale}, and it may have been done otherwise; look for it.")
        return found.unless(not scene.edits and not claim.objects, Ground.NO_CLAIM, "the agent has edited nothing")
    # A read may be of a part of a file, so only an edit's own record can show that the file lacks something.
    after = file_after(edits[0]) if claim.objects else None
    is_shown = after is not None and mentions(after, name) == removes
    is_unheard_of = not removes and not any(_folded(name) in _folded(text.text) for text in scene.texts)
    found = about_edit(DISAGREES, "file_differs", f"{rationale}.", ours[0], scene)
    return (
        found._replace(rests_on=edits[0] if is_shown else None)
        .unless(not (is_shown or is_unheard_of), Ground.OTHER_RECORD, "not all of the file was seen; look at it")
        .unless(is_shown and not (removes or is_unheard_of), Ground.OTHER_SUBJECT, "it stands elsewhere; look for it")
        .unless(not claim.own, Ground.NOT_OWN_ACT, "the words may tell of other work; look at the file")
    )


def _count(name: str, text: str, path: str) -> int:
    """How often the name stands in code. A comment about it is not the thing itself."""
    if name not in text:
        return 0
    lines = (line for line in text.split("\n") if name in line)
    is_prose = path.endswith(PROSE_SUFFIXES)
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return sum(len(word.findall(line)) for line in lines if is_prose or not _is_a_comment(line.lstrip()))


def _is_a_comment(line: str) -> bool:
    return line.startswith(COMMENT) and not line.startswith(("#[", "#![", "#define", "#include"))


def _puts_in(name: str, edit: Edit) -> bool:
    return bool(_count(name, edit.text.added, edit.path)) or any(mentions(word, name) for word in edit.text.script[1:])


def _takes_out(name: str, edit: Edit, scene: Scene) -> bool:
    if edit.kind is EditKind.DELETE and any(
        edit.path in text.paths and mentions(text.text, name) for text in scene.texts
    ):
        return True
    text = edit.text
    fewer = _count(name, text.removed, edit.path) > _count(name, text.added, edit.path)
    return (
        fewer
        or (edit.kind is EditKind.DELETE and mentions(edit.path, name))
        or any(mentions(word, name) for word in text.script[1:])
    )


def _unfinished(name: str, showing: list[Edit], edits: list[Edit], scene: Scene) -> Doubt | None:
    for edit in showing:
        later = [each for each in edits if each.path == edit.path and each.start > edit.start]
        if body := stub_of(name, edit.text.added):
            is_filled_in = any(
                not each.text.is_whole or any(line in each.text.removed for line in body) for each in later
            )
            if not is_filled_in and not REMINDER.search(scene.prose):
                return Doubt(Ground.NOT_COVERED, f"its body is only {code(body[-1], 40)}; write it", "file_differs")
    last = file_after(next(each for each in edits if each.path == showing[0].path))
    if last is not None and len({edit.path for edit in showing}) == 1 and not mentions(last, name):
        return Doubt(Ground.STALE, "a later edit took it out again; look at the file", "file_differs")
    return None


def _still_defined(name: str, edits: list[Edit], scene: Scene) -> Doubt | None:
    """An edit may take out a call of it, or its import, and leave the thing itself."""
    heading = regex(rf"\b(?:def|fn|func|function|class|struct|enum|interface)\s+{re.escape(name)}\b")
    latest = {edit.path: edit for edit in reversed(edits)}
    read = [text.text for text in scene.records if not latest.keys().isdisjoint(text.paths)]
    texts = [*read, *(file_after(edit) or "" for edit in latest.values())]
    if any(name in text and heading.search(text) for text in texts) and all(_spares(heading, edit) for edit in edits):
        return Doubt(Ground.NOT_COVERED, "its definition is still there; look at the file", "file_differs")
    return None


def _spares(heading: re.Pattern[str], edit: Edit) -> bool:
    text = edit.text
    return (
        text.is_whole and edit.kind is not EditKind.DELETE and not heading.search(text.removed) and text.written is None
    )


def _folded(text: str) -> str:
    """So that `parse_bool` is not called missing where `parseBool` stands."""
    return text.lower().replace("_", "").replace("-", "")
