"""How a project's task ended, by its runner's own words, where a pipe has hidden the status."""

from __future__ import annotations

import re

from fornax_verifiers.shell.checks import CheckCall
from fornax_verifiers.shell.complaints import complains
from fornax_verifiers.shell.outcomes import Outcome, View

TASK_FAILED = re.compile(
    r"ELIFECYCLE|npm (?:ERR!|error) |\*\*\* \[.{0,200}\] Error \d|exited with code [1-9]|ERROR task failed"
    r"|^(?:error: Recipe `.{1,80}` failed|task: Failed to run task|make: Target .{1,80} not remade because of errors"
    r"|rake aborted!|error Command failed with exit code|Failed tasks:$"
    r"|Summary: [1-9]\d* fails, |\W?ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|Script .{1,300} returned with error code"
    r"|Error: (?:Subtasks? .{1,200} returned non-zero|Sequence aborted))",
    re.MULTILINE,
)
# tox, nox, lerna and Yarn go on after an environment or a package fails, so the last report may be a pass.
ONE_OF_SEVERAL_FAILED = (
    r"^  evaluation failed :\(|^nox > (?:\* \S+: |Session \S+ )failed|^lerna ERR! Received non-zero"
    r"|^(?:.{0,20} )?Failed with errors in \d"
)
ALSO_FAILED = re.compile(r"ERR_PNPM_|\*\*\* |Exited with code [1-9]|Terminated|Killed|(?i:signal)|Usage:")
# When a task fails, these end by saying so. npm and newer versions of Yarn do not.
OUTSPOKEN = frozenset({"pnpm", "bun", "make", "mise"})
# After these the runner is told to say nothing, or may be stopped before it can.
HUSHING = frozenset(
    {"-s", "--silent", "-q", "--quiet", "--if-present", "--loglevel", "--reporter", "timeout", "gtimeout"}
)
YARN_IS_DONE = re.compile(r"Done in [\d.]+s\.\s*\Z")
MISE_IS_DONE = re.compile(r"\nFinished in [\d.]+m?s\Z")
LAST_LINES = 4


def ended_well(check: CheckCall, words: list[str], outcome: Outcome, last_announced: tuple[CheckCall, ...]) -> bool:
    """`last_announced` are the checks in the command that the output ends with, if it ends with one."""
    output, runner = outcome.output.strip(), check.name.partition(" ")[0]
    if runner == "mise" and not outcome.filters and MISE_IS_DONE.search(output[-40:]):  # However much was cut above.
        return not TASK_FAILED.search(output)
    if not (output and outcome.ran and outcome.is_heard and outcome.view in (View.WHOLE, View.END)):
        return False
    if TASK_FAILED.search(output) or not HUSHING.isdisjoint(word.partition("=")[0] for word in words):
        return False
    if runner == "yarn" and outcome.alone and YARN_IS_DONE.search(output[-40:]):
        return True
    ending = "\n".join(output.rsplit("\n", LAST_LINES)[-LAST_LINES:]) if outcome.alone else output
    if complains(ending) or ALSO_FAILED.search(ending):
        return False
    is_silent = outcome.alone and bool(last_announced) and all(each.tool.silent for each in last_announced)
    return runner in OUTSPOKEN or (is_silent and not complains(output))
