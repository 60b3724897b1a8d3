"""The guided search finds what `re` finds."""

import re

import pytest

from fornax_verifiers.output import patterns
from fornax_verifiers.output.read import read_reports
from tests.output.samples import SAMPLES


def spans(matches):
    return [match.regs for match in matches]


def test_every_search_of_the_readers_gives_the_matches_of_a_plain_one(monkeypatch):
    searches, guided = set(), patterns._matches
    monkeypatch.setattr(patterns, "_matches", lambda *search: searches.add(search) or guided(*search))
    for sample in SAMPLES.values():
        read_reports(sample.text)

    assert len({source for source, *_ in searches}) > 100
    for source, *where in searches:
        assert spans(guided(source, *where)) == spans(re.compile(source, re.MULTILINE).finditer(*where)), source


@pytest.mark.parametrize(
    "source",
    [r"^Tests?: \d", r"^a{0,2}Tests", r"^\s*Tests", r"^[^x]*Tests", r"(?i)^tests", r"^x|Tests", r"^[(|]Tests|^ok\n.*"],
)
def test_words_that_are_optional_or_on_a_later_line_do_not_mislead_it(source):
    text = "Test: 1\n\n  Tests\nok\nok\n|Tests\nTESTS: 2"

    assert spans(patterns.every(source, text)) == spans(re.finditer(source, text, re.MULTILINE))
