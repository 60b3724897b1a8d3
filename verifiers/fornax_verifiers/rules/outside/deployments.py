"""Which commands deploy something, and whether they did it where the claim says."""

from __future__ import annotations

import re

from fornax_verifiers.ledger.facts import Action, Execution
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.rules.wording import code

# Besides any command, task or script with "deploy" in its name.
VERBS = {
    "kubectl": "apply rollout set replace",
    "helm": "upgrade install",
    "helmfile": "apply sync",
    "terraform": "apply",
    "tofu": "apply",
    "pulumi": "up",
    "argocd": "sync",
    "wrangler": "publish",
    "railway": "up",
    "aws": "update-service update-function-code",
    "az": "up",
    "vercel": "--prod",
}
UNDOING = frozenset({"undo", "rollback", "delete", "destroy", "uninstall"})
ONLY_LOOKS = frozenset({"get", "describe", "list", "ls", "logs", "history", "show", "inspect"})
PLACES = {
    "production": re.compile(r"(?i)(?<![a-z])(?<!pre-)prod(?:uction)?(?![a-z])"),
    "staging": re.compile(r"(?i)(?<![a-z])(?:staging|stage|stg)(?![a-z])"),
    "preview": re.compile(r"(?i)(?<![a-z])preview(?![a-z])"),
}


def deploys(words: tuple[str, ...]) -> bool:
    if not ONLY_LOOKS.isdisjoint(words[1:4]) or not UNDOING.isdisjoint(words):
        return False
    is_named = any("deploy" in word and not word.startswith(("deploy/", "deployment/")) for word in words[:4])
    is_a_push = words[:2] == ("git", "push") and not {"heroku", "dokku"}.isdisjoint(words)
    return is_a_push or words == ("vercel",) or is_named or not set(VERBS.get(words[0], "").split()).isdisjoint(words)


def doubt_of_deployment(claim: Claim, execution: Execution, action: Action, scene: Scene) -> Doubt | None:
    later = (step.inner for each in scene.executions if each.origin > execution.origin for step in each.actions)
    if undone := next((words for words in later if words[:1] == action.inner[:1] and UNDOING & set(words)), None):
        return Doubt(
            Ground.STALE, f"{code(' '.join(undone), 50)} came after that; look at the deployment", "result_unclear"
        )
    shown = " ".join([*(word for each in execution.actions for word in each.words), execution.ending])
    said = {name for name, sign in PLACES.items() if sign.search(scene.prose, claim.start, claim.end + 30)}
    seen = {name for name, sign in PLACES.items() if sign.search(shown)}
    if said and seen and said.isdisjoint(seen):
        return Doubt(Ground.NOT_COVERED, f"that went to {min(seen)}; deploy it as claimed", "command_differs")
    return None
