import re

from fornax_verifiers.lazy import lazy, regex


def test_a_pattern_is_compiled_only_when_it_is_used():
    assert regex("(").pattern == "("
    assert regex("^b", re.MULTILINE).findall("a\nb") == ["b"]


def test_an_attribute_is_worked_out_once():
    class Shelf:
        @lazy
        def books(self):
            return []

    one, other = Shelf(), Shelf()

    assert one.books is one.books
    assert one.books is not other.books
