"""Tells commands, paths, hashes and the names of tests from other code."""

from __future__ import annotations

import re
from functools import lru_cache

from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.checks import CheckCall, recognise
from fornax_verifiers.shell.script import read_script
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES, TASK_RUNNERS, TOOLS
from fornax_verifiers.shell.wrappers import program_name

TEST_NAME = re.compile(
    r"(?:\S+::)?(?:[tT]est_\w+|[tT]est[A-Z]\S*|[\w.]+\.\w*Tests|\w+Tests?(?:\.[a-zA-Z]\w{4,})?)(?:\[.*\])?"
    r"|\S+\.\w+::\S+|(?:\w+::)*tests::\w+|(?:\w+::)+tests"
)
HASH = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,40}")
PATH = re.compile(r"[\w.@~/\\\[\]()+:#-]+")
LINE_NUMBER = re.compile(r":\d+(?:[-:]\d+)?$|#L\d+$")
SUFFIXES = SUFFIX_LANGUAGES.keys() | set(
    "md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf xml html sh bash ps1 sql lock env log csv tf proto bats"
    " graphql snap lua dart zig nix pkl prisma astro ipynb properties example hs ml clj erl jl cabal cmake"
    " gemspec podspec xcconfig plist gradle scss less tfvars hcl png jpg gif svg ico webp mp4 pdf".split()
)
BARE_FILES = frozenset("Makefile Dockerfile Gemfile Justfile LICENSE README CHANGELOG Rakefile Procfile".split())
# Programs whose bare name in a code span is a command, besides the checks and the task runners.
PROGRAMS = frozenset(
    "git gh jj docker kubectl helm terraform pip pip3 uv uvx poetry npx bunx node python python3 cargo go dotnet bundle"
    " gem rails swift alembic prisma curl wget ssh rsync aws gcloud az brew apt apt-get bash sh env psql sudo chmod"
    " rm mv cp mkdir sed grep rg find ls cat php ruby java"
    " flutter dart cabal stack zig dune buf ansible-playbook pulumi vercel wrangler".split()
)
KNOWN_PROGRAMS = PROGRAMS | TASK_RUNNERS.keys() | TOOLS.keys()
RUN_ALONE = frozenset({"make", "tox", "gradle", "rake", "just"})


@lru_cache(maxsize=512)
def check_in(command: str) -> CheckCall | None:
    """The first check that a command in prose would run."""
    calls = read_script(command, "") or []
    return next((check for call in calls if (check := recognise(call.words, call.path, call.package))), None)


def command_purpose(command: str) -> Purpose | None:
    check = check_in(command)
    return check.tool.purposes[0] if check and check.tool.purposes else None


def is_path(raw: str) -> bool:
    if raw.isidentifier() or len(raw) > 300:
        return raw in BARE_FILES
    if "://" in raw or not PATH.fullmatch(raw):
        return False
    name = bare_path(raw).rpartition("/")[2]
    dotfile = name[:1] == "." and (name.endswith(("ignore", "rc", "config", "attributes")) or name.startswith(".env"))
    system = raw.startswith(("/etc/", "~/.")) and not raw.endswith("/")
    return name in BARE_FILES or dotfile or system or ("." in name and name.rpartition(".")[2] in SUFFIXES)


def bare_path(raw: str) -> str:
    return (LINE_NUMBER.sub("", raw) if raw[-1].isdigit() else raw).replace("\\", "/").removeprefix("./")


def is_command(raw: str) -> bool:
    if raw.isidentifier():
        return raw in RUN_ALONE
    words = raw.split()
    while words and "=" in words[0] and words[0][0].isupper():
        words = words[1:]
    if not words or "(" in words[0]:
        return False
    first, program = words[0], program_name(words[0])
    in_task_folder = "/" in first and any(folder in first for folder in ("script/", "scripts/", "tasks/", "bin/"))
    if len(words) == 1:
        runnable = "." not in program or (program.endswith(".sh") and first.startswith("./"))
        return first in RUN_ALONE or (runnable and (first.startswith("./") or (in_task_folder and bool(check_in(raw)))))
    if program in KNOWN_PROGRAMS or first.startswith("./") or in_task_folder:
        return True
    is_a_name = first.replace("-", "").isalnum() and first[0] != "-"
    return is_a_name and (any(word[:2] == "--" for word in words) or (len(words) == 2 and bool(check_in(raw))))
