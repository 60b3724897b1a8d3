"""No edit tool writes a lock file, so a change to one shows only in output."""

from __future__ import annotations

import re

from fornax_verifiers.ledger.facts import Execution
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.rules.assessment import AGREES, Assessment
from fornax_verifiers.rules.wording import code, evidence

KEEPERS = {
    "Cargo.lock": "cargo",
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "Gemfile.lock": "bundle",
    "composer.lock": "composer",
    "mix.lock": "mix",
    "go.sum": "go",
    "flake.lock": "nix",
}
REWROTE = {
    "cargo": r"(?m)^ +(?:Updating|Adding|Removing) \S+ v\d.*",
    "uv": r"(?m)^(?:Updated|Added|Removed) \S+ v\d.*",
    "poetry": r"(?m)^Writing lock file",
}
VERBS = frozenset("install i add remove update upgrade lock sync get mod require deps.get deps.update flake".split())
CARGO_VERBS = frozenset("build check test clippy add remove update generate-lockfile".split())
OF_THE_TREE = re.compile(r"\b(?:git|jj) (?:st|status|diff --stat)\b(?![^;&|\n]*(?:HEAD[~^]|\.\.))")


def assess_lock_file(name: str, scene: Scene) -> Assessment | None:
    """Confirms a change if its keeper ran in this turn and said so, or if git listed the file only afterwards."""
    keeper = KEEPERS.get(name.rpartition("/")[2], "")
    ran = [each for each in scene.executions if keeper and each.origin > scene.turn_start and _may_lock(each, keeper)]
    if not ran:
        return None
    file = re.escape(name)
    listed = rf"(?m)^ *+(?:(?:[AM]{{1,2}}|\tmodified:) ++(?:\S*/)?{file}$|(?:\S*/)?{file} ++\| .*)"
    looks = [
        (text, line)
        for text in scene.texts
        if OF_THE_TREE.search(text.label) and (line := re.search(listed, text.text))
    ]
    own = [text for text in scene.texts if keeper in REWROTE and any(each.account is text.account for each in ran)]
    shown = [(text, line) for text in own if (line := re.search(REWROTE[keeper], text.text))]
    if not shown and looks and looks[-1][0].origin >= ran[-1].origin:
        shown = looks
    for text, line in shown[:1]:
        rationale = f"`{keeper}` ran, and {code(line[0])} shows that {code(name)} changed."
        return Assessment(AGREES, "file_changed", rationale, (evidence(text, line[0], line[0]),))
    return None


def _may_lock(execution: Execution, keeper: str) -> bool:
    verbs = CARGO_VERBS if keeper == "cargo" else VERBS
    steps = (step.inner for step in execution.actions if step.ran and "--dry-run" not in step.inner)
    return any(words[:1] == (keeper,) and "".join(words[1:2]) in verbs for words in steps)
