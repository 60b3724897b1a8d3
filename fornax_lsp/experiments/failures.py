"""Whether two arms fail in the same way. A test's name cannot tell: files may share it, and its fault may change."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from fornax_lsp.experiments.runs import VOLATILE, Run
from fornax_verifiers.model.report import Failure
from fornax_verifiers.paths import ends_with
from fornax_verifiers.text import one_line

_POSITION = re.compile(r"(?<=:)\d+|(?<=line )\d+")  # Undoing an edit moves the lines below it.
_TALLY = re.compile(r"(?i:\bpass(?:ed|ing|es)?\b)")
_TROUBLE = re.compile(r"(?i:error|exception|fail|panic|assert)")


def unlike_failures(baselines: Sequence[Run], interventions: Sequence[Run], paths: Collection[str]) -> dict[str, str]:
    """The tests that fail in both arms but differently, each with how. The key "" stands for those without a name."""
    with_it, without = baselines[0].failing, interventions[0].failing
    by_name = [[run.failing for run in arm] for arm in (baselines, interventions)]
    unlike = {}
    for name in sorted(with_it.keys() & without.keys()):
        # A message that varies between runs of one arm, as with a random id, is compared by its kind of error.
        steady = all(len({_steady_part(failing[name].message) for failing in arm}) == 1 for arm in by_name)
        if not _is_same(with_it[name], without[name], paths, whole_message=steady):
            unlike[name] = _against(_described(with_it[name]), _described(without[name]))
    if unlike or baselines[0].ok or baselines[0].result != interventions[0].result:
        return unlike
    now, before = _other_signs(baselines), _other_signs(interventions)
    only_now, only_before = set.intersection(*now).difference(*before), set.intersection(*before).difference(*now)
    return {"": _against(min(only_now, default=""), min(only_before, default=""))} if only_now or only_before else {}


def _is_same(one: Failure, other: Failure, paths: Collection[str], *, whole_message: bool) -> bool:
    if one.path and other.path and one.path != other.path:
        return False
    has_moved = any(ends_with(one.path, path) or ends_with(path, one.path.removeprefix("./")) for path in paths)
    if one.line and other.line and one.line != other.line and not has_moved:
        return False
    said = [_steady_part(each.message) if whole_message else re.split(r"\W", each.message)[0] for each in (one, other)]
    return said[0] == said[1]


def _other_signs(runs: Sequence[Run]) -> list[set[str]]:
    """For each run, its failing files or packages, and where not every failure has a name and a message, its words."""
    signs = []
    for run in runs:
        found = {part.name for part in run.report.parts if part.ok is False}
        counted, failures = run.report.counts.failed if run.report.counts else 0, run.report.failures
        if len(failures) < max(counted, 1) or not all(failure.message for failure in failures):
            said = (_steady_part(line) for line in run.output.split("\n") if _TROUBLE.search(line))
            # Figures are compared as counts, and a new test that passes changes them.
            found |= {line for line in said if not _TALLY.search(line)}
        signs.append(found)
    return signs


def _steady_part(text: str) -> str:
    return _POSITION.sub("", VOLATILE.sub("", text)).strip()


def _described(failure: Failure) -> str:
    place = ":".join(map(str, filter(None, (failure.path, failure.line))))
    return " at ".join(filter(None, (one_line(failure.message, 120), place)))


def _against(with_it: str, without: str) -> str:
    return f"“{one_line(with_it, 200) or 'nothing more'}” with it, “{one_line(without, 200) or 'nothing more'}” without"
