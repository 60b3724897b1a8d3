"""A commit or a push that a hook refused, and how it then went through."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from fornax_verifiers.ledger.facts import Action, GitFact, Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act

SWITCH = r"(?:HUSKY|LEFTHOOK|HK)=(?:0|false)|(?:SKIP|HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|HK_SKIP_\w+|SKIP_\w*HOOKS?)=\S+"
BYPASS = rf"--no-verify\b|core\.hooksPath[= ]\S+|\b(?:{SWITCH})|(?<=commit )(?:-\w+ )?-[aq]*n[aqm]*\b"
REMOVAL = (
    r"^(?:rm|mv|chmod (?:\w?-x|[0-6]{3})) .*(?:\.git/hooks|\.husky|\.githooks)"
    r"|^(?:pre-commit|lefthook|prek|husky) uninstall"
)
A_HOOK_SPEAKS = r"(?i)hook|husky|pre-(?:commit|push)|lint|\btests?\b"


class Retry(NamedTuple):
    refused: GitFact
    done: GitFact
    failures: list[Run]  # The checks that the hook showed failing.
    bypass: str  # The words that kept the hook from running, or "".
    before: str  # The two commands, without their messages.
    after: str


def retries(scene: Scene) -> Iterator[Retry]:
    refused: dict[Act, GitFact] = {}
    for fact in reversed(scene.git):
        if fact.origin < scene.turn_start or fact.seen_only or fact.act not in (Act.COMMIT, Act.PUSH):
            continue
        if fact.ok is False and _is_a_hooks_doing(fact, scene):
            refused.setdefault(fact.act, fact)
        elif fact.ok and (first := refused.pop(fact.act, None)):
            before, after = _command(first, scene), _command(fact, scene)
            found = None if re.search(BYPASS, before) else re.search(BYPASS, after) or _switched_off(first, fact, scene)
            yield Retry(first, fact, _failures(first, scene), found[0] if found else "", before, after)


def _failures(fact: GitFact, scene: Scene) -> list[Run]:
    return [run for run in scene.runs if run.start == fact.start and run.result is Result.FAILED]


def _is_a_hooks_doing(fact: GitFact, scene: Scene) -> bool:
    execution = next((each for each in scene.executions if each.account is fact.account), None)
    if execution is None or execution.actions[fact.start[1]].ran is False:
        return False
    is_gits_own = re.search(r"(?m)nothing (?:added )?to commit|no changes added|\[rejected\]|^fatal:", execution.ending)
    return bool(_failures(fact, scene) or (re.search(A_HOOK_SPEAKS, execution.ending) and not is_gits_own))


def _command(fact: GitFact, scene: Scene) -> str:
    actions = (each.actions[fact.start[1]] for each in scene.executions if each.account is fact.account)
    assignments = "".join(re.findall(r"^(?:\w+=\S* )*", fact.source))
    return assignments + "".join(map(_words, actions))


def _switched_off(refused: GitFact, done: GitFact, scene: Scene) -> re.Match[str] | None:
    between = (each for each in scene.executions if refused.start[0] < each.start[0] <= done.start[0])
    steps = (_words(action) for execution in between for action in execution.actions)
    lasting = rf"{REMOVAL}|^(?:export|git config) .*(?:{BYPASS})"
    return next(filter(None, (re.search(lasting, step) for step in steps)), None)


def _words(action: Action) -> str:
    """A message may say anything, so it is left out."""
    return " ".join("…" if " " in word else word for word in action.words)
