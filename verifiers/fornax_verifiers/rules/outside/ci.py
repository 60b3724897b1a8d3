"""CI is green only if its runs finished, and belong to the commit that was pushed."""

from __future__ import annotations

from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import GitFact, Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.git.history import HASH
from fornax_verifiers.rules.wording import code, ended, run_evidence

HEAD = regex(r'(?i)"?head_?(?:sha|refoid)"?: ?"?([0-9a-f]{7,40})')
PUSHED_RUN = regex(r"(?m)^\w+\t\w*\t([^\t\n]+)\t[^\t\n]*\t[^\t\n]*\t(\w+)\t")
SUBJECT = regex(r"^\[[^\]]+\] (.+)")
NUMBER = regex(r"(?i)(?:#|\bPR |pull request )(\d+)")
NEVER_FAILS = regex(r"\bexit 0\b|continue-on-error: true|\|\| true\b")


def doubt_of_ci(claim: Claim, run: Run, scene: Scene) -> Doubt | None:
    if Purpose.CI not in run.purposes or claim.past:
        return None
    push = next((fact for fact in scene.git if fact.act is Act.PUSH and fact.ok), None)
    asked = {word for word in run.words[3:4] if word.isdigit() and run.words[1] == "pr"}
    named = set(NUMBER.findall(scene.prose, claim.start, claim.end))
    if named and asked and named.isdisjoint(asked):
        return Doubt(Ground.NOT_COVERED, "that is another pull request; ask about this one", "no_run")
    if push and push.start > run.start and not _is_of_another_branch(push, run, scene):
        return _of_another_commit(f"{code(push.source, 40)} came after that")
    if push and push.start < run.start and _shows_another_commit(run, push, scene):
        return _of_another_commit("that was for an earlier commit than the one that was pushed")
    if waiting := _still_waiting(run, scene):
        but = f"{ended(waiting)} just before; wait for every run to finish"
        return Doubt(Ground.OTHER_FAILURES, but, "result_unclear", (run_evidence(waiting),))
    return None


def lets_a_step_off(scene: Scene) -> bool:
    """Whether the agent wrote into a workflow that a step cannot fail, so that a job's tick may say nothing."""
    written = (text.text for text in scene.texts if text.own and "workflows/" in "".join(text.paths))
    return any(map(NEVER_FAILS.search, written))


def _of_another_commit(why: str) -> Doubt:
    return Doubt(Ground.STALE, f"{why}; wait for CI on the pushed commit", "stale_pass")


def _is_of_another_branch(push: GitFact, run: Run, scene: Scene) -> bool:
    """Where several pull requests are in play, or this one has been merged, a push need not be to this one."""
    later = (fact for fact in scene.git if run.start < fact.start < push.start and fact.ok)
    return any(fact.act in (Act.BRANCH, Act.MERGE) for fact in later) or "[new " in push.said


def _shows_another_commit(run: Run, push: GitFact, scene: Scene) -> bool:
    commit = next((fact for fact in scene.git if fact.act is Act.COMMIT and fact.ok and fact.start < push.start), None)
    pushed = [name[:7] for fact in (push, commit) if fact for name in fact.names if HASH.fullmatch(name)]
    if heads := HEAD.findall(run.output):
        return bool(pushed) and heads[0][:7] not in pushed
    # A run for a push is titled with its commit's subject, and one for a pull request is not.
    newest, subject = PUSHED_RUN.search(run.output), SUBJECT.match(commit.said) if commit else None
    return bool(newest and subject and newest[2] == "push" and newest[1][:30] != subject[1][:30])


def _still_waiting(run: Run, scene: Scene) -> Run | None:
    """One view may list only the checks that have started, while another, asked just before, shows more queued."""
    if "--watch" in run.words or "watch" in run.words or len(scene.runs) < 2 or scene.runs[0] is not run:
        return None
    before = scene.runs[1]
    is_adjacent = all(each.origin <= before.origin or each.origin >= run.origin for each in scene.executions[:3])
    waited = any(action.inner[:1] == ("sleep",) for each in scene.executions[:1] for action in each.actions)
    is_another_view = Purpose.CI in before.purposes and before.words[:3] != run.words[:3]
    is_unfinished = before.result is Result.UNCLEAR and before.report is not None and before.origin > scene.turn_start
    return before if is_adjacent and is_another_view and is_unfinished and not waited else None
