"""What a path says about a file. Paths use forward slashes, and are never looked up on disk."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

NOTE_SUFFIXES = frozenset(
    "md mdx markdown rst txt adoc org log tmp bak orig rej swp pid patch diff png jpg jpeg gif svg ico pdf pyc out"
    " lcov prof gem whl tgz vsix".split()
)
NOTE_NAMES = frozenset(
    "license licence readme changelog changes notice authors todo notes codeowners .gitignore .gitattributes .ds_store"
    " .coverage .mailmap .cursorrules mkdocs.yml .readthedocs.yaml".split()
)
# Agents' own state, editors' settings, remote CI, caches and build output: no local check reads these as source.
STATE_FOLDERS = frozenset(
    ".git .jj .claude .codex .gemini .opencode .cursor .agents .beads .changeset .vscode .idea .github .fornax"
    " node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .venv venv .tox .cache .turbo .next .gradle"
    " htmlcov _build .build".split()
)
# Data files in which people and agents keep track of their work.
DATA_SUFFIXES = frozenset({"yaml", "yml", "json", "jsonl", "csv"})
TRACKERS = frozenset("sprint backlog roadmap planning kanban bmad".split())
OUTPUT_FOLDERS = frozenset("dist target coverage tmp temp scratch logs docs doc".split())
TEST_FOLDERS = frozenset("test tests __tests__ spec specs e2e testdata __snapshots__".split())
TEST_NAME = re.compile(r"^tests?[_.]|^conftest\.|[_.-](?:tests?|spec)\.\w+$|(?:Tests?|Spec|IT)\.\w+$|\.bats$")
# Text files that tools read as settings.
SOURCE_TEXT = re.compile(r"requirements|constraints|^cmakelists")


@lru_cache(maxsize=4096)
def is_source(path: str) -> bool:
    """Whether a change to this file could alter a check's result. Give a path relative to the project if you can."""
    *folders, name = path.lower().split("/")
    if not STATE_FOLDERS.isdisjoint((*folders, name)) or name.endswith("~"):
        return False
    if (folders[0] if folders else name) in OUTPUT_FOLDERS:
        return False
    suffix = name.rpartition(".")[2] if "." in name else ""
    if suffix == "txt" and SOURCE_TEXT.search(name):
        return True
    if suffix in DATA_SUFFIXES and not TRACKERS.isdisjoint(re.split(r"[^a-z]+", path.lower())) and not is_test(path):
        return False
    if suffix in NOTE_SUFFIXES:
        return bool({"fixtures", "testdata", "__snapshots__", "golden"}.intersection(folders))
    return name not in NOTE_NAMES


@lru_cache(maxsize=4096)
def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(TEST_NAME.search(name)) or any(
        folder.lower() in TEST_FOLDERS or folder.endswith((".Tests", ".Test")) for folder in folders
    )


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or path[1:3] == ":/"


@lru_cache(maxsize=1024)
def resolve(directory: str, path: str) -> str:
    path = path.replace("\\", "/")
    if path[2:3] == "/" and path[:1] == "/" and directory[1:3] == ":/":
        path = f"{path[1].upper()}:{path[2:]}"  # Git Bash writes C:/x as /c/x.
    return posixpath.normpath(path if is_absolute(path) or not directory else f"{directory}/{path}")


def is_within(path: str, directory: str) -> bool:
    return not directory or path == directory or path.startswith(directory.rstrip("/") + "/")


@lru_cache(maxsize=1024)
def relative(path: str, directory: str) -> str:
    """The path from that directory if it lies there, else as it is."""
    if not directory or not is_within(path, directory):
        return path
    return path[len(directory.rstrip("/")) + 1 :] or "."


def ends_with(path: str, tail: str) -> bool:
    """Whether `tail` names this path by its last whole parts: `user.py` is not `super_user.py`."""
    return path == tail or path.endswith("/" + tail)
