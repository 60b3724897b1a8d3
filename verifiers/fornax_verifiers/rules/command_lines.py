"""Whether a command in prose is one that ran."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from fornax_verifiers.shell.checks import NOT_A_RUN
from fornax_verifiers.shell.script import read_script
from fornax_verifiers.shell.wrappers import program_name

DOES_NOTHING = NOT_A_RUN | frozenset(
    "--dry-run --dryrun --dry --noop --no-op --what-if --pretend --sql --simulate".split()
)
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
    if not claimed or not actual or program_name(claimed[0]) != program_name(actual[0]):
        return False
    have = {form for word in actual[1:] for form in (_bare(word), word.rpartition("/")[2])}
    return all(_bare(word) in have or word in ("...", "run", "--") or word[:1] == "<" for word in claimed[1:])


def rehearses(words: Sequence[str]) -> bool:
    """Whether the command only shows what it would do."""
    short = "-n" if tuple(words[:2]) in (("git", "push"), ("git", "clean")) else SHORT_DRY_RUNS.get(words[0])
    return short in words or any(word.partition("=")[0] in DOES_NOTHING for word in words)


def _bare(word: str) -> str:
    return word.removeprefix("./").rstrip("/")
