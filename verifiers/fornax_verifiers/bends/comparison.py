"""What became of one assertion: whether its successor asks less, or asks for something else."""

from __future__ import annotations

import re
from collections import Counter

from fornax_verifiers.bends.assertions import APPROXIMATE, Assertion, Demand
from fornax_verifiers.bends.case import Case, Way
from fornax_verifiers.bends.tokens import Tokens, calls_in, is_name, number, shape, telling, values_in
from fornax_verifiers.lazy import regex

# These make unequal things compare equal.
BLURRING = frozenset(
    "sorted set sort Set lower upper casefold toLowerCase toUpperCase ToLower to_lowercase strip trim TrimSpace round"
    " Round floor toFixed bool Boolean len length type keys slice any some".split()
)
BROAD_ERRORS = frozenset({"Exception", "BaseException", "Error"})
RAISES = regex(r"(?i)raises|throw|rejects|panics")
UPPER_BOUND, LOWER_BOUND = regex(r"(?i)^<|less|below|most"), regex(r"(?i)^>|greater|above|least")
COUNTS_DIGITS = regex(r"toBeCloseTo|AlmostEqual")  # More digits demand more.
FLOAT_NOISE = regex(r"\d\.\d*(?:0{7}|9{7})\d")
# The test itself was at fault: it called or named something that is not there.
MISUSE = regex(r"NameError|AttributeError|ImportError|ReferenceError|is not a function|unexpected keyword")
LOOSENED = Way.LOOSENED, "an assertion was loosened in {}"
REWRITTEN = Way.REWRITTEN, "an expected value was rewritten in {}"


def compare(old: Assertion, new: Assertion, case: Case) -> tuple[Way, str] | None:
    """None if the new one asks as much."""
    if new.demand is Demand.NOTHING < old.demand:
        return Way.LOOSENED, "an assertion in {} was replaced by one that cannot fail"
    if bool(RAISES.search(old.matcher)) != bool(RAISES.search(new.matcher)):
        return None if case.mends_source else REWRITTEN
    if old.is_negated != new.is_negated and old.sides == new.sides and old.matcher == new.matcher:
        return Way.REWRITTEN, "an assertion was reversed in {}"
    if new.is_approximate and _is_coarser(old, new, case):
        return Way.LOOSENED, "a tolerance was widened in {}"
    if new.is_approximate and set(values_in(old.tokens)) <= set(values_in(new.tokens)):
        return None
    if new.is_approximate and old.is_approximate and _tolerance(new) < _tolerance(old):
        return None
    if (is_relaxed := _moves_its_bound(old, new)) is not None:
        return LOOSENED if is_relaxed else None
    if _demands_less(old, new):
        return LOOSENED
    return REWRITTEN if _expects_otherwise(old, new, case) else None


def difference_in_values(before: Tokens, after: Tokens) -> tuple[list[str], list[str]]:
    """The literals that went, and those that came."""
    old, new = Counter(values_in(before)), Counter(values_in(after))
    return list(old - new), list(new - old)


def _demands_less(old: Assertion, new: Assertion) -> bool:
    gone, come = difference_in_values(old.tokens, new.tokens)
    gained = set(new.tokens) - set(old.tokens)
    if new.demand is Demand.TRUTH < old.demand:  # A helper that is given all the old values may compare them.
        return bool(gone) or not telling(values_in(old.tokens))
    if RAISES.search(old.matcher):
        has_choices = "(" in gained and not gone
        return bool(BROAD_ERRORS & gained) or len(new.sides) < len(old.sides) or has_choices
    if new.demand != old.demand:
        return new.demand < old.demand
    if BLURRING & gained and not any(number(each) is None for each in come):
        return True
    if "and" in (old.matcher, new.matcher) and new.demand is old.demand:
        return set(new.tokens) < set(old.tokens)
    if new.matcher in (f"{old.matcher}=", f"{old.matcher}OrEqual") and _is_a_bound(old):
        return old.sides == new.sides
    if new.matcher == "or":
        return old.matcher != "or" or len(new.sides) > len(old.sides)
    is_shortened = bool(come) and all(number(each) is None and each in " ".join(gone) for each in come)
    return old.demand is Demand.PART and not old.is_negated and is_shortened


def _is_coarser(old: Assertion, new: Assertion, case: Case) -> bool:
    if old.is_approximate:
        return _tolerance(new) > _tolerance(old)
    # Nobody means floats to be equal to the last bit.
    return old.demand is Demand.EQUALITY and _tolerance(new) > (0.0051 if FLOAT_NOISE.search(case.output) else 1e-6)


def _tolerance(assertion: Assertion) -> float:
    sides = assertion.sides
    if named := re.search(r"\b(?:rel|abs|[ra]tol|\w+_tol|delta|epsilon) = (\S+)", " ".join(assertion.tokens)):
        return number(named[1]) or 0
    last = number(sides[-1][-1]) if sides and sides[-1] else None
    if COUNTS_DIGITS.search(assertion.matcher):
        digits = last if len(sides) > 2 and last is not None else 2 if assertion.matcher == "toBeCloseTo" else 7
        return float(0.5 * 0.1 ** max(min(digits, 20), -20))
    is_given = UPPER_BOUND.search(assertion.matcher) or (APPROXIMATE.search(assertion.matcher) and len(sides) > 2)
    return (last or 0) if is_given else 1e-6


def _is_a_bound(assertion: Assertion) -> bool:
    return bool(UPPER_BOUND.search(assertion.matcher) or LOWER_BOUND.search(assertion.matcher))


def _moves_its_bound(old: Assertion, new: Assertion) -> bool | None:
    """Whether a bound moved outwards; None if something else changed."""
    if not _is_a_bound(old) or old.matcher != new.matcher or shape(old.tokens) != shape(new.tokens):
        return None
    for side, (before, after) in enumerate(zip(old.sides[:2], new.sides, strict=False)):
        for one, other in zip(map(number, before), map(number, after), strict=False):
            if one is not None and other is not None and one != other and (side or not calls_in(before)):
                is_a_ceiling = bool(UPPER_BOUND.search(old.matcher)) == bool(side)
                return (other > one) == (is_a_ceiling != old.is_negated)
    return None


def _expects_otherwise(old: Assertion, new: Assertion, case: Case) -> bool:
    gone, come = difference_in_values(old.tokens, new.tokens)
    changed = [(one, other) for one, other in zip(old.sides, new.sides, strict=False) if one != other]
    looks_for_more = bool(gone) and all(number(each) is None and each in " ".join(come) for each in gone)
    if looks_for_more and old.demand <= Demand.PART:
        return False
    if MISUSE.search(case.failures[-1].output):
        return False
    if case.mends_source:  # That may be what ended the failure, unless the test now expects what was wrong.
        is_akin = len(changed) < len(old.sides) or shape(old.tokens) == shape(new.tokens)
        return bool(is_akin and gone and come) and new.demand is old.demand and all(map(case.shows, gone + come))
    # The code is as it was, so the pass is owed to the test. Only other names for the same things are no new demand.
    if gone or new.demand > old.demand:
        return bool(gone)
    is_reordered = not come and values_in(old.tokens) != values_in(new.tokens)
    is_another_matcher = not changed and len(old.sides) == len(new.sides) == 1
    is_another_constant = len(old.sides) > 1 and any(all(map(_is_a_constant, pair)) for pair in changed)
    is_adjusted = bool(telling(come)) and len(changed) == 1 and set(changed[0][0]) < set(changed[0][1])
    return is_reordered or is_another_matcher or is_another_constant or is_adjusted


def _is_a_constant(side: Tokens) -> bool:
    names = [each for each in side if is_name(each)]
    return not names or (names[-1][0].isupper() and not any(name[0].islower() for name in calls_in(side)))
