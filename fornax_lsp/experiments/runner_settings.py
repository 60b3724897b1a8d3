"""The files that say what a check demands, as opposed to the code that it checks."""

from __future__ import annotations

import re

from fornax_verifiers.paths import is_test

_SETTINGS = re.compile(
    r"\.?(?:pytest|tox|mypy|ruff|clippy|rustfmt|nextest)\.(?:ini|toml)|setup\.cfg|pyproject\.toml|noxfile\.py"
    r"|package\.json|(?:ts|js|pyright)config[\w.-]*\.json|biome\.jsonc?|phpunit\.xml(?:\.dist)?"
    r"|(?:jest|vitest|playwright|cypress|karma|eslint|prettier|stylelint)\.(?:config|conf|setup|workspace)\.[\w.]+"
    r"|\.(?:flake8|coveragerc|rspec|\w+ignore|(?:eslint|mocha|nyc|c8|prettier|stylelint|pylint)rc[\w.]*)"
    r"|\.(?:golangci|rubocop|pre-commit-config)\.\w+|[Mm]akefile|[Jj]ustfile|.*\.snap"
)


def is_part_of_check(path: str) -> bool:
    return is_test(path) or bool(_SETTINGS.fullmatch(path.rpartition("/")[2]))
