"""Words that name no file, against this turn's edits. They may be no claim, and so earn a receipt or nothing."""

from __future__ import annotations

from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.since import net
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Edit
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.paths import is_source, is_test, is_within
from fornax_verifiers.rules.assessment import ABSENT, AGREES, Assessment, about_edit
from fornax_verifiers.rules.files.nothing_else import assess_nothing_else
from fornax_verifiers.rules.wording import code, what_changed

REMOVES = regex(r"(?i)\b(?:removed|deleted|dropped|got rid of|cleaned)\b")
REPLACES = regex(r"(?i)\b(?:replaced|renamed|swapped|switched|from)\b")
GOES = regex(r"(?i)\b(?:replaced|renamed|swapped|from)(?: the)? $")
CREATES = regex(r"(?i)\b(?:created|new|scaffolded)\b")
WITHIN = regex(r"\b(?:across|in)\b")
OF_THE_AGENT = regex(r"\b(?:I|files?|code|edits)\b|created")  # "Nothing changed" may tell of a result.
OF_NOTES = regex(r"(?i)(?:^|/)(?:te?mp|plans?|notes?|memory|handoffs?)/")
NOT_SHOWN = Assessment(ABSENT, "not_recorded", "The edits of this turn do not show that; see `git diff`.")


def assess_without_a_path(claim: Claim, scene: Scene) -> Assessment:
    words = scene.prose[claim.start : claim.end]
    if claim.act is Act.UNTOUCHED:
        is_idle = not scene.edits_of_the_turn and OF_THE_AGENT.search(words)
        return assess_nothing_else(claim, scene) if is_idle else NOT_SHOWN
    if claim.figures:
        edits = [edit for edit in net(scene.edits_of_the_turn) if is_within(edit.path, scene.root)]
        return _so_many_files(claim.figures[0].value, words, edits, scene)
    return assess_code(claim.subject.names[0], words, scene)


def assess_code(written: str, words: str, scene: Scene) -> Assessment:
    """Of "replaced `a` with `b`" only the first is given, and it is the one that went."""
    name, verb = written.removesuffix("()"), words.partition("`")[0]
    edits = [edit for edit in net(scene.edits_of_the_turn) if not _is_a_note(scene.name(edit.path))]
    for edit in sorted(edits, key=lambda each: not is_source(scene.name(each.path))) if len(name) > 3 else ():
        went = edit.text.removed.count(name) > edit.text.added.count(name) and mentions(edit.text.removed, name)
        came = mentions(edit.text.added, name) and not REMOVES.search(verb)
        came = came and (mentions(edit.text.removed, name) or not GOES.search(verb))
        if came or (went and (REMOVES.search(verb) or REPLACES.search(verb))):
            deed = f"{'wrote' if came else 'removed'} {code(name)} (only the name is judged)"
            return about_edit(AGREES, "file_changed", f"An edit to {code(scene.name(edit.path))} {deed}.", edit, scene)
    return NOT_SHOWN


def _is_a_note(name: str) -> bool:
    """A plan or a hand-over names the work without doing it."""
    return name.endswith((".md", ".txt")) and bool(OF_NOTES.search(name))


def _so_many_files(count: int, words: str, edits: list[Edit], scene: Scene) -> Assessment:
    kind = EditKind.CREATE if CREATES.search(words) else EditKind.DELETE if REMOVES.search(words) else None
    meant = [edit for edit in edits if edit.certain and (kind in (None, edit.kind) or WITHIN.search(words))]
    meant = [edit for edit in meant if "test file" not in words or is_test(scene.name(edit.path))]
    if not meant or len({edit.path for edit in meant}) != count:
        return NOT_SHOWN
    return about_edit(AGREES, "file_changed", f"This turn changed {what_changed(meant, scene)}.", meant[0], scene)
