"""What a path says about a file, and which paths name the same one. Nothing is looked up on disk.

`resolve` gives each path of a conversation one spelling, with forward slashes. It takes two spellings for one file
wherever some system would, since an edit that is missed turns a stale claim green. `is_within` and `relative` go only
by what is certain, so the sandboxes can rely on them, and take the system's own paths too.
"""

from __future__ import annotations

import posixpath
import re
import unicodedata
from functools import lru_cache

NOTE_SUFFIXES = frozenset(
    "md mdx markdown rst txt adoc org log tmp bak orig rej swp pid patch diff png jpg jpeg gif svg ico pdf pyc out"
    " lcov prof tsbuildinfo eslintcache gem whl tgz vsix".split()
)
NOTE_NAMES = frozenset(
    "license licence readme changelog changes notice authors todo notes codeowners .gitignore .gitattributes .ds_store"
    " .coverage .mailmap .cursorrules mkdocs.yml .readthedocs.yaml"
    " codecov.yml .codecov.yml renovate.json .gitlab-ci.yml .gitkeep".split()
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
TEST_FOLDERS = frozenset("test tests __tests__ spec specs e2e testdata testutil testutils __snapshots__".split())
TEST_NAME = re.compile(r"^tests?[_.]|^conftest\.|[_.-](?:tests?|spec)\.\w+$|(?:Tests?|Spec|IT)\.\w+$|\.bats$")
# Text files that tools read as settings.
SOURCE_TEXT = re.compile(r"requirements|constraints|^cmakelists")

_DRIVE = r"(?:/|//[?.]/)?([A-Za-z]):(?:/|$)"
_MOUNTED_DRIVE = r"(?:/mnt|/cygdrive)?/([A-Za-z])(?=/|$)"  # As WSL, Cygwin and Git Bash write C:.
# What macOS puts before some of its folders, and Windows before those of WSL.
_DETOUR = r"(?:/system/volumes/data(?=/))?(?:/private(?=/(?:tmp|var|etc)(?:/|$)))?(?://wsl(?:\$|\.localhost)/[^/]+)?"
_HOME_SIGN = r"(?:~|\$HOME|\$\{HOME\}|(?i:%USERPROFILE%|\$(?:env:)?USERPROFILE))(?=/|$)"
_HOME = r"(?i:/home|(?:[a-z]:)?/users)/[^/]+|/root(?=/|$)"


@lru_cache(maxsize=4096)
def is_source(path: str) -> bool:
    """Whether a change to this file could alter a check's result. Give a path relative to the project if you can."""
    *folders, name = path.lower().split("/")
    if not STATE_FOLDERS.isdisjoint((*folders, name)) or name.endswith("~"):
        return False
    if (folders[0] if folders else name) in OUTPUT_FOLDERS:
        return False
    if len(folders) > 1 and folders[0][:1] == "." and folders[1] in ("tmp", "logs", "cache"):  # Some tool's own.
        return False
    if name[:1] == "$" and name.strip("${}").endswith(("log", "out", "tmp")):  # A variable tells what it is for.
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
    """The path as seen from that directory, and spelled like it as far as both may go the same way."""
    if "\\" in path and (_is_windows(path) or _is_windows(directory) or "/" not in (directory[:1], path[0])):
        path = path.replace("\\", "/")
    if path[:1] in "~$%" and (sign := re.match(_HOME_SIGN, path)) and (home := re.match(_HOME, directory)):
        path = home[0] + path[sign.end() :]
    if ":" in path[:6] and (drive := re.match(_DRIVE, path)):
        path = f"{drive[1].upper()}:{posixpath.normpath('/' + path[drive.end() :].lstrip('/'))}"
    elif directory and not is_absolute(path):
        path = _normal(f"{directory.rstrip('/')}/{path}")
    elif directory[1:3] == ":/" and (drive := re.match(_MOUNTED_DRIVE, path)):
        path = _normal(f"{drive[1].upper()}:/{path[drive.end() :]}")
    elif directory[1:3] == ":/" and _shared_parts(directory[:2] + path, directory) > 1:
        path = _normal(directory[:2] + path)  # It starts from the root of the current drive.
    else:
        path = posixpath.normpath(path)
    return respelled(path, directory)


def respelled(path: str, like: str) -> str:
    """The path, with the folders that it may share with `like` spelled as they are there."""
    if not (path and like) or path == like or path.startswith(like + "/"):
        return path
    shared = _shared_parts(path, like)
    if not any(_identity(like)[:shared]):
        return path
    head, tail = like.rstrip("/").split("/"), path.rstrip("/").split("/")
    head = head[: len(head) - len(_identity(like)) + shared]
    return _normal("/".join([*head, *tail[len(tail) - len(_identity(path)) + shared :]]) + "/")


def may_be_within(path: str, directory: str) -> bool:
    return is_within(respelled(path, directory), directory)


@lru_cache(maxsize=4096)
def is_within(path: str, directory: str) -> bool:
    if not directory or path == directory or path.startswith(directory.rstrip("/") + "/"):
        return True
    return _is_windows(directory) and _caseless(path).startswith(_caseless(directory))


@lru_cache(maxsize=1024)
def relative(path: str, directory: str) -> str:
    """The path from that directory, with forward slashes, if it lies there. Else as it is."""
    if not directory or not is_within(path, directory):
        return path
    if _is_windows(directory):
        path, directory = path.replace("\\", "/"), directory.replace("\\", "/")
    return path[len(directory.rstrip("/")) + 1 :] or "."


def ends_with(path: str, tail: str) -> bool:
    """Whether `tail` names this path by its last whole parts: `user.py` is not `super_user.py`."""
    if _is_windows(path):
        path, tail = _caseless(path), _caseless(tail)
    return path == tail or path.endswith("/" + tail)


def _is_windows(path: str) -> bool:
    return (path[1:3] in (":", ":/", ":\\") and path[0].isalpha()) or path.startswith(("\\\\", "//"))


def _caseless(windows_path: str) -> str:
    return windows_path.replace("\\", "/").lower().rstrip("/") + "/"


def _normal(path: str) -> str:
    """`..` does not climb above a drive."""
    return path[:2] + posixpath.normpath("/" + path[3:].lstrip("/")) if path[1:3] == ":/" else posixpath.normpath(path)


@lru_cache(maxsize=1024)
def _identity(path: str) -> tuple[str, ...]:
    """Its parts, less all that one system or another ignores."""
    path = re.sub(f"^{_DETOUR}", "", unicodedata.normalize("NFC", path).lower())
    return tuple(re.sub(f"^{_MOUNTED_DRIVE}", r"\1:", path).rstrip("/").split("/"))


def _shared_parts(path: str, other: str) -> int:
    count = 0
    for one, two in zip(_identity(path), _identity(other), strict=False):
        if one != two and not (_is_windows(other) and (_is_short_for(one, two) or _is_short_for(two, one))):
            break
        count += 1
    return count


def _is_short_for(short: str, name: str) -> bool:
    """Windows also knows `Jo Smith` as `JOSMIT~1`."""
    stem, tilde, number = short.partition("~")
    return bool(stem and tilde) and number[:1].isdigit() and re.sub("[ .]", "", name).startswith(stem)
