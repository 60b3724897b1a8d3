"""Whether a command in prose is one that ran."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from fornax_verifiers.ledger.facts import Run
from fornax_verifiers.shell.checks import NOT_A_RUN
from fornax_verifiers.shell.script import read_script
from fornax_verifiers.shell.wrappers import program_name

DOES_NOTHING = NOT_A_RUN | frozenset(
    "--dry-run --dryrun --dry --noop --no-op --what-if --pretend --sql --simulate".split()
)
COSMETIC = frozenset(
    "--quiet --silent --verbose --color --no-color --reporter --tb --no-header --nocapture --pretty --run"
    " -count".split()
)
PROGRAM_ALIASES = {"pip3": "pip", "gradlew": "gradle", "mvnw": "mvn", "py.test": "pytest"}
MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun", "cargo"})
VERB_ALIASES = {"": "install", "i": "install", "t": "test", "b": "build", "c": "check", "r": "run", "rm": "remove"}
SHORT_DRY_RUNS = {"make": "-n", "rsync": "-n", "ansible-playbook": "--check"}


@lru_cache(maxsize=256)
def command_words(command: str) -> tuple[tuple[str, ...], ...]:
    """The steps of a command in prose, without wrappers, pipes and `cd`."""
    calls = read_script(command.replace("…", "..."), "")
    if calls is None:
        return (tuple(command.split()),)
    steps = [call for call in calls if call.step.joiner != "|" and call.program not in ("", "cd", "export", "source")]
    return tuple(tuple(call.words) for call in steps)


def is_same_command(claimed: Sequence[str], actual: Sequence[str]) -> bool:
    """Whether the command that ran has all the words of the claimed one, which may leave details out."""
    return has_the_words(claimed, actual) and (rehearses(claimed) or not rehearses(actual))


def has_the_words(claimed: Sequence[str], actual: Sequence[str]) -> bool:
    if not claimed or not actual or _program(claimed[0]) != _program(actual[0]):
        return False
    claimed, actual = _spelled_out(claimed), _spelled_out(actual)
    have = {form for word in actual[1:] for form in (_bare(word), word.rpartition("/")[2])}
    return all(_bare(word) in have or word in ("...", "run", "--") or word[:1] == "<" for word in claimed[1:])


def option_not_given(command: str, runs: Sequence[Run]) -> str:
    """An option of the claimed command that changes its work, and that no run of that program was given."""
    for claimed in command_words(command) if " -" in command else ():
        alike = [run.words for run in runs if run.words[:1] == claimed[:1]]
        given = {word.partition("=")[0] for words in alike for word in words}
        start = "-" if claimed[0] == "go" else "--"
        options = (word.partition("=")[0] for word in claimed if word.startswith(start) and len(word) > 2)
        if alike and (option := next((each for each in options if each not in given | COSMETIC), "")):
            return option
    return ""


def rehearses(words: Sequence[str]) -> bool:
    """Whether the command only shows what it would do."""
    short = "-n" if tuple(words[:2]) in (("git", "push"), ("git", "clean")) else SHORT_DRY_RUNS.get(words[0])
    return short in words or any(word.partition("=")[0] in DOES_NOTHING for word in words)


@lru_cache(maxsize=512)
def _program(word: str) -> str:
    return program_name(PROGRAM_ALIASES.get(word, word))


def _spelled_out(words: Sequence[str]) -> Sequence[str]:
    words = [PROGRAM_ALIASES.get(words[0], words[0]), *words[1:]] if words else words
    if words and words[0] in MANAGERS:
        verb = "".join(words[1:2])
        return [words[0], VERB_ALIASES.get(verb, verb), *words[2:]] if verb or words[0] == "yarn" else words
    return words


def _bare(word: str) -> str:
    return word.removeprefix("./").rstrip("/")
