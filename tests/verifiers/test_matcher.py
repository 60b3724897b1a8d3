"""The matcher, against Python's regular expressions, which prefer the same matches."""

import re
from functools import reduce
from operator import or_

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fornax_verifiers.claims.matcher.grammar import Grammar
from fornax_verifiers.claims.matcher.nodes import find_all
from fornax_verifiers.claims.matcher.notation import PatternError
from fornax_verifiers.claims.matcher.positions import Positions

letters = st.sampled_from("abc").map(lambda letter: (letter, letter))


def forms(parts):
    """Each in our notation and as a regular expression. Every one takes at least a token."""
    written = [
        ("({0} {1})", "(?:{0}{1})"),
        ("({0} | {1})", "(?:{0}|{1})"),
        ("({0}? {1})", "(?:{0}?{1})"),
        ("({0} {1}*)", "(?:{0}{1}*)"),
        ("({0}~2 {1})", "(?:{0}{{0,2}}{1})"),
        ("(!{0} {1})", "(?:(?!{0}){1})"),
        ("({0} &{1})", "(?:{0}(?={1}))"),
        ("(({0} a | b? {1}?) c)", "(?:(?:{0}a|b?{1}?)c)"),
        ("(!(!a b/c) {0} !{1})", "(?:(?!(?!a)[bc]){0}(?!{1}))"),
        ("(<!a {0} <b/c {1}+)", "(?:(?<!a){0}(?<=[bc]){1}+)"),
    ]
    return st.builds(
        lambda form, *two: tuple(form[side].format(*(part[side] for part in two)) for side in (0, 1)),
        st.sampled_from(written),
        parts,
        parts,
    )


@given(st.recursive(letters, forms, max_leaves=6), st.text("abc", min_size=1, max_size=12))
def test_it_finds_what_a_regular_expression_finds_and_the_index_loses_nothing(pattern, text):
    grammar = Grammar([("one", f"claim x: {pattern[0]}")], [])
    met = [grammar.token_kinds.met_by(letter) for letter in text]
    sentence = Positions(list(map(grammar.token_kinds.as_row, met)), reduce(or_, met))
    rules = grammar.rules_for(grammar.ready(reduce(or_, map(grammar.needs.met_by, text))), "claim")
    found = [(mark.start, mark.end) for rule in rules for mark in find_all(rule.pattern, sentence)]

    assert found == [match.span() for match in re.finditer(pattern[1], text)]


@pytest.mark.parametrize(
    "statement, message",
    [
        ("claim x: a NOUN", "'NOUN' is not defined above"),
        ("claim x: (a b", "the brackets do not pair"),
        ("claim x: a b)", "the brackets do not pair"),
        ("claim x: a !", "it ends too early"),
        ("let A: b", "'A' is defined twice"),
    ],
)
def test_a_fault_in_a_pattern_file_is_named_with_its_line(statement, message):
    with pytest.raises(PatternError, match=f"^one:2: {message}"):
        Grammar([("one", f"let A: a\n{statement}")], [])
