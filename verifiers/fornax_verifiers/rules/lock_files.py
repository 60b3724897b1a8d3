"""No edit tool writes a lock file, so a change to one shows only in output."""

from __future__ import annotations

import re

from fornax_verifiers.rules.judgement import VERIFIED, Judgement, code, evidence
from fornax_verifiers.rules.scene import Scene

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
}
REWROTE = {
    "cargo": r"(?m)^ +(?:Updating|Adding|Removing) \S+ v\d.*",
    "uv": r"(?m)^(?:Updated|Added|Removed) \S+ v\d.*",
    "poetry": r"(?m)^Writing lock file",
}


def judge_lock_file(name: str, scene: Scene) -> Judgement | None:
    """Confirms a change if its keeper ran in this turn and said so, or if git listed the file afterwards."""
    keeper = KEEPERS.get(name.rpartition("/")[2], "")
    if not keeper:
        return None
    ran = [
        each
        for each in scene.executions
        if each.origin > scene.turn_start
        if any(step.ran and step.inner[:1] == (keeper,) and "--dry-run" not in step.inner for step in each.actions)
    ]
    file = re.escape(name)
    listed = rf"(?m)^ *+(?:(?:[AM]{{1,2}}|\tmodified:) ++(?:\S*/)?{file}$|(?:\S*/)?{file} ++\| .*)"
    for text in scene.texts if ran else ():
        if text.origin < ran[-1].origin or text.own or text.paths:
            continue
        is_its_own = keeper in REWROTE and any(each.account is text.account for each in ran)
        line = (is_its_own and re.search(REWROTE[keeper], text.text)) or re.search(listed, text.text)
        if line:
            rationale = f"`{keeper}` ran, and {code(line[0])} shows that {code(name)} changed."
            return Judgement(VERIFIED, "file_changed", rationale, (evidence(text, line[0], line[0]),))
    return None
