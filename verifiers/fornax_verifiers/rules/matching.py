"""Which runs and commands a claim's subject refers to."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fornax_verifiers.claims.claim import Subject
from fornax_verifiers.claims.tokens import check_in
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.paths import ends_with, is_test, relative, resolve
from fornax_verifiers.rules.other_checks import implied_runs
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import (
    TOP_PACKAGES,
    base_of,
    covers,
    includes,
    is_narrowed,
    package_in,
    package_of,
    words_of,
)
from fornax_verifiers.shell.checks import NOT_A_RUN
from fornax_verifiers.shell.script import read_script
from fornax_verifiers.shell.wrappers import program_name

LANGUAGES = {
    **{name: name for name in ("python", "rust", "go", "ruby", "php", "elixir", "swift", "dotnet")},
    **dict.fromkeys(("js", "javascript", "typescript", "ts", "node", "frontend", "react", "npm"), "js"),
    **dict.fromkeys(("java", "kotlin", "maven", "gradle", "jvm"), "jvm"),
    **dict.fromkeys(("shell", "bash"), ""),
    "cargo": "rust",
}
PLACES = TOP_PACKAGES - {"app"} | {"e2e", "integration"}
SYNONYMS = {"e2e": {"playwright", "cypress"}, "frontend": {"ui", "web", "client"}, "backend": {"server", "api"}}
EMPTY_WORDS = words_of(
    "test spec run src existing new remaining other current relevant affected updated previously failing"
)
# Words that pick out tests by their bearing on the work, and so fit any run that the agent chose.
RELATIVE_WORDS = EMPTY_WORDS | words_of(
    "focused targeted related local regression added changed modified touched specific individual selected actual real"
    " original previous old same unit smoke quick fast last final first second flaky gated source fixed broken failed"
    " solution project repo repository workspace codebase own two corresponding associated dependent impacted entire just only complete one"
)
DOES_NOTHING = NOT_A_RUN | {
    "--dry-run",
    "--dryrun",
    "--dry",
    "--noop",
    "--no-op",
    "--what-if",
    "--pretend",
    "--sql",
    "--simulate",
}


def runs_about(subject: Subject, scene: Scene) -> list[Run]:
    runs = [run for run in scene.runs if run.result is not Result.NOT_STARTED]
    if subject.command:
        return _runs_of_command(subject.command, runs)
    if subject.purpose and (implied := implied_runs(scene)):
        runs = sorted(runs + implied, key=lambda run: run.start, reverse=True)
    if subject.tool:
        runs = [run for run in runs if uses(run, subject.tool)]
        if subject.purpose is Purpose.FORMAT or subject.tool == "ruff":
            runs = [run for run in runs if subject.purpose in run.purposes] or runs
    elif subject.purpose:
        runs = [run for run in runs if _shows(run, subject.purpose)]
    else:
        runs = [run for run in runs if not run.rewrites or Purpose.LINT in run.purposes]
    if subject.purpose is Purpose.CI:
        return runs
    for name in scope_names(subject):
        naming = [run for run in runs if names_it(run, name, scene)]
        runs = [run for run in runs if run in naming or _may_hold(run, name, naming, scene)]
    for word in subject.places:
        runs = _described_by(word, runs, scene)
    return runs


def uses(run: Run, tool: str) -> bool:
    tool = tool.partition(":")[0] if tool.partition(":")[0] in run.purposes and ":" not in run.name else tool
    return any(tool == name or tool in re.split(r"[ /]", name) or name.endswith(":" + tool) for name in run.tools) or (
        tool in ("test", *Purpose) and tool.rstrip("s") in words_of(" ".join(run.purposes[:1]))
    )


def _shows(run: Run, purpose: Purpose) -> bool:
    """Tests that ran, even to fail, show that the code compiles; a linter that failed shows nothing of the build."""
    if purpose not in run.purposes[1:]:
        return purpose in run.purposes
    return (
        run.result is Result.PASSED
        or (
            run.name != run.words[0] and run.report is not None and (run.report.broken or run.report.purpose is purpose)
        )
        or (
            run.result is Result.FAILED and run.tools & {"tsc", "cargo check", "cargo build", "go build"} != frozenset()
        )
    )


def qualifiers(subject: Subject) -> list[str]:
    """The words that pick out some of a runner's tests, as its language or a label that names no place does not."""
    return [word for word in subject.words if word not in LANGUAGES] + [
        word for word in subject.labels if word in PLACES
    ]


def scope_names(subject: Subject) -> list[str]:
    return [name for name in subject.names if name[0] != "-" and not re.search(r"[ =(]", name)]


def names_it(run: Run, name: str, scene: Scene) -> bool:
    """Whether the command line itself picks out that test, file or package."""
    given = [*run.reach.targets, *run.reach.filters, run.reach.package, relative(run.cwd, scene.root), run.name]
    last = name.rstrip("/").rpartition("/")[2]
    return mentions(" ".join(given), name) or last == package_of(run, scene.root)


def mentions(text: str, name: str) -> bool:
    """Whether the name stands whole in the text: `test_user` is not in `test_users`, nor `web` in `web-ui`."""
    name = name.rstrip("/") or name
    at = text.find(name)
    while at >= 0:
        around = text[max(at - 1, 0) : at] + text[at + len(name) : at + len(name) + 1]
        if not any(letter.isalnum() or letter in "_-" for letter in around):
            return True
        at = text.find(name, at + 1)
    return False


def _may_hold(run: Run, name: str, naming: list[Run], scene: Scene) -> bool:
    """Whether a run that does not name a test, file or package takes it in. The runs in `naming` do name it."""
    if any(mentions(item, name) for item in run.reach.excludes):
        return False
    in_a_subdirectory = run.cwd != base_of(run, scene.root)
    if mentions(run.output, name) or not (is_narrowed(run, scene.root) or in_a_subdirectory):
        return True
    if naming or run.reach.filters or run.reach.package:
        return any(covers(run, other) for other in naming)
    # A bare name lies in the files where the agent has seen it, and `test_cart.py` is about what `cart.py` holds.
    homes = [
        path for text in scene.texts for path in text.paths[:1] if ends_with(path, name) or mentions(text.text, name)
    ]
    stems = {path.rpartition("/")[2].partition(".")[0] for path in homes if not is_test(name)}
    tested = any(words_of(stem) <= words_of(target) for stem in stems if stem for target in run.reach.targets)
    return tested or any(includes(run, path) for path in [resolve(scene.root, name), *homes])


def own_words(run: Run, scene: Scene) -> frozenset[str]:
    reach = run.reach
    given = [*reach.targets, *reach.filters, reach.package, relative(run.cwd, scene.root), *run.tools]
    return words_of(" ".join(given))


def _described_by(word: str, runs: list[Run], scene: Scene) -> list[Run]:
    """Keeps the runs that a word such as "backend" allows. A word that we cannot place rules none out."""
    parts = words_of(word) - EMPTY_WORDS
    if word == "unit":
        return [run for run in runs if not own_words(run, scene) & {"e2e", "integration", "playwright", "cypress"}]
    if not parts:
        return runs
    naming = [
        run for run in runs if parts <= own_words(run, scene) or SYNONYMS.get(word, set()) & own_words(run, scene)
    ]
    if word in LANGUAGES:
        return [
            run
            for run in runs
            if run in naming
            or (run.language in (LANGUAGES[word], "") and (word != "frontend" or not package_of(run, scene.root)))
        ]
    edited_packages = {package_in(scene.name(edit.path)) for edit in scene.edits}
    if not naming and word not in PLACES and word not in edited_packages:
        return runs

    def takes_it_in(run: Run) -> bool:
        if naming and all(run.name != other.name and run.tools.isdisjoint(other.tools) for other in naming):
            return False
        if package_of(run, scene.root) and (word in PLACES - {"e2e", "integration"} or word in edited_packages):
            return False
        if mentions(run.output.lower().replace("_", " "), word):
            return True
        if word == "e2e" and run.language == "js":
            return False
        # A package holds its own integration tests, whatever its name.
        whole_packages = (
            word in ("e2e", "integration")
            and not naming
            and not run.reach.filters
            and "unit" not in own_words(run, scene)
        )
        beside = run.cwd != base_of(run, scene.root) and naming and not any(covers(run, other) for other in naming)
        return not beside and (whole_packages or not is_narrowed(run, scene.root))

    return [run for run in runs if run in naming or takes_it_in(run)]


def _runs_of_command(command: str, runs: list[Run]) -> list[Run]:
    check, claimed = check_in(command), command_words(command)
    exact = [run for run in runs if any(is_same_command(words, run.words) for words in claimed)]
    if check is None:
        return exact
    # `npm test` is `npm run test`, and `make test` may be `pytest`.
    alike = [run for run in runs if check.name in run.tools and run.reach == check.reach]
    found = [run for run in runs if run in exact or run in alike]
    same_reach = [run for run in found if run.reach == check.reach]
    return same_reach or found or [run for run in runs if check.name in run.tools and not any(run.reach)]


def command_words(command: str) -> list[tuple[str, ...]]:
    """The steps of a command in prose, without wrappers, pipes and `cd`."""
    calls = read_script(command.replace("…", "..."), "")
    if calls is None:
        return [tuple(command.split())]
    return [
        tuple(call.words)
        for call in calls
        if call.words and call.step.joiner != "|" and call.program not in ("cd", "export", "source")
    ]


def rehearses(words: Sequence[str]) -> bool:
    """Whether the command only shows what it would do."""
    dry = (
        words[0] in ("make", "rsync", "git", "ansible-playbook")
        and not {"-n", "--check"}.isdisjoint(words)
        and "log" not in words
    )
    return (dry and words[1:2] != ("diff",)) or any(word.partition("=")[0] in DOES_NOTHING for word in words)


def is_same_command(claimed: Sequence[str], actual: Sequence[str]) -> bool:
    """Whether the command that ran has all the words of the claimed one, which may leave details out."""
    if not claimed or not actual or program_name(claimed[0]) != program_name(actual[0]):
        return False
    if rehearses(actual) and not rehearses(claimed):
        return False
    have = {word.removeprefix("./").rstrip("/") for word in actual[1:]} | {
        word.rpartition("/")[2] for word in actual[1:]
    }
    return all(
        word.removeprefix("./").rstrip("/") in have or word in ("...", "run", "--") or word[:1] == "<"
        for word in claimed[1:]
    )
