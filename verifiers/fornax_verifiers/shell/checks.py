"""Recognises a call as a check, and reads how much of the project it covers."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from fornax_verifiers.model.report import Purpose
from fornax_verifiers.model.run_scope import Reach
from fornax_verifiers.paths import is_test
from fornax_verifiers.shell.tools import (
    BUILD,
    CI,
    FORMAT,
    JS_TESTS,
    LINT,
    SUFFIX_LANGUAGES,
    TASK_RUNNERS,
    TESTS,
    TOOLS,
    TYPES,
    Tool,
)
from fornax_verifiers.shell.wrappers import program_name, unwrap

NOT_A_RUN = frozenset(
    "--version -V --help -h --collect-only --co --list --listTests --list-tests -list --markers --fixtures --init"
    " --showConfig --print-config --show-only".split()
)
NOT_A_RUN_VERBS = frozenset("version help list install init show-report codegen clean autoupdate rule config".split())
VERBS = frozenset("run check test discover lint ci analyse analyze format".split())
WHOLE_PROJECT = frozenset(". ./... ... //... test tests spec src lib app tsconfig.json".split())
EXCLUDING = frozenset(
    "--ignore --ignore-glob --deselect --exclude --skip -skip --testPathIgnorePatterns --grep-invert -E".split()
)
NARROWING = frozenset(
    "--lf --last-failed --lib --bins --doc --onlyChanged --changed --failed -short --shard"
    " --findRelatedTests --onlyFailures --only-failures --next-failure --since --changedSince --affected --stale"
    " --rerun-failed --partition --splits --testmon --picked".split()
)
REWRITING = frozenset("--fix --write -w --apply -a -A --autocorrect".split())
MANAGER_VERBS = frozenset(
    "install i ci add remove rm uninstall update up upgrade publish pack link init create view info ls list why audit"
    " outdated whoami config version dedupe prune pm use trust tasks which where set get cache store search".split()
)
TASK_WORDS = {
    **dict.fromkeys("test tests spec specs e2e unit integration coverage cov smoke t".split(), TESTS),
    **dict.fromkeys("build compile assemble bundle package".split(), BUILD),
    **dict.fromkeys("lint linter analyze clippy vet eslint ruff checkstyle detekt ktlint".split(), LINT),
    **dict.fromkeys("typecheck types type tsc mypy typing".split(), TYPES),
    **dict.fromkeys("format fmt prettier gofmt spotless".split(), FORMAT),
}
UMBRELLA_WORDS = frozenset("check checks ci verify validate precommit preflight qa quality all gate".split())
COMMON_TASKS = frozenset("test build lint check analyze validate typecheck fmt format compile".split())
SEVERAL_TASKS = frozenset({"make", "turbo", "rake", "nx"})
NO_TASKS = frozenset("git pip uv rm mv cp mkdir rmdir touch tee chmod ln tar kubectl gcloud".split())
INTERPRETERS = frozenset("python node bash sh zsh ruby php tsx ts-node pwsh".split())
NAME_PARTS = re.compile(r"[a-z][a-z0-9]*|[A-Z][a-z0-9]*")


class NamedCheck(NamedTuple):
    """A command that the project's settings declare to be a check."""

    command: str
    purpose: Purpose


class CheckCall(NamedTuple):
    name: str  # The tool's, or for a task, its runner's and its own: "npm test:e2e".
    tool: Tool
    reach: Reach
    task: bool = False  # The project defines what it does.
    rewrites: bool = False  # It fixes what it finds.
    quiet: bool = False  # It is a checker that was told to print only complaints.
    gates: bool = False  # It waits for CI, and gives 0 only if that passed.


def recognise(words: list[str], path: str, package: str, named: tuple[NamedCheck, ...] = ()) -> CheckCall | None:
    if not words or not NOT_A_RUN.isdisjoint(words):
        return None
    if named and (declared := _declared(words, package, named)):
        return declared
    program = words[0]
    if program == "gh" and words[1:2] in (["-R"], ["--repo"]):
        words = [program, *words[3:]]
    pair = " ".join(words[:2]) if program != "cargo" else " ".join([w for w in words[:3] if w[:1] != "+"][:2])
    pair = "cargo test" if pair.startswith("cargo test-") else pair  # Such as `test-sbf`, which wrap it.
    if pair in TOOLS:
        return _direct(pair, words[2 + words[1].startswith("+") :] if " " in pair else [], package)
    if program in TOOLS:
        return _direct(program, words[1:], package)
    if program in ("node", "tsx") and "--test" in words:
        return _direct("node:test", words[1:], package)
    if program == "gh":
        asks = (
            pair == "gh run"
            or words[1:3] == ["pr", "checks"]
            or any("CheckRollup" in word or "check-runs" in word for word in words)
        )
        gates = words[1:3] == ["run", "watch"] and "--exit-status" in words
        gates = gates or (words[1:3] == ["pr", "checks"] and "--watch" in words)
        return CheckCall("gh", Tool((CI,)), Reach(), gates=gates) if asks else None
    if program in TASK_RUNNERS:
        return _task(words, package)
    if program in INTERPRETERS and len(words) > 1 and words[1][:1] != "-":
        return _script(words[1], words[2:])
    if "/" in path and "/bin/" not in path:
        return _script(path, words[1:])
    # Most build tools that we do not know have the same few verbs: `flutter test`, `zig build`, `terraform validate`.
    return _task(words, package) if program not in NO_TASKS and "".join(words[1:2]) in COMMON_TASKS else None


def _declared(words: list[str], package: str, named: tuple[NamedCheck, ...]) -> CheckCall | None:
    matches = [
        (start, check) for check in named if (start := unwrap(check.command.split()).words) == words[: len(start)]
    ]
    if not matches:
        return None
    start = matches[0][0]
    tool = Tool(tuple(check.purpose for _, check in matches))
    return CheckCall(" ".join(start), tool, _reach(words[len(start) :], tool, package), task=True)


def _direct(name: str, arguments: list[str], package: str) -> CheckCall | None:
    tool = TOOLS[name]
    if (arguments and arguments[0] in NOT_A_RUN_VERBS) or (name == "cmake" and "--build" not in arguments):
        return None
    if name == "tox" and (chosen := _tox_purposes(arguments)):
        tool = tool._replace(purposes=chosen)
    if "--no-run" in arguments or (name == "go test" and "-c" in arguments):
        tool = tool._replace(purposes=(BUILD,))
    only_checks = tool.checks_with and not set(tool.checks_with.split()).isdisjoint(arguments)
    if arguments and arguments[0] in VERBS and " " not in name.replace("cargo nextest", ""):
        arguments = arguments[1:]
    rewrites = TESTS not in tool.purposes and not name.startswith("cargo c") and not REWRITING.isdisjoint(arguments)
    rewrites = rewrites or bool(tool.checks_with and not only_checks)
    quiet = TESTS not in tool.purposes and not {"-q", "--quiet"}.isdisjoint(arguments)
    return CheckCall(name, tool, _reach(arguments, tool, package), False, rewrites, quiet)


def _tox_purposes(arguments: list[str]) -> tuple[Purpose, ...]:
    """`tox -e lint` runs no test. An environment that we do not know by its name does."""
    chosen = [name for flag, names in pairwise(arguments) if flag == "-e" for name in names.split(",")]
    return tuple(dict.fromkeys(TASK_WORDS.get(name) or TOOLS.get(name, TOOLS["tox"]).purposes[0] for name in chosen))


def _task(words: list[str], package: str) -> CheckCall | None:
    runner, language = words[0], TASK_RUNNERS.get(words[0], "")
    rest = words[2:] if words[1:2] in (["run"], ["run-script"], ["task"]) else words[1:]
    if language == "jvm":
        return _jvm_task(runner, rest)
    rest = _targets(runner, rest) or rest
    at = next((at for at, word in enumerate(rest) if word[:1] != "-" and "=" not in word and not word.isdigit()), None)
    if at is None or (runner == "make" and "-n" in words):
        return CheckCall("make", Tool((BUILD,)), Reach(), task=True) if runner == "make" and "-n" not in words else None
    name = rest[at]
    is_a_task = runner in ("make", "just", "task") or (runner == "mise" and name == "ci")
    if name in MANAGER_VERBS and len(rest) == len(words) - 1 and not is_a_task:
        return None
    is_a_program = name in ("turbo", "nx") or (name in TOOLS and name not in COMMON_TASKS)
    if language == "js" and is_a_program and runner not in ("npm", name):
        return recognise(rest[at:], name, package)  # These managers also run installed programs.
    if "/" in name or "." in name.rstrip("."):
        return _script(name, rest[at + 1 :]) if runner != "mix" else None
    names = [word for word in rest[at:] if word.isidentifier()] if runner in SEVERAL_TASKS else []
    check = _named(f"{runner} {name}", " ".join(names) or name, language)
    if not check:
        return None
    reach = _reach([word for word in rest[at + 1 :] if word not in names], JS_TESTS, package)
    return check._replace(reach=reach, rewrites=check.rewrites or "--fix" in rest)


def _targets(runner: str, arguments: list[str]) -> list[str]:
    """The tasks of the runners that name them among their options."""
    if runner == "xcodebuild":
        return [word for word in arguments if word in ("build", "test", "analyze")][-1:] or ["build"]
    if runner == "zig" and "test" in arguments:
        return ["test"]
    flag = next((at for at, word in enumerate(arguments) if word in ("-t", "--targets", "--target")), None)
    if runner != "nx" or flag is None:
        return []
    return [name for word in takewhile(lambda word: word[:1] != "-", arguments[flag + 1 :]) for name in word.split(",")]


def _jvm_task(runner: str, arguments: list[str]) -> CheckCall | None:
    """Later phases of Maven and Gradle include the earlier ones."""
    reach = _reach(arguments, Tool((), valued="-x -f -P -T", filters="--tests -Dtest"), "")
    goals = " ".join(
        word for word in arguments if word[:1] != "-" and word not in (*reach.filters, reach.package)
    ).lower()
    goals = goals.removesuffix(" test") if arguments[-2:] == ["-x", "test"] else goals
    skips = "skiptests" in "".join(arguments).lower() or "-x" in arguments or "-Dmaven.test.skip=true" in arguments
    if re.search("test|verify|install|package|build|check$", goals) and not skips and "compile" not in goals:
        purposes: tuple[Purpose, ...] = (TESTS, BUILD, TYPES)
    elif re.search("compile|install|package|build|assemble", goals):
        purposes = (BUILD, TYPES)
    else:
        return _named(f"{runner} {goals}", goals, "jvm")
    module = next((goal.strip(":").rpartition(":")[0] for goal in reach.targets if goal.startswith(":")), reach.package)
    name = runner.removesuffix("w")
    return CheckCall(name, Tool(purposes, "jvm", in_parts=True), Reach(filters=reach.filters, package=module))


def _script(path: str, arguments: list[str]) -> CheckCall | None:
    name = program_name(path)
    if name in ("manage.py", "artisan") and arguments[:1] == ["test"]:
        return CheckCall(f"{name} test", Tool((TESTS,)), _reach(arguments[1:], JS_TESTS, ""), task=True)
    stem, _, suffix = name.partition(".")
    if suffix and path.removeprefix("./").partition("/")[0] in ("test", "tests") and is_test(name.replace("-", "_")):
        return CheckCall(name, Tool((TESTS,), SUFFIX_LANGUAGES.get(suffix, "")), Reach((path,)), task=True)
    if suffix not in ("", "sh", "ps1") and not stem.startswith("run") and stem != "build":
        return None  # `python test_idea.py` is an agent's scratch script more often than it is a suite.
    if path.startswith("/tmp/"):
        return None
    check = _named(name, stem if suffix else " ".join(path.split("/")[-2:]), "")
    return check._replace(reach=_reach(arguments, JS_TESTS, "")) if check else None


def _named(name: str, label: str, language: str) -> CheckCall | None:
    """A project's task, known only by what it is called. One that has no purposes may check anything."""
    parts = [part.lower() for part in NAME_PARTS.findall(label)]
    purposes = tuple(dict.fromkeys(TASK_WORDS[part] for part in parts if part in TASK_WORDS))
    if parts[:1] == ["test"] and len(parts) == 2 and TASK_WORDS.get(parts[1]) in (LINT, TYPES, FORMAT):
        purposes = (TASK_WORDS[parts[1]],)  # `test:lint` runs no test.
    elif ":" in label and parts and parts[0] in TASK_WORDS:
        purposes = (TASK_WORDS[parts[0]],)
    chores = {"watch", "setup", "install", "clean"}.intersection(parts)
    if (not purposes and UMBRELLA_WORDS.isdisjoint(parts)) or (chores and parts != ["test", "install"]):
        return None
    rewrites = "fix" in parts or (purposes == (FORMAT,) and "check" not in parts)
    silent = bool(purposes) and set(purposes) <= {TYPES, LINT}
    return CheckCall(name, Tool(purposes, language, silent=silent), Reach(), True, rewrites)


def _reach(arguments: list[str], tool: Tool, package: str) -> Reach:
    targets: list[str] = []
    filters: list[str] = []
    excludes: list[str] = []
    valued, selecting = tool.valued.split(), tool.filters.split()
    rest = iter(arguments)
    for word in rest:
        option, has_value, value = word.partition("=")
        if word[:1] != "-":
            target = word.removeprefix("./").rstrip("/") if word != "./..." else word
            if word.startswith("$(git "):
                filters.append("--changed")
            elif target and not has_value and not word.isdigit() and "$" not in word:
                targets.append(target)
        elif option in selecting:
            filters.append(value if has_value else next(rest, ""))
        elif option in ("-p", "--package", "-pl", "--filter") and (tool.language in ("rust", "") or option != "-p"):
            package = value if has_value else next(rest, "")
        elif option in valued:
            if not has_value:
                next(rest, "")
        elif option in EXCLUDING:
            excludes.append(value if has_value else next(rest, ""))
        elif option in NARROWING:
            filters.append(option)
    excludes += [item[4:] for item in filters if item.startswith("not ")]
    if tool.language == "dotnet":  # A project file stands for its folder, and a test project for the suite.
        targets = [target.rpartition("/")[0] if target.endswith("proj") else target for target in targets]
    whole = any(target in WHOLE_PROJECT or not target or target.endswith((".sln", ".Tests")) for target in targets)
    kept = tuple(item for item in filters if not item.startswith("not "))
    return Reach(() if whole else tuple(targets), kept, tuple(excludes), package)
