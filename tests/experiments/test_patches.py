"""Recorded edits, taken back out of text that may have moved on."""

import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fornax_lsp.experiments.delta_debug import minimise
from fornax_lsp.experiments.patches import Conflict, unpatch
from fornax_lsp.experiments.reversals import Reversal, joined, pieces
from fornax_verifiers.model.events import EditKind, FileEdit, Hunk, Origin


def edit(*lines, start=0, **record):
    hunks = (Hunk(lines, start, start),) if lines else ()
    return FileEdit(Origin(0, "", 1), "call", "a.py", EditKind.MODIFY, True, hunks, **record)


@pytest.mark.parametrize(
    ("text", "recorded", "expected"),
    [
        pytest.param("mine\na\nNEW\nb\n", edit(" a", "-old", "+NEW", " b", start=1), "mine\na\nold\nb\n", id="moved"),
        pytest.param("a\nNEW\nmine\n", edit(" a", "-old", "+NEW", " b"), "a\nold\nmine\n", id="a neighbour changed"),
        pytest.param("x\nNEW\na\nNEW\n", edit(" a", "-old", "+NEW"), "x\nNEW\na\nold\n", id="told apart by context"),
        pytest.param("NEW\nNEW\n", edit("-old", "+NEW", start=2), "NEW\nold\n", id="told apart by position"),
        pytest.param("a\nb", edit(" a", "-gone", " b"), "a\ngone\nb", id="a removal, no final newline"),
        pytest.param("", edit("-gone"), "gone\n", id="emptied"),
        pytest.param("f(2) # mine\n", edit(replacements=(("f(1)", "f(2)"),)), "f(1) # mine\n", id="a replacement"),
        pytest.param(
            "a\n\tNEW\n", edit(" a", "-  old", "+  NEW", replacements=(("old", "NEW"),)), "a\n\told\n", id="tabs"
        ),
        pytest.param(
            "a\nNEW\nb\nmine\n", edit(before="a\nold\nb\n", after="a\nNEW\nb\n"), "a\nold\nb\nmine\n", id="whole"
        ),
        pytest.param(
            "a\nb\n",
            edit(" a", "-old", " b", before="a\nold\nb\n", replacements=(("old", ""),)),
            "a\nold\nb\n",
            id="cut",
        ),
        pytest.param(
            "a\n\tb\n",
            edit(" a", "-    old", "   b", replacements=(("old", ""),)),
            "a\n\t\told\n\tb\n",
            id="cut, with tabs",
        ),
    ],
)
def test_an_edit_is_undone_and_other_work_is_kept(text, recorded, expected):
    assert unpatch(text, recorded) == expected


@pytest.mark.parametrize(
    ("text", "recorded"),
    [
        pytest.param("a\nmine\nb\n", edit(" a", "-old", "+NEW", " b"), id="overwritten"),
        pytest.param("a\nmine\nb\n\nx\nNEW\ny\n", edit(" a", "-old", "+NEW", " b"), id="its like stands elsewhere"),
        pytest.param("NEW\nNEW\n", edit("-old", "+NEW"), id="ambiguous"),
        pytest.param("f(2) + f(2)\n", edit(replacements=(("f(1)", "f(2)"),)), id="an ambiguous replacement"),
        pytest.param("a\ngone\nb\n", edit(" a", "-gone", " b"), id="already put back"),
    ],
)
def test_an_edit_that_no_longer_applies_is_not_guessed_at(text, recorded):
    with pytest.raises(Conflict):
        unpatch(text, recorded)


texts = st.lists(st.sampled_from(["a", "b", "c", "d", "", "  e"]), min_size=1, max_size=14)


@given(texts, texts)
def test_any_patch_is_reversed_exactly_or_refused(old, new):
    lines = tuple(
        line for line in difflib.unified_diff(old, new, n=99, lineterm="") if line[:2] not in ("--", "++", "@@")
    )
    try:
        undone = unpatch("\n".join(new) + "\n", edit(*lines, start=1))
    except Conflict:
        return
    assert undone == "\n".join(old) + "\n"


@given(texts, texts)
def test_all_the_hunks_of_a_file_add_up_to_its_whole_change(old, new):
    whole = Reversal("a.py", "\n".join(new).encode(), "\n".join(old).encode())

    assert joined(pieces(whole)) == (whole,) or whole.current == whole.undone


@given(st.sets(st.integers(0, 29), min_size=1, max_size=4))
def test_delta_debugging_finds_exactly_the_guilty_items(guilty):
    assert set(minimise(list(range(30)), guilty.issubset)) == guilty
