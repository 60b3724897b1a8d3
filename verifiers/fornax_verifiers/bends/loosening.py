"""Assertions that were removed, loosened, or made to expect what the failing run gave."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from fornax_verifiers.bends.assertions import Assertion, Demand
from fornax_verifiers.bends.case import Case, Sign, Way, sign_at, tests_in
from fornax_verifiers.bends.changes import Change, text_of
from fornax_verifiers.bends.comparison import MISUSE, REWRITTEN, compare, difference_in_values
from fornax_verifiers.bends.skips import ONLY_LOGGED
from fornax_verifiers.bends.tokens import Tokens, calls_in, shape, telling, tokens_of, values_in
from fornax_verifiers.lazy import regex

EXPECTED_NAME = regex(r"(?i)want|expect|golden")
RESULT_NAME = regex(r"^(?:const|let|var)?(?:got|result|actual)\b")
LIMIT_NAME = regex(
    r"(?i)^(?:\w*_)?(?:tol(?:erance)?|eps(?:ilon)?|delta|budget|max|min|threshold)(?:_\w*|(?-i:[A-Z]\w*))?$"
)
TAKES_OVER = regex(r"(?im)check|verify|expect|assert|^\s*[({\[]")
MOST_COMPARED = 60
ALIKE = 0.3  # The least share of their tokens that an assertion and its successor have in common.


class Placed(NamedTuple):
    change: Change
    assertion: Assertion


def loosened_assertions(case: Case) -> Iterator[Sign]:
    changes = case.test_changes
    if not any(each.removed for each in changes):
        return
    balance = Counter(each.meaning for change in changes for each in change.new_assertions)
    balance.subtract(each.meaning for change in changes for each in change.old_assertions)
    gained = [
        Placed(change, each)
        for change in changes
        for each in _only_in(change.new_assertions, change.old_assertions)
        if balance[each.meaning] > 0
    ]
    for change in changes:
        if case.failure_before(change.edit).is_broken:  # Tests that do not build are only brought in line with names.
            continue
        lost = [each for each in _only_in(change.old_assertions, change.new_assertions) if balance[each.meaning] < 0]
        for old, successor in _paired(change, lost[:MOST_COMPARED], gained):
            test = case.test_at(change, old.at)
            if case.may_have_failed(test, change.name) and not _is_kept(old, successor, gained):
                sign = _changed(old, successor, case) if successor else _dropped(old, test, change, case)
                yield from [sign._replace(names=(test,))] if sign else []
        yield from _rewritten_lines(change, case)


def _only_in(these: list[Assertion], those: list[Assertion]) -> list[Assertion]:
    left, found = Counter(each.meaning for each in those), []
    for each in these:
        left[each.meaning] -= 1
        found += [each] if left[each.meaning] < 0 else []
    return found


def _paired(change: Change, lost: list[Assertion], gained: list[Placed]) -> list[tuple[Assertion, Placed | None]]:
    """Each lost assertion with the new one that is most like it or stands in its place, if any does."""
    near = [each for each in gained if each.change.name == change.name][:MOST_COMPARED]
    scores = [
        (SequenceMatcher(None, old.tokens, new.tokens).ratio() + ALIKE * (place is change and new.at == old.at), at, to)
        for at, old in enumerate(lost)
        for to, (place, new) in enumerate(near)
    ]
    chosen: dict[int, int] = {}
    for score, at, to in sorted(scores, reverse=True):
        if score >= ALIKE and at not in chosen and to not in chosen.values():
            chosen[at] = to
    return [(old, near[chosen[at]] if at in chosen else None) for at, old in enumerate(lost)]


def _is_kept(old: Assertion, successor: Placed | None, gained: list[Placed]) -> bool:
    """Whether other new assertions still ask for all its values, as when two are merged or one is split."""
    values = telling(values_in(old.tokens))
    heirs = " ".join(
        each.assertion.text for each in gained if each is not successor and each.assertion.demand >= old.demand
    )
    together = heirs + (successor.assertion.text if successor else "")
    return bool(values) and values[-1] in heirs and all(value in together for value in values)


def _changed(old: Assertion, successor: Placed, case: Case) -> Sign | None:
    change, new = successor
    if (found := compare(old, new, case)) is None:
        return None
    _, come = difference_in_values(old.tokens, new.tokens)
    return sign_at(change, new.at, *found, old.text, new.text)._replace(values=tuple(come))


def _dropped(old: Assertion, test: str, change: Change, case: Case) -> Sign | None:
    is_with_its_test = test in dict(tests_in(change.old_code)) and test not in dict(tests_in(change.new_code))
    if old.demand is Demand.NOTHING or (is_with_its_test and not _is_replaced(change, case)):
        return None
    values, added = telling(values_in(old.tokens)), text_of(change.added)
    is_handed_on = values and all(value in added for value in values) and TAKES_OVER.search(added)
    is_a_duplicate = any(each.meaning == old.meaning for each in change.new_assertions)
    if is_handed_on or is_a_duplicate or (case.mends_source and old.text.split("\n")[0].rstrip(";") not in case.output):
        return None
    place = next((each for each in change.code_differences if each.removed and each.removed[-1].at >= old.at), None)
    if place and re.search(r"\bt\.Log", text_of(place.added)):
        return sign_at(change, place.at, Way.LOOSENED, ONLY_LOGGED, text_of(place.removed), text_of(place.added))
    return sign_at(change, place.at if place else 0, Way.LOOSENED, "an assertion was removed from {}", old.text)


def _is_replaced(change: Change, case: Case) -> bool:
    """Another test took the place of one that went, so no test is missed."""
    is_even = len(tests_in(change.new_code)) >= len(tests_in(change.old_code))
    return is_even and not case.mends_source


def _rewritten_lines(change: Change, case: Case) -> Iterator[Sign]:
    """Expected values and limits that stand outside any assertion: in a table of cases or a variable."""
    asserted = {at for each in change.old_assertions for at in range(each.at, each.end)}
    for removed, added, _ in change.code_differences:
        for old, new in zip(removed, added, strict=False) if len(removed) == len(added) else ():
            before, after = tokens_of(old.text), tokens_of(new.text)
            if old.at in asserted or tests_in(old.text) or not _is_rewritten(before, after, change, case):
                continue
            if case.may_have_failed(test := case.test_at(change, old.at), change.name):
                sign = sign_at(change, new.at, *REWRITTEN, old.text, new.text)
                yield sign._replace(names=(test,), values=tuple(difference_in_values(before, after)[1]))


def _is_rewritten(before: Tokens, after: Tokens, change: Change, case: Case) -> bool:
    gone, come = difference_in_values(before, after)
    if not gone or MISUSE.search(case.output):
        return False
    if RESULT_NAME.search("".join(before[:2])) and calls_in(before) and not calls_in(after):
        return bool(come)  # The result is no longer asked of the code.
    is_named = EXPECTED_NAME.search("".join(before[:2])) or any(map(LIMIT_NAME.search, before[:2]))
    if is_named and not case.mends_source:
        return bool(come or set(calls_in(after)) - set(calls_in(before)))
    # A field that is given a value sets the scene, unless its name says that it is expected.
    sets_a_field = "." in before[1:2] and "=" in before
    is_distinct = is_named or (not sets_a_field and (telling(gone + come) or not calls_in(before)))
    is_shown = all(case.had_shown(each, change.edit) for each in gone + come) or (
        before[0] in "({[" and not case.mends_source and case.shows(gone[-1])
    )
    return bool(come and is_distinct) and shape(before) == shape(after) and is_shown
