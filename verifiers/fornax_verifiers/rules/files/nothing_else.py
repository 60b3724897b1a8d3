"""That no file was changed but those which the message names."""

from __future__ import annotations

from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.since import net
from fornax_verifiers.evidence.unseen import unseen_since
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.paths import is_source, is_test, is_within
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, Assessment, about_edit
from fornax_verifiers.rules.wording import what_changed


def assess_nothing_else(claim: Claim, scene: Scene) -> Assessment:
    edits = [edit for edit in net(scene.edits_of_the_turn) if is_within(edit.path, scene.root)]
    told = " ".join(claim.objects) or scene.prose
    others = [edit for edit in edits if edit.certain and not _is_told(scene.name(edit.path), told)]
    if others:
        name = scene.name(others[0].path)
        # With no list beside it, "nothing else" may look back to what the agent said earlier, or to a kind of file.
        earlier = (each.text for each in scene.speech if each.origin >= scene.turn_start and not claim.objects)
        is_implied = len(others) == len(edits) or any(_is_told(name, text) for text in earlier)
        is_implied = is_implied or all(is_test(scene.name(each.path)) and "test" in scene.prose for each in others)
        is_minor = not any(is_source(scene.name(edit.path)) and not edit.by.startswith("git ") for edit in others)
        return (
            about_edit(DISAGREES, "file_differs", f"{what_changed(others, scene)} changed too.", others[0], scene)
            .unless(is_implied, Ground.OTHER_SUBJECT, "the claim may take that in; see `git status`")
            .unless(is_minor, Ground.WORDING, "the claim may be about source files alone; see `git status`")
        )
    unseen = [each for each in unseen_since(None, scene) if each.origin > scene.turn_start or not each.what]
    if (
        unseen
        or not all(edit.certain for edit in edits)
        or any(run.rewrites for run in scene.runs if run.origin > scene.turn_start)
    ):
        why = unseen[0].kind.value if unseen else "a command changed files that it does not name"
        return Assessment(ABSENT, "not_recorded", f"The trace shows no other change, but {why}; see `git status`.")
    return Assessment(AGREES, "file_untouched", "The turn's trace is complete and shows no other change.")


def _is_told(path: str, text: str) -> bool:
    """By its name, or by that of a folder which holds it."""
    *folders, name = path.split("/")
    places = ("/".join(folders[:depth]) for depth in range(1, len(folders) + 1))
    return mentions(text, name) or any(
        f"`{place}`" in text or f"{place}/`" in text or f"{place}/ " in f"{text} " for place in places
    )
