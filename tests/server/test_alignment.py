import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fornax_lsp.board.view import Span
from fornax_lsp.server.alignment import Alignment, Pins
from fornax_lsp.server.transcript_positions import claim_in_document, claim_in_records
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Finding, Verdict

lines = st.lists(st.sampled_from(["", "a", "b", "a b", "c"]), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("new", "line"),
    [
        (["new", "a", "x = 1", "b"], 2),
        (["x = 1"], 0),
        (["new", "a", "x = 1", "b", "more"], 2),
        (["a", "new", "x = 2", "b"], 2),
        (["a", "b"], 1),
        ([""], 0),
        ([*map(str, range(3000)), "x = 1", "end"], 3000),
    ],
)
def test_a_line_is_followed_through_edits(new, line):
    assert Alignment(["a", "x = 1", "b"], new).line(1) == line


@given(lines, lines, st.data())
def test_words_are_found_again_or_not_at_all(old, new, data):
    line = data.draw(st.integers(0, len(old) - 1))

    span = Alignment(old, new).words(Span(line, 0, line, len(old[line])))

    assert span is None or new[span.line][span.column : span.end_column] == old[line]


def test_an_edit_is_found_by_its_text_nearest_to_the_recorded_line():
    file = ["return x", "", "", "return x + 1", "", "    return x", ""]

    assert Pins().follow("edit", 5, "return x", file, file) == 5
    assert Pins().follow("failure", 99, "", file, file) == 6


def claim(prose, words):
    start = prose.rindex(words)
    span = (start, start + len(words))
    return Finding("id", Origin(0, "", 1), "key", span, words, Kind.TESTS, Verdict.VERIFIED, "", "", "")


@given(st.text(st.sampled_from('a "\\\n\t🎉é\u2028'), max_size=20), st.booleans())
def test_a_claim_is_found_inside_its_json_string(before, ascii_only):
    words = 'Tests in "é" pass'
    prose = f"{words}? {before}{words}."
    line = json.dumps({"input": words, "text": prose, "thought": prose}, ensure_ascii=ascii_only)

    span = claim_in_records([line, ""], claim(prose, words))

    assert json.loads(f'"{line[span.column : span.end_column]}"') == words
    assert line[span.end_column :].startswith('.", "thought"')


def test_repeated_claims_in_one_document_each_get_their_own_place():
    document = json.dumps([{"content": "Tests pass."}] * 2, indent=1).split("\n")

    assert [claim_in_document(document, claim("Tests pass.", "Tests pass"), earlier).line for earlier in (0, 1)] == [
        2,
        5,
    ]
