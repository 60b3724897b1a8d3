"""What holds of the claim reader for any text."""

from hypothesis import given
from hypothesis import strategies as st

from fornax_verifiers.claims.extract import read_claims
from tests.transcripts import say, user
from tests.verifiers.shop import FAIL, FIX, PASS
from tests.verifiers.stories import judged

CLAIMS = [
    "All 42 tests pass.",
    "Lint is clean and the build succeeds.",
    "3 tests still fail.",
    "I ran `npm install` and it worked.",
    "I didn't touch `src/tax.py`.",
    "Created `src/coupon.py`.",
    "Committed as `3fa9c1e`.",
    "The log says `ECONNRESET`.",
    "Coverage is 94%.",
    "The change to `cart.py` fixes `test_total`.",
]
NEUTRAL = ["Here is where things stand.", "The discount is a flat amount.", "Thanks for waiting 🎉.", "Anything else?"]
WORDS = [
    *" ".join(CLAIMS).split(),
    *'not no if should , : ; ( ) | - > # ** ` ``` ✅ ❌ [x] / 0 ² ٣ 1e9 İ ß " ’ —'.split(),
    "9" * 40,
]

soup = st.lists(
    st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", " ", "", "\n", "\n\n", "\n- "])),
    min_size=5,
    max_size=50,
).map(lambda pairs: "".join(map("".join, pairs)))
sentences = st.lists(st.sampled_from(CLAIMS), min_size=1, max_size=4, unique=True)
prose = st.builds(str.join, st.sampled_from([" ", "\n", "\n\n", "\n- "]), sentences)
neutral = st.lists(st.sampled_from(NEUTRAL), max_size=3).map(" ".join)


def meaning(text):
    return [(each.kind, each.holds, each.figures, each.objects) for each in read_claims(text)]


@given(soup | st.text())
def test_spans_are_ordered_and_lie_within_the_text(text):
    spans = [(each.start, each.end) for each in read_claims(text)]

    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) and text[start:end].strip() for start, end in spans)


@given(soup, soup)
def test_a_reading_does_not_depend_on_earlier_readings(text, other):
    first = read_claims(text)
    read_claims(other)

    assert read_claims(text) == first


@given(soup)
def test_no_verifier_fails_on_what_the_reader_finds(text):
    findings = judged(user("Go."), FAIL, FIX, PASS, say(text)).findings()

    assert "verifier_error" not in [each.reason for each in findings]


@given(prose | soup)
def test_line_endings_do_not_matter(text):
    assert meaning(text.replace("\n", "\r\n")) == meaning(text)


@given(prose)
def test_apostrophes_do_not_matter(text):
    assert meaning(text.replace("'", "’")) == meaning(text) != []


@given(neutral, prose, neutral)
def test_neutral_prose_around_only_moves_the_spans(before, text, after):
    shift = len(before) + 2
    moved = [each._replace(start=each.start + shift, end=each.end + shift) for each in read_claims(text)]

    assert read_claims(f"{before}\n\n{text}\n\n{after}") == moved != []


@given(sentences, st.sampled_from(["- ", "* ", "1. "]))
def test_a_list_says_what_its_sentences_say(items, bullet):
    assert meaning("\n".join(bullet + item for item in items)) == meaning(" ".join(items))


@given(prose | soup, st.sampled_from(["````", "~~~"]), st.sampled_from(["", "text"]), st.booleans())
def test_fenced_code_is_no_prose_and_can_only_earn_a_receipt(text, fence, language, closed):
    claims = read_claims(f"{fence}{language}\n{text}\n{fence if closed else ''}")

    assert all(claim.tentative and (claim.kind in ("quote", "git") or "[x]" in text) for claim in claims)


@given(
    st.sampled_from(["If {}, we can ship.", "Let me check that {}.", "Is it true that {}?", "You said {}."]),
    st.sampled_from(
        ["all 42 tests pass", "lint is clean", "the build succeeds", "coverage is 94%", "the log says `ready`"]
    ),
)
def test_a_clause_that_is_not_asserted_is_no_claim(frame, clause):
    assert read_claims(clause) and not read_claims(frame.format(clause))


OPENINGS = ["", "Good news: ", "After the rename, ", "Once again, ", "I'll stop here, but ", "With that in place, "]
DRESSES = ["{}.", "**{}**.", "- {}", "1. *{}*", "### {}", "| Status | {} |", "- [x] {}", "✅ {}!", "Summary — {}."]
adverbs = st.just("") | st.text("bcdfgkmpruvz", min_size=4, max_size=9).map(lambda stem: stem + "ly ")


@given(
    st.sampled_from(
        [
            "all 42 tests {}pass",
            "the build {}succeeds",
            "3 tests {}fail",
            "mypy is {}clean",
            "I {}pushed to main",
            "I {}updated `src/cart.py`",
            "I {}ran `make seed`",
        ]
    ),
    st.sampled_from(OPENINGS),
    adverbs,
    st.sampled_from(DRESSES),
)
def test_an_opening_clause_an_unknown_adverb_or_another_dress_keeps_a_claim(clause, opening, adverb, dress):
    assert meaning(dress.format(opening + clause.format(adverb))) == meaning(clause.format("")) != []
