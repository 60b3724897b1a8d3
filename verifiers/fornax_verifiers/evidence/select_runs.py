"""Which runs a claim's subject refers to."""

from __future__ import annotations

import re

from fornax_verifiers.claims.text.code_spans import check_in
from fornax_verifiers.evidence.command_lines import command_words, is_same_command
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.printed_results import view_of_ci
from fornax_verifiers.evidence.scope import TOP_PACKAGES, base_of, covers, includes, is_narrowed, package_in, package_of
from fornax_verifiers.evidence.task_runs import implied_runs
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.runs import HOOK_RUNNERS
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Subject
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import ends_with, is_test, resolve
from fornax_verifiers.shell.tools import SYNTAX_CHECKS

LANGUAGES = {
    **{name: name for name in ("python", "rust", "go", "ruby", "php", "elixir", "swift", "dotnet")},
    **dict.fromkeys(("js", "javascript", "typescript", "ts", "node", "frontend", "react", "npm"), "js"),
    **dict.fromkeys(("java", "kotlin", "maven", "gradle", "jvm"), "jvm"),
    **dict.fromkeys(("shell", "bash"), ""),
    "cargo": "rust",
}
LEVELS = frozenset({"e2e", "integration"})
PLACES = TOP_PACKAGES - {"app"} | LEVELS
SYNONYMS = {"e2e": {"playwright", "cypress"}, "frontend": {"ui", "web", "client"}, "backend": {"server", "api"}}
EMPTY_WORDS = words_of(
    "test spec run src existing new remaining other current relevant affected updated previously failing"
)
# Words that pick out tests by their bearing on the work, and so fit any run that the agent chose.
RELATIVE_WORDS = EMPTY_WORDS | words_of(
    "focused targeted related local regression added changed modified touched specific individual selected actual real"
    " original previous old same unit smoke quick fast last final first second flaky gated source fixed broken failed"
    " solution project repo repository workspace codebase own corresponding associated dependent impacted"
    " adjacent neighboring neighbouring nearby surrounding sibling third fourth earlier prior background negative"
    " positive phase step baseline dedicated narrow additional extra change"
)
FRONT_ENDS = {
    "eslint": "next lint",
    "rustfmt": "cargo fmt",
    "gofmt": "go fmt",
    "prek": "pre-commit",
    "pre-commit": "prek",
}
COMPILERS = frozenset({"tsc", "cargo check", "cargo build", "go build"})


def runs_about(subject: Subject, scene: Scene) -> list[Run]:
    runs = scene.started_runs
    if subject.command:
        return _runs_of_command(subject.command, runs)
    if "syntax" not in subject.places:
        runs = [run for run in runs if run.name not in SYNTAX_CHECKS]
    if subject.purpose in (Purpose.CI, None) and (view := view_of_ci(scene)):
        runs = sorted([*runs, view], key=lambda run: run.start, reverse=True)
    if subject.purpose and (implied := implied_runs(scene)):
        runs = sorted(runs + implied, key=lambda run: run.start, reverse=True)
    if subject.tool:
        runs = [run for run in runs if _uses(run, subject.tool)] or _before_a_commit(subject, scene)
        if any(_uses(run, subject.tool) for run in runs):  # "Ruff" is a linter and a formatter.
            runs = [run for run in runs if subject.purpose in run.purposes] or runs
    elif subject.purpose:
        runs = [run for run in runs if subject.purpose in run.purposes and _shows(run, subject.purpose)]
    else:
        runs = [run for run in runs if not run.rewrites or Purpose.LINT in run.purposes]
    if subject.purpose is Purpose.CI:
        return runs or _local_ci(scene)
    for name in scope_names(subject):
        runs = _holding(name, runs, scene)
    # A run that picks tests by two of the words, as `-run TestSSHDocker` does, is meant whatever their level.
    said = words_of(" ".join(subject.words)) - RELATIVE_WORDS if len(subject.words) > 2 else frozenset()
    picking = [run for run in runs if said and len(said & words_of(" ".join(run.reach.filters))) > 1]
    for word in subject.places:
        described = _described_by(word, runs, scene)
        runs = [run for run in runs if run in described or run in picking] if picking and word in LEVELS else described
    return runs


def qualifiers(subject: Subject) -> list[str]:
    """The words that pick out some of a runner's tests, as its language or a label that names no place does not."""
    return [word for word in subject.words if word not in LANGUAGES] + [
        word for word in subject.labels if word in PLACES
    ]


def scope_names(subject: Subject) -> list[str]:
    """The names that can be of tests, files or packages, as flags and messages cannot."""
    return [name for name in subject.names if name[0] != "-" and not any(mark in name for mark in " =(")]


def names_it(run: Run, name: str, scene: Scene) -> bool:
    """Whether the command line itself picks out that test, file or package."""
    return mentions(f"{_limits(run, scene)} {run.name}", name) or name.rstrip("/").rpartition("/")[2] == package_of(
        run, scene.root
    )


def own_words(run: Run, scene: Scene) -> frozenset[str]:
    return words_of(" ".join([_limits(run, scene), *sorted(run.tools)]))


def _limits(run: Run, scene: Scene) -> str:
    return " ".join([*run.reach.targets, *run.reach.filters, run.reach.package, scene.name(run.cwd)])


def _local_ci(scene: Scene) -> list[Run]:
    """Where nothing was pushed and GitHub was not asked, "CI" is the project's task of that name."""
    if any(action.inner[:1] == ("gh",) for each in scene.executions for action in each.actions):
        return []
    is_local = all(fact.act is not Act.PUSH for fact in scene.git)
    tasks = (run for run in scene.started_runs if is_local and run.task and run.origin > scene.turn_start)
    return [run for run in tasks if "ci" in words_of(run.name)]


def _before_a_commit(subject: Subject, scene: Scene) -> list[Run]:
    """Where no tool of that name ran, "pre-commit" means the checks in git's hook, or the routine before a commit."""
    runs = [run for run in scene.started_runs if run.origin > scene.turn_start and subject.tool == "pre-commit"]
    if hooks := [run for run in runs if run.words[:1] == ("git",)]:
        return [run for run in hooks if run.account is hooks[0].account]
    steps = (word for each in scene.executions[:40] if runs for action in each.actions for word in action.inner)
    has_hooks = any(word in ("--no-verify", "prek") or ("pre-commit" in word and " " not in word) for word in steps)
    return runs if len({run.purposes[:1] for run in runs}) > 2 and not has_hooks else []


def runs_of_hooks(runs: list[Run]) -> list[Run]:
    """That "the hooks passed" is shown by a hook runner, or by a commit that ran them."""
    return [
        run for run in runs if run.words[:1] == ("git",) or not HOOK_RUNNERS.isdisjoint({*run.tools, *run.words[:1]})
    ]


def _uses(run: Run, tool: str) -> bool:
    """`tool` may also be the name of a task: "test:e2e", or just "lint"."""
    if FRONT_ENDS.get(tool) in run.tools:
        return True
    if any(
        tool in re.split("[ /]", name) or name.endswith(":" + tool) or name.startswith(tool + "-cli")
        for name in run.tools
    ):
        return True
    kind = tool.partition(":")[0] if ":" not in run.name else tool
    return any(kind in (purpose, purpose.rstrip("s")) for purpose in run.purposes[:1])


def _shows(run: Run, purpose: Purpose) -> bool:
    """A run that fails at what it is for shows little of the rest: a failing linter, nothing of the build."""
    if purpose is run.purposes[0] or run.result is Result.PASSED:
        return True
    # Tests that ran were compiled first.
    has_run = run.is_tests and run.result is Result.FAILED and run.lists_every_failure
    return (
        run.is_broken
        or (has_run and purpose is Purpose.BUILD)
        or bool(run.report and run.report.purpose is purpose)
        or (run.result is Result.FAILED and bool(run.tools & COMPILERS))
    )


def _holding(name: str, runs: list[Run], scene: Scene) -> list[Run]:
    """A quiet runner names a test only when it fails, so a run holds whatever a run that it covers held."""
    naming = [run for run in runs if names_it(run, name, scene)]
    holding = [run for run in runs if run in naming or _may_hold(run, name, naming, scene)]
    failing = [run for run in holding if run.result is Result.FAILED][:5]
    return [run for run in runs if run in holding or any(covers(run, other) for other in failing)]


def _may_hold(run: Run, name: str, naming: list[Run], scene: Scene) -> bool:
    """Whether a run that does not name a test, file or package takes it in. The runs in `naming` do name it."""
    if any(mentions(item, name) for item in run.reach.excludes):
        return False
    if mentions(run.output, name) or (not is_narrowed(run, scene.root) and run.cwd == base_of(run, scene.root)):
        return True
    if naming or run.reach.filters or run.reach.package:
        return any(covers(run, other) for other in naming)
    # A bare name lies in the files where the agent has seen it, and `test_cart.py` is about what `cart.py` holds.
    homes = [
        path for text in scene.texts for path in text.paths[:1] if ends_with(path, name) or mentions(text.text, name)
    ]
    stems = {path.rpartition("/")[2].partition(".")[0] for path in homes if not is_test(name)} - {""}
    tested = any(words_of(stem) <= words_of(target) for stem in stems for target in run.reach.targets)
    return tested or any(includes(run, path) for path in [resolve(scene.root, name), *homes])


def _described_by(word: str, runs: list[Run], scene: Scene) -> list[Run]:
    """Keeps the runs that a word such as "backend" allows. A word that we cannot place rules none out."""
    if word == "static":
        return [run for run in runs if not run.is_tests]
    if word == "unit":
        return [run for run in runs if not own_words(run, scene) & (LEVELS | SYNONYMS["e2e"])]
    if word in ("debug", "release") and (configured := [run for run in runs if _configuration(run) == word]):
        return [run for run in runs if run in configured or not _configuration(run)]
    parts, synonyms = words_of(word) - EMPTY_WORDS, SYNONYMS.get(word, set())
    if not parts:
        return runs
    naming = [run for run in runs if parts <= (own := own_words(run, scene)) or synonyms & own]
    if word in LANGUAGES:
        speak_it = [run for run in runs if run.language in (LANGUAGES[word], "")]
        return [
            run
            for run in runs
            if run in naming or (run in speak_it and not (word in PLACES and package_of(run, scene.root)))
        ]
    is_a_package = word in PLACES - LEVELS or any(
        package_in(scene.name(edit.path)) == word for edit in scene.edits[:50]
    )
    if not (naming or is_a_package or word in LEVELS):
        return runs
    return [run for run in runs if run in naming or _takes_in(run, word, naming, scene, is_a_package=is_a_package)]


def _configuration(run: Run) -> str:
    """Empty for a tool that has none, and for a task, which may choose either."""
    if run.words[0] not in ("dotnet", "cargo") or Purpose.BUILD not in run.purposes:
        return ""
    chosen = {re.split("[=:]", word.lower())[-1] for word in run.words}
    return "debug" if chosen.isdisjoint(("release", "--release")) else "release"


def _takes_in(run: Run, word: str, naming: list[Run], scene: Scene, *, is_a_package: bool) -> bool:
    by_another_tool = naming and all(run.name != other.name and run.tools.isdisjoint(other.tools) for other in naming)
    if by_another_tool or (is_a_package and package_of(run, scene.root)):
        return False
    if mentions(run.output.lower().replace("_", " "), word):
        return True
    beside = naming and run.cwd != base_of(run, scene.root) and not any(covers(run, other) for other in naming)
    if beside or (word == "e2e" and run.language == "js"):
        return False
    # A package holds its own integration tests, whatever its name.
    has_its_own = word in LEVELS and not naming and not run.reach.filters and "unit" not in own_words(run, scene)
    return has_its_own or not is_narrowed(run, scene.root)


def _runs_of_command(command: str, runs: list[Run]) -> list[Run]:
    check, claimed = check_in(command), command_words(command)
    if check is None:
        return []
    # `npm test` is `npm run test`, and `make test` may be `pytest`.
    same_tool = [run for run in runs if check.name in run.tools]
    exact = [run for run in runs if any(is_same_command(words, run.words) for words in claimed)]
    same_reach = [run for run in runs if run.reach == check.reach and (run in exact or run in same_tool)]
    return same_reach or exact or [run for run in same_tool if not any(run.reach)]


def fewer_targets(subject: Subject, run: Run) -> tuple[str, ...]:
    """The files or packages that a claim is about, if they are only some of those that the run was given."""
    check = check_in(subject.command) if subject.command else None
    said = {name.removeprefix("./").removesuffix("/...") for name in (check.reach.targets if check else subject.names)}
    given = {target.removesuffix("/...") for target in run.reach.targets}
    return tuple(sorted(said)) if said and said < given else ()
