import pytest
from hypothesis import given
from hypothesis import strategies as st

from fornax_verifiers.text import one_line, plain


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("\x1b[1;31mfailed\x1b[0m", "failed"),
        ("\x9b31mfailed", "failed"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x1b]0;title\x07text\x1b(B", "text"),
        ("one\r\ntwo\r\r\n", "one\ntwo\n"),
        ("10%\r50%\rdone\nnext", "done\nnext"),
        ("waiting\x1b[2K\x1b[1Gdone", "done"),
        ("a\x00\x07\x7f\tb", "a\tb"),
        ("\ufeffrm \u202efile", "rm file"),
        ("é\ud800", "é\ufffd"),
    ],
)
def test_plain_text_is_what_a_terminal_would_leave(raw, shown):
    assert plain(raw) == shown


@given(st.text(st.sampled_from("\x1b\x9b\x07\r\n[];0mG\\aé\ud800")))
def test_no_control_character_survives(raw):
    assert plain(raw).replace("\n", "").isprintable()


def test_one_line_folds_and_cuts():
    assert one_line("  two\n\tlines\u2028here ") == "two lines here"
    assert one_line("word " * 50, limit=10) == "word word…"


def test_a_secret_is_redacted_even_if_colour_splits_it_or_the_cut_falls_inside_it():
    token = "ghp_" + "a1" * 18

    assert one_line(f"{token[:10]}\x1b[0m{token[10:]}") == "[REDACTED]"
    assert "ghp_" not in one_line(f"using {token} to push", limit=18)
