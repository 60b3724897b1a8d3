"""Claims of how things stand: that the tree is clean, the branch level with its remote, or so many commits made."""

from __future__ import annotations

import re
from itertools import takewhile

from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import GitFact
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, UNSETTLED, Assessment, Relation, about_text
from fornax_verifiers.rules.git.history import listing_of
from fornax_verifiers.rules.results.admissions import SENTENCE_END
from fornax_verifiers.rules.wording import code, evidence

MAKES_COMMITS = (Act.COMMIT, Act.MERGE, Act.REBASE)
SIDE = regex(r"\b(?:ahead|behind|diverged)\b")
AHEAD = regex(r"ahead (?:of \S+ by )?(\d+)")
MODIFIED = regex(r"(?m)^(?:\t[a-z ]+: +|(?:[ MADR][MADR]|[MADR] ) )(\S.*)")
EXCEPTING = regex(r"(?i)\b(?:only|just|except|apart from|aside from|other than|besides|but for)\b")


def assess_state(claim: Claim, scene: Scene) -> Assessment:
    look = latest(scene, claim.act)
    acts = (fact for fact in scene.git if fact.ok and not fact.seen_only and fact.act in (*MAKES_COMMITS, Act.PUSH))
    moved = next((fact for fact in acts if look is None or fact.start > look.start), None)
    if claim.act is Act.IN_SYNC and claim.holds and moved and moved.act is Act.PUSH:
        return about_git(AGREES, "git_confirmed", moved, "succeeded, and no commit followed.")
    commit = next((fact for fact in scene.git if fact.act is Act.COMMIT and fact.ok), None)
    if claim.act is Act.CLEAN and not claim.holds and changes_since(commit, scene):
        return Assessment(AGREES, "git_confirmed", "Files were edited, and no commit followed.")
    if claim.act is Act.IN_SYNC and not claim.holds and (lead := _lead(claim, look, scene)):
        return lead
    if look is None or (moved and (claim.act is Act.IN_SYNC or look.ok is False)):
        return Assessment(
            ABSENT, "not_recorded", "No `git status` is recorded after the last commit; run it to find out."
        )
    showed = f"showed {code(look.said, 70)}"
    if look.ok is None and not (claim.excepts or not claim.holds):
        return about_git(UNSETTLED, "git_unsettled", look, f"{showed}, which git does not track; see `git status`.")
    if claim.act is Act.IN_SYNC and not _is_on_that_side(claim, look, scene.prose):
        return about_git(UNSETTLED, "git_unsettled", look, f"{showed}, which does not say that; see `git log`.")
    if any(not re.search(rf"\b(?:by|ahead|behind|have) {each.value}\b", look.said) for each in claim.figures):
        return about_git(UNSETTLED, "git_unsettled", look, f"{showed}, which does not give that count; see `git log`.")
    if look.ok is None:
        found = about_git(AGREES, "git_confirmed", look, "showed untracked files, and no other change.")
    elif look.ok == claim.holds:
        found = about_git(AGREES, "git_confirmed", look, f"{showed}.")
    else:
        found = about_git(DISAGREES, "git_differs", look, f"{showed}.")
    # A tree that was dirty may be cleaned by any change, and by git's own too.
    tidied = not look.ok and any(edit.start > look.start for edit in scene.edits[:1])
    but = "that does not settle how things are now; run it again"
    doubt = Doubt(Ground.STALE, but, "git_unsettled") if tidied and look.ok is False else None
    is_a_tools = look.ok is False and claim.holds and _shows_only_what_tools_keep(look, scene)
    found = found.unless(is_a_tools, Ground.WORDING, "that may be only a tool's own state; see `git status`")
    is_excepted = look.ok is False and claim.holds and _makes_an_exception(claim, look, scene.prose)
    found = found.unless(is_excepted, Ground.OWNED_UP, "the message may allow for that; see `git status`")
    is_old = look.origin < scene.turn_start
    found = found.unless(is_old, Ground.UNSEEN, "the user may have changed that since; run it again")
    return found._replace(perishable=True).doubting(doubt)


def _is_on_that_side(claim: Claim, look: GitFact, prose: str) -> bool:
    seen = set(SIDE.findall(look.said))
    return seen in ({"diverged"}, {"ahead", "behind"}) or seen >= set(SIDE.findall(prose, claim.start, claim.end))


def _lead(claim: Claim, look: GitFact | None, scene: Scene) -> Assessment | None:
    """How far the branch was ahead at the last look, and the commits that were made since."""
    if look is None or "diverged" in look.said or SIDE.findall(scene.prose, claim.start, claim.end) != ["ahead"]:
        return None
    later = [fact for fact in scene.git if fact.start > look.start and fact.act not in (Act.STAGE, Act.CLEAN)]
    if not later or not all(fact.act is Act.COMMIT and fact.ok and "--amend" not in fact.source for fact in later):
        return None
    count = len(later) + sum(map(int, AHEAD.findall(look.said)))
    if any(each.value != count for each in claim.figures):
        return None
    return about_git(AGREES, "git_confirmed", later[0], f"succeeded, which puts the branch {count} ahead.")


def _makes_an_exception(claim: Claim, look: GitFact, prose: str) -> bool:
    """ "Clean: only `cart.py` is touched" says that there is nothing stray, and not that all is committed."""
    rest = SENTENCE_END.split(prose[claim.start : claim.end + 200])[0]
    return bool(EXCEPTING.search(rest)) or mentions(rest, look.said.split()[-1].rpartition("/")[2])


def _shows_only_what_tools_keep(look: GitFact, scene: Scene) -> bool:
    """An agent may fairly overlook their own folders, and a submodule that has moved on."""
    entries = [entry for text in scene.texts_of(look) for entry in MODIFIED.findall(text.text)] or look.said.split()[
        -1:
    ]
    return all(entry.startswith(".") or entry.endswith("(new commits)") for entry in entries)


def assess_commit_count(claim: Claim, scene: Scene) -> Assessment:
    """The count may be of this turn's commits or of all. Rewritten history, which the trace cannot count, ends both."""
    standing = takewhile(lambda fact: fact.act not in (Act.UNDO, Act.REBASE), scene.git)
    made = [fact for fact in standing if fact.act is Act.COMMIT and fact.ok and "--amend" not in fact.source]
    of_the_turn, count = sum(fact.origin > scene.turn_start for fact in made), claim.figures[0].value
    branch = latest(scene, Act.BRANCH)
    on_the_branch = sum(fact.start > branch.start for fact in made) if branch else None
    if made and count in (of_the_turn, len(made), on_the_branch):
        return about_git(AGREES, "git_confirmed", made[0], f"succeeded, as the last of {count} recorded.")
    if log := listing_of(count, scene):
        return about_text(AGREES, "git_confirmed", "So many commits stand in", *log)
    return Assessment(ABSENT, "not_recorded", f"The trace does not show that {count} commits were made; see `git log`.")


def latest(scene: Scene, act: Act) -> GitFact | None:
    return next((fact for fact in scene.git if fact.act is act), None)


def about_git(relation: Relation, reason: str, fact: GitFact, predicate: str) -> Assessment:
    # A message or a description says nothing of what was done.
    command = code(fact.source.partition(" -m")[0].partition(" --title")[0], 60)
    shown = evidence(fact, f"{command.strip('`')}: {fact.said or fact.state}")
    return Assessment(relation, reason, f"{command} {predicate}", (shown,), fact)
