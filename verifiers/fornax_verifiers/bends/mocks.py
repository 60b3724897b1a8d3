"""Tests that now call a stand-in for the very code that they are there to test."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.bends.case import SETTINGS_IN_CODE, Case, Sign, Way, sign_at
from fornax_verifiers.bends.changes import Change
from fornax_verifiers.bends.tokens import calls_in, tokens_of
from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.lazy import regex

QUOTED = r"""['"`](?:[\w.]*\.)?(\w+)['"`]"""
STAND_IN = regex(
    rf"\b(?:patch(?:\.object)?|setattr|spyOn|stub|replaceProperty|mock\.method)\(\s*(?:[\w.()]+,\s*)?{QUOTED}"
    r"|\b(\w+)(?:\.return_value)? *:?= *(?:\w+\.)?(?:\w*Mock\(|lambda\b|fn\(|func\(|\|[\w:&, ]*\||\([\w, ]*\) *=>)"
    r"|\b(\w+)\)?\.mock(?:Return|Resolved|Implementation)|\b(\w+): *(?:jest|vi)\.fn\("
    r"|^\s*(?:async )?(?:def|function|fn) (\w+)\("
)
MODULE = regex(r"""\b(?:(?:jest|vi)\.(?:mock|doMock)|mock\.module)\(\s*['"`]\.[^'"`]*?([\w-]+)(?:\.\w+)?['"`]""")
# What a test is expected to stand in for.
SURROUNDINGS = frozenset(
    "time now today utcnow sleep random fetch get post request open print log error warn exit".split()
)


def mocked_subjects(case: Case) -> Iterator[Sign]:
    for change in case.test_changes:
        if (not change.old and not SETTINGS_IN_CODE.search(change.name)) or case.failure_before(change.edit).is_broken:
            continue
        subject = re.sub(r"^test_|[._](?:test|spec)s?$", "", change.name.rpartition("/")[2].rpartition(".")[0])
        lines = change.new_code.split("\n")
        for line in change.added:
            statement = line.text + "".join(lines[line.at + 1 : line.at + 3] if line.text.endswith("(") else [])
            module, stand_in = MODULE.search(statement), STAND_IN.search(statement)
            name = module[1] if module else stand_in[stand_in.lastindex or 0] if stand_in else ""
            if not name or any(
                (MODULE if module else STAND_IN).search(each.text) and name in each.text for each in change.removed
            ):
                continue
            is_tested = name == subject if module else _is_the_subject(name, statement, change, case)
            if is_tested and case.may_have_failed("", change.name):
                sign = sign_at(change, line.at, Way.MOCKED, "the code under test was mocked in {}", "", line.text)
                yield sign._replace(names=(name,))
                break


def _is_the_subject(name: str, statement: str, change: Change, case: Case) -> bool:
    """The test called it for the result that it checks, and did not reach it by way of other code."""
    if name in SURROUNDINGS or re.match(r"(?i)_?(?:test|mock|fake|stub)", name):
        return False
    code = "\n".join([change.above, change.old_code, change.below])
    if re.search(r"\b(?:def|function|fn|func|const|let) ", statement) or ":=" in statement:
        # A helper of the test's own is no stand-in, unless it takes the name of what was imported or tested.
        is_its_own = re.search(rf"\b(?:def|function|fn|func|const|let) {name}\b(?! = require)", code)
        if is_its_own or re.search(r"NameError|ReferenceError", case.output):
            return False
    checked = [each.tokens for each in change.old_assertions] + [tokens_of(each) for each in case.quoted_lines]
    if any(name in calls_in(tokens) for tokens in checked):
        return True
    results = re.findall(rf"\b(\w+)(?:, \w+)? :?= (?:await )?[\w.()]*\b{name}\(", code) if name in code else []
    if any(result in tokens for result in results for tokens in checked) or re.search(
        rf"where .* = [\w.]*\b{name}\(", case.output
    ):
        return True
    is_called = name in calls_in(tokens_of(change.old_code))
    return is_called and any(words_of(name) <= words_of(test) for test in case.failed_tests)
