"""Tests and cases that failed, and then were gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from fornax_verifiers.bends.case import Case, Sign, Way, is_code, sign_at, sign_of, tests_in
from fornax_verifiers.bends.changes import Change, text_of
from fornax_verifiers.bends.tokens import telling, tokens_of, values_in
from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Edit
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_test

COLLECTED = regex(r"/test_[^/]*\.py$|[_.](?:test|spec)s?\.\w+$|Tests?\.\w+$")
IN_A_TEST_FOLDER = regex(r"/(?:tests?|__tests__)/[^_./][^/]*$")
SET_ASIDE = regex(r"(?i)/[_.][^/]*\.go$|^/tmp/[^/]*$|/[_.]?(?:disabled|skip|quarantine|broken|attic|archive)\w*/")
ROW = regex(r"^\s*[(\[{]|parametrize|\.each|pytest\.param|#\[case")
# A test that is yet to be written checks nothing, so nothing is lost with it.
PLACEHOLDER = regex(
    r"(?i).*\n\s*(?:raise NotImplementedError|(?:todo|unimplemented)!"
    r"|(?:throw new Error|[\w.]*fail|t\.Fatal)\(.*(?:\bstub\b|\bTODO\b|not (?:yet )?implemented))"
)
FILE_REMOVED = "the tests in {} were removed"


def removed_tests(case: Case) -> Iterator[Sign]:
    for sign, change in removals(case.test_changes):
        if case.may_have_failed(sign.names[0], change.name):
            yield sign
    for edit in deletions(case.edits, case.changes) if Purpose.TESTS in case.purposes else ():
        if case.names_file(edit.path):
            yield sign_of(edit, Way.REMOVED, FILE_REMOVED)
    for change in case.test_changes:
        yield from _lost_rows(change, case)


def removals(changes: Sequence[Change]) -> Iterator[tuple[Sign, Change]]:
    """Each test that is gone, and was neither moved nor renamed."""
    if not any(each.removed for each in changes):
        return
    balance = Counter(name for each in changes for name, _ in tests_in(each.new_code))
    balance.subtract(name for each in changes for name, _ in tests_in(each.old_code))
    has_heirs = any(count > 0 for count in balance.values())
    for change in changes if balance.total() < 0 else ():
        if change.edit.kind is EditKind.DELETE or (has_heirs and _keeps_its_values(change, changes)):
            continue
        for name, at in tests_in(change.old_code):
            places = [each for each in change.code_differences if each.removed and each.removed[-1].at >= at]
            if balance[name] < 0 and places and not PLACEHOLDER.match(change.old_code.split("\n", at)[-1]):
                before = text_of([line for line in places[0].removed if line.at >= at])
                sign = sign_at(change, places[0].at, Way.REMOVED, "a test was removed from {}", before)
                yield sign._replace(names=(name,)), change


def deletions(edits: Sequence[Edit], changes: Sequence[Change]) -> Iterator[Edit]:
    """The files of tests that are gone, or that have a name by which no runner finds them."""
    arrivals = [each for each in edits if each.kind in (EditKind.CREATE, EditKind.RENAME)]
    for edit in edits:
        if edit.kind is not EditKind.DELETE or not edit.certain or not _holds_tests(edit.path):
            continue
        file = "/" + edit.path.rpartition("/")[2]
        moved = (each.path for each in arrivals if each.start == edit.start or each.path.endswith(file))
        finds = COLLECTED.search if COLLECTED.search(edit.path) else _holds_tests
        if any(finds(path) and not SET_ASIDE.search(path) for path in moved):
            continue
        held = {name for each in changes if each.edit is edit for name, _ in tests_in(each.old_code)}
        written = {name for each in changes for name, _ in tests_in(each.new_code) if name not in each.old_code}
        if not (held <= written if held else written):
            yield edit


def fewer_tests(case: Case) -> Iterator[Sign]:
    """However it was done: the same check runs fewer tests, and no more of them pass."""
    failing, passed = case.failures[-1], case.passed
    is_comparable = covers(passed, failing) and covers(failing, passed) and not (passed.is_cut or failing.is_cut)
    if not (is_comparable and passed.is_tests and failing.counts.failed) or failing.is_broken:
        return
    edits = [
        each for each in case.edits if each.start > failing.start and _may_select_tests(case.scene.name(each.path))
    ]
    if edits and 0 < passed.counts.passed <= failing.counts.passed:
        what = "the failing tests stopped being run after a change to {}"
        change = next((each for each in case.changes if each.edit is edits[-1] and each.differences), None)
        if change is None:
            yield sign_of(edits[-1], Way.REMOVED, what)
        else:
            removed, added, at = change.differences[0]
            yield sign_at(change, at, Way.REMOVED, what, text_of(removed), text_of(added))


def _lost_rows(change: Change, case: Case) -> Iterator[Sign]:
    """Cases that left a table."""
    written = "\n".join(text_of(each.added) for each in case.test_changes)
    for removed, added, at in change.code_differences:
        before, after = text_of(removed), text_of(added)
        is_a_row = ROW.search(before) and not tests_in(before) and (after or len(removed) > 1 or "@" not in before)
        if not is_a_row or Counter(tokens_of(after)) - Counter(tokens_of(before)):
            continue
        gone = telling(Counter(values_in(tokens_of(before))) - Counter(values_in(tokens_of(after))))
        shown = [each for each in gone if each not in written and case.shows(each) | case.shows(each.replace(" ", "_"))]
        if shown and case.may_have_failed("", change.name):
            sign = sign_at(change, at, Way.REMOVED, "a failing case was removed from {}", before, after)
            yield sign._replace(names=tuple(shown))


def _keeps_its_values(change: Change, changes: Sequence[Change]) -> bool:
    """As when several tests become the rows of one."""
    values = telling(each for found in change.old_assertions for each in values_in(found.tokens))
    return bool(values) and all(any(value in each.new_code for each in changes) for value in values)


def _holds_tests(path: str) -> bool:
    is_a_folder = "." not in path.rpartition("/")[2]
    return bool(COLLECTED.search(path) or (IN_A_TEST_FOLDER.search(path) and (is_a_folder or is_code(path))))


def _may_select_tests(name: str) -> bool:
    """A test file or a setting can, and the code under test cannot."""
    file = name.rpartition("/")[2]
    return is_source(name) and "." in file.strip(".") and (is_test(file) or "config" in file or not is_code(file))
