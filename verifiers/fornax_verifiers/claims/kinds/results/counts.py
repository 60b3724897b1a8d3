"""Reads the figures of a phrase, and what each one counts."""

from __future__ import annotations

from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has, has_any, says
from fornax_verifiers.model.claim import Figure, Measure

COUNTED = {Tag.PROBLEM: Measure.FAILED, Tag.WARNING: Measure.WARNINGS, Tag.SKIP: Measure.SKIPPED}
KINDS = frozenset({"unit", "integration", "e2e", "existing", "new", "other", "original"})
UNITS = frozenset({"examples", "total", "in total", "job", "jobs", "check", "hook", "hooks", "targets", "scenarios"})
OF = frozenset({"of", "out", "the", "my", "our"})
OUTCOMES = frozenset({Tag.GOOD, Tag.FINE, Tag.BAD, Tag.DOES})


def read_figures(words: Tokens) -> list[Figure]:
    figures: list[Figure] = []
    consumed = -1
    for at, token in enumerate(words):
        following = words[at + 1 : at + 2]
        if token.tag is Tag.NO and has(following, Tag.WARNING, Tag.SKIP):
            figures.append(Figure(COUNTED[following[0].tag], 0))
        elif token.tag is Tag.NO and says(words[at + 2 : at + 3], ("or",)) and has(words[at + 3 : at + 4], Tag.WARNING):
            figures.append(Figure(Measure.WARNINGS, 0))
        if at <= consumed or token.tag not in (Tag.NUMBER, Tag.RATIO) or token.value % 1:
            continue
        value, whole, consumed = _share(words, at)
        measure = _measure(words, consumed)
        if whole and measure in (Measure.TOTAL, None):
            measure = Measure.PASSED
        if measure and not _counts_something_else(words, at, consumed):
            figures.append(
                Figure(measure, value, token.text.endswith("+") or has(words[max(at - 1, 0) : at], Tag.ROUGHLY))
            )
            if whole and measure is not Measure.GROUPS:
                figures.append(Figure(Measure.TOTAL, whole))
    return figures


def _counts_something_else(words: Tokens, at: int, last: int) -> bool:
    """`at` and `last` are the first and the last token of the number or the share."""
    token, unit = words[at], words[last + 1 : last + 3]
    if token.tag is Tag.RATIO or last > at:  # "2 of 2 interpreters", "3/3 test runs".
        return says(unit, ("runs", "times")) or (has(unit, Tag.WORD) and len(unit) == 1)
    enumerates = token.text.isalpha() and says(unit[:1], ("of",))  # "All three of lint, types and build".
    is_a_name = token.value > 99 and has(words[max(at - 1, 0) : at], Tag.THE) and has(unit[:1], Tag.WORD)
    is_in_a_time = token.text[0] == "0" and token.text[1:2].isdigit()
    return enumerates or is_in_a_time or (is_a_name and unit[0].text not in KINDS)  # "The 404 handler tests".


def _share(words: Tokens, at: int) -> tuple[int, int, int]:
    """Reads "498/499", "3 out of the 40" or a lone number: its value, the whole or 0, and its last token."""
    if words[at].tag is Tag.RATIO:
        value, whole = words[at].text.split("/")
        return int(value), int(whole), at
    for ahead in range(at + 2, min(at + 5, len(words))):
        if words[ahead].tag is Tag.NUMBER and all(each.text in OF for each in words[at + 1 : ahead]):
            of_some = says(words[ahead + 1 : ahead + 2], ("new", "added"))  # "One of my two new tests".
            return int(words[at].value), 0 if of_some else int(words[ahead].value), ahead
    return int(words[at].value), 0, at


def _measure(words: Tokens, at: int) -> Measure | None:
    """What the number at `at` counts, judged by the words that follow it."""
    of_tests = at + 1 == len(words) and (at == 0 or words[at - 1].tag in (Tag.ALL, Tag.CHECK))
    for index in range(at + 1, len(words)):
        token, between = words[index], words[at:index]
        leaves_the_noun = token.tag in (Tag.PLACE, Tag.WITH) and not of_tests and token.text != "of"
        if token.tag in (Tag.NUMBER, Tag.RATIO, Tag.NO) or leaves_the_noun:
            break
        if token.tag in COUNTED:
            return COUNTED[token.tag]
        if token.text == "flaky" and index + 1 == len(words):
            return Measure.PASSED  # It passed on a retry.
        if token.tag is Tag.GROUP or "suite" in token.text:
            if not has(words[index + 1 : index + 2], Tag.CHECK) and not has(between, Tag.PLACE):
                return Measure.GROUPS
        elif token.tag in OUTCOMES and not has_any(words[index + 2 :], OUTCOMES):
            if not of_tests and words[index - 1].tag is Tag.WORD:
                break  # "5 seconds passed".
            return Measure.FAILED if (token.tag is Tag.BAD) != has(between, Tag.NOT) else Measure.PASSED
        of_tests |= token.tag is Tag.CHECK or token.text in UNITS or (token.text in ("run", "runs") and index == 1)
    return Measure.TOTAL if of_tests else None
