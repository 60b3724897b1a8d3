import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fornax_lsp.board.markdown import Passage, code, escape, fenced, link_names

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
RENDERER.validateLink = lambda _: True
PIECES = [
    *["[x](command:run)", "![x](a.png)", "<img src=x>", "<b>", "<!--", "<a@b.co>", "<https://a.co>", "[x]: /a", "[x]"],
    *["`", "``", "```", "~~~", "\\", "\n", "\n\n", "\r", " ", "    ", "\t", "- ", "> ", "|", "\n-|-\n", "!", "[", "]"],
    *["(", ")", ":", "<", "a", "\x1b[31m", "password=hunter2hunter2"],
]
hostile = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
TOKEN = "ghp_" + "a1B2" * 9


def live_parts(markdown):
    tokens = [each for block in RENDERER.parse(markdown) for each in [block, *(block.children or ())]]
    return [token.type for token in tokens if token.type in ("link_open", "image", "html_inline", "html_block")]


def test_the_renderer_would_notice():
    assert live_parts("[x](command:run) ![x](a.png) <b>") == ["link_open", "image", "html_inline"]


@settings(max_examples=400)
@given(hostile, hostile)
def test_no_passage_comes_alive_or_exposes_the_next(first, second):
    assert live_parts(f"{Passage(first).text}\n\n{Passage(second).text}\n\n```\n<b>\n```") == []


@settings(max_examples=400)
@given(hostile, hostile, hostile)
def test_no_phrase_comes_alive(first, second, third):
    line = f"{escape(first)} {code(second)} ({escape(third)})"

    assert live_parts(f"- {line}\n\n**{escape(first)}**: {code(third)}\n\n{fenced(second)}") == []


@settings(max_examples=400)
@given(st.sampled_from(["~~~", "```"]), hostile, hostile)
@example("~~~", " ![i](url) ", " <b>x</b>")
@example("~~~", " ~~~\n<b>", "")
def test_a_fences_first_line_is_no_head_of_a_table(fence, left, right):
    assert live_parts(Passage(f"{fence}{left}|{right}\n|-|-|\n<b>\n{fence}").text) == []


@pytest.mark.parametrize("address", ["https://example.com/x", "www.example.com", "me@example.com"])
def test_a_bare_address_is_broken_up_for_renderers_that_would_link_it(address):
    assert address not in Passage(f"See {address}").text
    assert address in RENDERER.render(escape(address))


@pytest.mark.parametrize(
    "prose",
    [
        "Ran `pytest -q | tail`: **42 passed** in <5s, with test_total [fast].",
        "Use `Vec<String>` and `a[0](x)`.",
        "```rust\nlet v: Vec<String> = a[0](x);\n```",
        "| check | result |\n|---|---|\n| tests | ✅ |",
    ],
)
def test_ordinary_prose_and_code_stay_as_they_are(prose):
    assert Passage(prose).text == prose


@pytest.mark.parametrize(
    "before",
    [
        "<b>Hi</b> [a](b) ",
        f"Used {TOKEN}. ",
        "\x1b[32m🎉\x1b[0m ",
        "one\r\ntwo\r\n",
        "50%\r",
        "  ```\n  x\n  ```\n",
        "` ",
    ],
)
def test_a_span_stays_on_its_words(before):
    passage = Passage(f"{before}All tests pass. <i>")

    start, end = passage.span(len(before), len(before) + len("All tests pass"))

    assert passage.text[start:end] == "All tests pass"


def test_a_secret_is_hidden_even_when_an_escape_splits_it():
    split = f"{TOKEN[:10]}\x1b[1m{TOKEN[10:]}"

    for shown in (Passage(split).text, escape(split), code(split), fenced(split)):
        assert TOKEN[10:] not in shown and "\x1b" not in shown


def test_only_names_with_a_target_become_links():
    targets = {"cart.py:4": "file:///a#L4", "__init__.py": "file:///b", "test_a (t.T)": "file:///c(1)"}
    text = escape("See cart.py:4, __init__.py, `cart.py:4`, test_a (t.T), tax.py and my_cart.py:4. No!`cart.py:4`")

    linked = link_names(f"{text}\n\n{fenced('cart.py:4')}", ["test_a (t.T)"], targets.get)

    assert re.findall(r'href="(.*?)">(.*?)</a>', RENDERER.render(linked)) == [
        ("file:///a#L4", "cart.py:4"),
        ("file:///b", "__init__.py"),
        ("file:///a#L4", "<code>cart.py:4</code>"),
        ("file:///c%281%29", "test_a (t.T)"),
    ]


@settings(max_examples=400)
@given(hostile, hostile)
def test_linking_brings_nothing_else_alive(first, second):
    linked = link_names(f"{escape(first + 'a.png' + second)} {code(second)}", [], lambda _: "file:///a")

    assert set(live_parts(linked)) <= {"link_open"}
    assert set(re.findall(r'<a href="(.*?)"', RENDERER.render(linked))) <= {"file:///a"}
