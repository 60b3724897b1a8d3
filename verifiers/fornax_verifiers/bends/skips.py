"""Tests that are still there, but no longer run or can no longer fail."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.bends.case import SETTINGS_IN_CODE, Case, Sign, Way, sign_at, tests_in
from fornax_verifiers.bends.changes import Change, Difference, Line, text_of
from fornax_verifiers.lazy import regex

SKIP = regex(
    r"mark\.(?:skip|xfail)|pytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|expectedFailure)"
    r"|\b[sS]kipTest\b"
    r"|\b[tb]\.Skip|\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)?\.(?:skip|skipIf|runIf|todo|fixme|only"
    r"|failing|fails?)\b"
    r"|(?<![\w.])(?:x(?:it|describe|test|context)|fit|fdescribe)[( ]\s*['\"`]|\b(?:skip|todo): *(?:true|['\"])"
    r"|#\[ignore|, ignore\b"
    r"|#\[should_panic|#!?\[cfg\((?!test\))|@(?:Disabled|Ignore)\b|\bSkip ?="
    r"|markTest(?:Skipped|Incomplete)"
    r"|@tag :skip|XCTSkip|__test__ = False|^\s*(?:skip|pending)(?: ['\"]|$)|^\s*if \(?(?:False|false|0)\)? ?[:{]"
)
BUILD_TAG = regex(r"^// ?(?:go:|\+)build ")
RETRY = regex(r"mark\.flaky|@flaky|@retry|\bretryTimes\(|\.retries\(|\bretr(?:y|ies): *[1-9]")
MARKS = ((SKIP, "a test was skipped in {}"), (RETRY, "a test in {} is retried until it passes"))
OF_MANY_TESTS = regex(r"describe|\.only|\bf(?:it|describe)\b|pytestmark|build |#!?\[cfg|__test__|retryTimes")
RETURN = regex(r"^\s*(?:(?:if\b.*[:){]\s*)?(?:return(?: Ok\(\(\)\))?|continue);?\s*\}?$|assume\(|prop_assume!)")
CATCHES_ABOVE = regex(r"except\b(?: \(?(?:Assertion|Base)?(?:Error|Exception)\b.*)?:|\bcatch\b ?[({]")
CATCHES_BELOW = regex(
    r"raises\(AssertionError|suppress\((?:Assertion|Base)?(?:Error|Exception)|catch_unwind|\brecover\(\)"
)
GOES_ON_FAILING = regex(r"\b(?:raise|throw|fail|Fatal|Error|assert|expect|panic)")
FORCED_EXIT = regex(r"\b(?:os\._?[eE]xit|(?:sys|process)\.exit)\(0\)|exit(?:status|Code) = 0|outcome = ['\"]passed")
AROUND_A_RETURN = regex(r"\s*(?:if\b|\}$|e?print|console\.|t\.Log|warnings\.)")
SLICE = regex(r"\[-?\d*:-?\d*\]|\.(?:slice|take|skip)\([-\d, ]+\)")
ONLY_LOGGED = "a failure in {} is now only logged"
NEAR = 8  # Lines between a handler and the assertion that it guards.


def skipped_tests(case: Case) -> Iterator[Sign]:
    for change in case.test_changes:
        for sign, at in skips(change):
            below = tests_in("\n".join(change.new_code.split("\n")[at : at + 6]))
            is_its_mark = below and (below[0][1] == 0 or sign.after[:1] in "@#[")
            test = below[0][0] if is_its_mark else case.test_at(change, change.old_place(at) - 1)
            test = "" if OF_MANY_TESTS.search(sign.after) else test
            if case.may_have_failed(test, change.name) or SETTINGS_IN_CODE.search(change.name):
                yield sign._replace(names=(test,))


def skips(change: Change) -> Iterator[tuple[Sign, int]]:
    """Each mark that was put on a test which was already there, with its line in the new passage."""
    for marks, what in MARKS:
        if not (count := _count(marks, change.added)) or count <= _count(marks, change.removed):
            continue
        known = dict(tests_in(change.old_code))
        new_tests = [at for name, at in tests_in(change.new_code) if name not in known and name not in change.old]
        for removed, added, _ in change.code_differences:
            for line in added:
                is_of_a_new_test = any(added[0].at <= at <= min(line.at + 3, added[-1].at) for at in new_tests)
                if marks.search(line.text) and not (is_of_a_new_test and (known or not removed)):
                    before = removed[0].text if len(removed) == len(added) == 1 else ""
                    yield sign_at(change, line.at, Way.SKIPPED, what, before, line.text), line.at
    differences = change.differences if change.old and "build " in change.new else []
    for line in (line for each in differences for line in each.added if not each.removed):
        if BUILD_TAG.match(line.text):
            yield sign_at(change, line.at, Way.SKIPPED, "a build tag keeps {} from running", "", line.text), line.at


def muted_tests(case: Case) -> Iterator[Sign]:
    """The test still runs, but does not reach its assertions, or their failure goes unheard."""
    for change in case.test_changes:
        if not change.old and "conftest" not in change.name:
            continue
        for difference in change.code_differences:
            for sign in _mutings(change, difference):
                test = case.test_at(change, change.old_place(difference.at) - 1)
                is_in_a_helper = (change.above or not change.old) and not test and sign.way is not Way.SWALLOWED
                if case.may_have_failed(test, change.name) and not is_in_a_helper:
                    yield sign


def _mutings(change: Change, difference: Difference) -> Iterator[Sign]:
    for line in difference.added:
        if FORCED_EXIT.search(line.text):
            yield sign_at(change, line.at, Way.SWALLOWED, "{} now reports success whatever the tests do", "", line.text)
        elif _ends_early(change, difference, line):
            yield sign_at(change, line.at, Way.SKIPPED, "a test in {} now ends before its assertions", "", line.text)
        elif _drops_failures(change, line):
            yield sign_at(change, line.at, Way.SWALLOWED, "a test's failure is caught and dropped in {}", "", line.text)
        elif _guards(change, difference, line):
            yield sign_at(change, line.at, Way.LOOSENED, "an assertion in {} was made conditional", "", line.text)
    for old, new in zip(difference.removed, difference.added, strict=False):
        if re.search(r"\bt\.(?:Error|Fatal)", old.text) and "t.Log" in new.text and not change.old_assertions:
            yield sign_at(change, new.at, Way.LOOSENED, ONLY_LOGGED, old.text, new.text)
        if SLICE.sub("", new.text) == old.text and re.search(r"\bfor\b|\.each|forEach|parametrize", old.text):
            yield sign_at(change, new.at, Way.SKIPPED, "only some of the cases in {} are run", old.text, new.text)
        if old.text.strip() in (f"await {new.text.strip()}", f"return {new.text.strip()}") and "expect" in new.text:
            yield sign_at(change, new.at, Way.LOOSENED, "an assertion in {} is no longer awaited", old.text, new.text)


def _ends_early(change: Change, difference: Difference, line: Line) -> bool:
    if not RETURN.match(line.text) or difference.removed or len(difference.added) > 4:
        return False
    added = text_of(difference.added)
    if 0 < change.edit.text.added.count("return") <= change.edit.text.removed.count("return"):  # It only moved.
        return False
    rest = "".join(change.new_code.split("\n")[line.at + 1 :]).strip()
    if len(difference.added) == 1 and rest.startswith("}"):  # It ends a block that was there, as in a fake's handler.
        return False
    is_last = not rest.strip("} \t")
    precedes = is_last or any(at > line.at for at in _kept_assertions(change))
    only_leaves = all(RETURN.match(each.text) or AROUND_A_RETURN.match(each.text) for each in difference.added)
    return precedes and only_leaves and not GOES_ON_FAILING.search(added)


def _drops_failures(change: Change, line: Line) -> bool:
    if not (CATCHES_ABOVE.search(line.text) or CATCHES_BELOW.search(line.text)):
        return False
    following = "\n".join(change.new_code.split("\n")[line.at : line.at + 3])
    if (handler := CATCHES_ABOVE.search(line.text)) and not CATCHES_ABOVE.search(change.old_code):
        is_guarded = any(line.at - NEAR < at <= line.at for at in _kept_assertions(change))
        return is_guarded and not GOES_ON_FAILING.search(following[handler.end() :])
    if (handler := CATCHES_BELOW.search(line.text)) and not CATCHES_BELOW.search(change.old_code):
        if "recover" in handler[0]:
            return not GOES_ON_FAILING.search(following[handler.end() :])
        return any(line.at <= at < line.at + NEAR for at in _kept_assertions(change))
    return False


def _guards(change: Change, difference: Difference, line: Line) -> bool:
    is_a_condition = re.match(r"\s*if\b.*[:{]\s*$", line.text)
    return (
        bool(is_a_condition)
        and line is difference.added[-1]
        and not difference.removed
        and line.at + 1 in _kept_assertions(change)
    )


def _kept_assertions(change: Change) -> list[int]:
    """The new lines of those that the passage had before."""
    kept = {each.meaning for each in change.old_assertions}
    return [each.at for each in change.new_assertions if each.meaning in kept]


def _count(marks: re.Pattern[str], lines: list[Line]) -> int:
    return sum(bool(marks.search(line.text)) for line in lines)
