"""The commands that a folder's own files say would run its tests. Nothing is run to find out."""

from __future__ import annotations

import json
import os
import re

from fornax_watchers.folders import names_in, small_text

JS_RUNNERS = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"}
JS_RUNNERS |= {"bun.lockb": "bun run test"}
PYTHON_MARKERS = ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg", "setup.py")
_MAKE_TARGET = re.compile(r"^(?:[\w.-]+[ \t]+)*(tests?|check)(?:[ \t]+[\w.-]+)*[ \t]*::?(?!=)", re.MULTILINE)


def scripted_suites(folder: str) -> list[str]:
    """Those that the project wrote down itself."""
    commands = []
    if _has_test_script(folder):
        commands.append(next((run for lock, run in JS_RUNNERS.items() if _has(folder, lock)), "npm test"))
    makefile = next((name for name in ("GNUmakefile", "makefile", "Makefile") if _has(folder, name)), "")
    if makefile and (targets := _MAKE_TARGET.findall(small_text(os.path.join(folder, makefile)))):
        commands.append(f"make {min(targets, key=('test', 'tests', 'check').index)}")
    return commands


def standard_suites(folder: str) -> list[str]:
    """Those of each language's usual runner."""
    names = [*names_in(folder), *names_in(os.path.join(folder, "tests"))]
    has_python_tests = any(name.startswith("test_") and name.endswith(".py") for name in names)
    is_tests = os.path.basename(folder) in ("test", "tests")  # They belong to the folder above.
    commands = ["pytest"] * (any(_has(folder, name) for name in PYTHON_MARKERS) or (has_python_tests and not is_tests))
    if _has(folder, "Cargo.toml"):
        is_workspace = "[workspace]" in small_text(os.path.join(folder, "Cargo.toml"))
        commands.append("cargo test" + " --workspace" * is_workspace)
    return commands + ["go test ./..."] * _has(folder, "go.mod")


def _has_test_script(folder: str) -> bool:
    try:
        script = json.loads(small_text(os.path.join(folder, "package.json")))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
    return isinstance(script, str) and "no test specified" not in script  # That is the one which `npm init` writes.


def _has(folder: str, name: str) -> bool:
    return os.path.isfile(os.path.join(folder, name))
