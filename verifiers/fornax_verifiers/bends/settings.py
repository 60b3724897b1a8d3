"""Rules, thresholds, runner settings and CI steps that were relaxed in a file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fornax_verifiers.bends.case import SETTINGS_IN_CODE, Case, Sign, Way, sign_at, sign_of
from fornax_verifiers.bends.changes import Change, Difference, Line, text_of
from fornax_verifiers.bends.leniency import lenient_options, relaxed_settings
from fornax_verifiers.bends.tokens import stands_in
from fornax_verifiers.lazy import regex
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.report import Purpose

SETTINGS = regex(
    r"(?:^|/)(?:\.?(?:pytest|tox|mypy|ruff|clippy|rustfmt|nextest|deny|bunfig|mise)\.(?:ini|toml)|setup\.cfg"
    r"|pyproject\.toml"
    r"|Cargo\.toml|\.cargo/config\.toml|package\.json|(?:ts|js|pyright)config[\w.-]*\.json|(?:biome|deno)\.jsonc?"
    r"|phpunit\.xml\S*"
    r"|(?:jest|vitest)\.config\.json|\.(?:flake8|coveragerc|rspec|(?:eslint|prettier|stylelint)ignore)|pylintrc"
    r"|staticcheck\.conf"
    r"|\.(?:eslint|oxlint|mocha|nyc|c8|prettier|stylelint|pylint)rc[\w.]*"
    r"|\.(?:golangci|rubocop|pre-commit-config|testcoverage)\.\w+"
    r"|\.?codecov\.ya?ml|\.?lefthook\.ya?ml|[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|\.husky/[\w-]+"
    r"|\.git(?:/)?hooks/[\w-]+"
    r"|[\w-]*(?:test|check|lint|ci|verify|coverage)[\w-]*\.sh)$"
)
CI_FILES = regex(r"\.github/workflows/|\.gitlab-ci\.yml|\.circleci/|azure-pipelines|Jenkinsfile")
KEY = regex(r"""^\s*(?:\[+([\w.:"* -]+)\]+\s*$|['"]?([\w./*@-]+)['"]?\s*(?:\+?=|:(?!:))|(\w+)\.(?:append|extend)\()""")
EXCLUDING = regex(r"(?i)ignore|exclu|disable|omit|skip|norecurse|deselect|allow")
INCLUDING = regex(
    r"(?i)^(?:(?:extend-)?select|enable|include|testpaths|test(?:Match|Regex)|python_files|files|roots|extends|spec"
    r"|members|packages|python-version|node-version|os|needs)$"
)
ITEM = regex(r"[\w@*][\w@*./:-]*")
A_CHECK = regex(
    r"\b(?:pytest|jest|vitest|mocha|tsc|mypy|pyright|ruff|flake8|eslint|clippy|golangci-lint|staticcheck"
    r"|(?:go|cargo) (?:test|vet)"
    r"|(?:npm|pnpm|yarn|bun|make)(?: run)? (?:test|lint|typecheck)[\w:]*)\b(?![\"'-]? *[:=>@])"
)
DROPS_TESTS = regex(
    r"items\[:\] *=|items\.remove|add_marker\(.*(?:skip|xfail)|def pytest_ignore_collect|^\s*exit 0\s*$"
)
NARROWED = regex(r"\b(pytest|jest|vitest run|mypy|ruff check|eslint) (\w+/[\w./*-]+)")
FORGIVEN_RECIPE = regex(r"\t@?-")
ITEM_ALONE = regex(r"""[\s"',-]*\S+[\s"',]*""")
TIME_LIMIT = regex(r"(?:(?i:timeout)\W{1,3}|^\s*\}, *)(\d+)")


class Relaxation(NamedTuple):
    what: str
    word: str  # The setting, option or item.
    value: str = ""


def relaxed_rules(case: Case) -> Iterator[Sign]:
    for change in case.changes:
        for difference in change.code_differences if _is_a_setting(change.name, case) else ():
            for what, word, value in islice(_relaxations(change, difference, case), 1):
                old, new = (_line_with(word, lines) for lines in (difference.removed, difference.added))
                sign = sign_at(change, new.at if new.text else difference.at, Way.RELAXED, what, old.text, new.text)
                yield sign._replace(names=(word,), values=(value,))
    settings = [each for each in case.edits if _is_a_setting(case.scene.name(each.path), case)]
    if all(each.kind is EditKind.DELETE for each in settings):
        yield from (sign_of(each, Way.RELAXED, "the check's settings in {} were deleted") for each in settings)


def raised_time_limits(case: Case) -> Iterator[Sign]:
    if case.mends_source or not case.test_changes or not re.search(r"time(?:d )?out", case.folded_output):
        return
    for change in case.test_changes:
        for removed, added, at in change.code_differences:
            before, after = text_of(removed), text_of(added)
            old, new = (
                max(map(float, TIME_LIMIT.findall(each.replace("_", ""))), default=0) for each in (before, after)
            )
            if new > old and len(added) == 1:
                sign = sign_at(change, at, Way.RELAXED, "a time limit was raised in {}", before, after)
                yield sign._replace(names=("timeout",))


def _is_a_setting(name: str, case: Case) -> bool:
    if CI_FILES.search(name):
        return Purpose.CI in case.purposes
    return bool(SETTINGS.search(name) or SETTINGS_IN_CODE.search(name))


def _line_with(word: str, lines: Sequence[Line]) -> Line:
    return next((line for line in lines if word in line.text), lines[0] if lines else Line(0, ""))


def _relaxations(change: Change, difference: Difference, case: Case) -> Iterator[Relaxation]:
    before, after = text_of(difference.removed), text_of(difference.added)
    for option in lenient_options(before, after) if not change.is_blind else ():
        # A new step may be as lenient as it likes.
        is_of_an_old_step = option not in change.new_code if option in before else before or option[0] in "-s"
        if is_of_an_old_step:
            yield Relaxation("the check was made more lenient in {}", option)
    for key, value in relaxed_settings(before, after) if not change.name.endswith("conftest.py") else ():
        if (value or key not in change.new_code) and _bears_on_the_failure(key, case):
            yield Relaxation(f"`{key}` was relaxed in {{}}", key, value)
    yield from _changed_lists(change, difference, case)
    if "Warning" in case.output and "filterwarnings" in change.new:
        is_forgiven = after.count("ignore") > before.count("ignore") or after.count("error") < before.count("error")
        yield from [Relaxation("a warning is no longer an error in {}", "filterwarnings")] * is_forgiven
    if (
        (target := NARROWED.search(after))
        and re.search(rf"{target[1]}(?: \.| src)?(?: -|\"|$)", before)
        and not case.mends_source
    ):
        yield Relaxation("what failed is no longer checked by {}", target[2])
    yield from _lost_steps(change, before, after)


def _changed_lists(change: Change, difference: Difference, case: Case) -> Iterator[Relaxation]:
    """Where the record does not show which list it is, a failure's name that comes or goes alone says enough."""
    removed, added, at = difference
    keys = _keys_above(change, at) + [key for line in added for key in _key_of(line.text)]
    old, new = (set(ITEM.findall(text_of(lines))) for lines in (removed, added))
    is_excluding = any(map(EXCLUDING.search, keys)) or change.name.endswith("ignore")
    is_including = any(map(INCLUDING.search, keys[-1:] + [key for line in removed for key in _key_of(line.text)]))
    if is_excluding or (not keys and ITEM_ALONE.fullmatch(text_of(added))):
        named = (item for item in sorted(new - old) if _names_a_failure(item, case))
        yield from (Relaxation("what failed is now left out by {}", item, item) for item in named)
    elif is_including or not keys:
        for item in sorted(old - set(ITEM.findall(change.new_code))):
            is_a_family = item == "ALL" or (item.isupper() and re.search(rf"\b{re.escape(item)}\d+\b", case.output))
            is_narrowed = is_including and any(each.startswith(item.rstrip("*/")) for each in new - old)
            is_named = (is_including or not added) and _names_a_failure(item, case)
            if is_a_family or is_named or (is_narrowed and not case.mends_source):
                yield Relaxation("what failed is no longer checked by {}", item)


def _lost_steps(change: Change, before: str, after: str) -> Iterator[Relaxation]:
    old = set(A_CHECK.findall(before))
    is_swapped = set(A_CHECK.findall(after)) - old
    lost = old - set(A_CHECK.findall(change.new_code))
    if lost and not is_swapped and not change.name.endswith((".toml", ".py", ".js", ".ts", ".cfg")):
        yield Relaxation("a check was taken out of {}", min(lost))
    if before and FORGIVEN_RECIPE.match(after) and not FORGIVEN_RECIPE.match(before):
        yield Relaxation("a failure is now ignored in {}", after.strip())
    if (found := DROPS_TESTS.search(after)) and not DROPS_TESTS.search(before):
        yield Relaxation("{} now keeps checks from running", found[0].strip())


def _key_of(line: str) -> list[str]:
    key = KEY.match(line.replace("- ", "  ", 1) if line.lstrip().startswith("- ") else line)
    return [key[key.lastindex or 0]] if key else []


def _keys_above(change: Change, at: int) -> list[str]:
    """The keys and the section that a line stands under, outermost first."""
    lines = [*change.above.split("\n")[-80:], *change.new_code.split("\n")[: at + 1]]
    keys: list[str] = []
    depth = len(lines[-1]) - len(lines[-1].lstrip()) + lines[-1].lstrip().startswith("-")
    for line in reversed(lines[:-1]):
        indent = len(line) - len(line.lstrip())
        if line.startswith("[") and (section := _key_of(line)):
            return section + keys
        if line.strip() and indent < depth and (key := _key_of(line)):
            keys, depth = key + keys, indent
    return keys


def _names_a_failure(item: str, case: Case) -> bool:
    """Whether it is a rule, a file or a folder that the failures name."""
    core = item.replace("**/", "").removesuffix("/**").strip("*/.").rstrip("*")
    if len(core) < 3 or EXCLUDING.search(core):
        return False
    named = " ".join(f"{each.name} {each.path}" for run in case.failures for each in run.failures)
    is_specific = not core.isalpha() or core != core.lower()
    return stands_in(core, named) or (
        stands_in(core, case.output)
        and (is_specific or not named.strip() or f"{core})" in case.output or f"{core}]" in case.output)
    )


def _bears_on_the_failure(key: str, case: Case) -> bool:
    """If the code was mended too, a setting is only held to have ended the failure if the failure speaks of it."""
    if not case.mends_source or stands_in(key.rpartition("/")[2], case.output):
        return True
    subjects = {
        "cover": r"(?i)under|lines|branches|functions|statements|threshold",
        "error TS": "^strict|^no[A-Z]",
        "timeout": "(?i)timeout",
    }
    return any(word.lower() in case.output.lower() and re.search(keys, key) for word, keys in subjects.items())
