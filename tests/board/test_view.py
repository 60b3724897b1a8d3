import re

from fornax_lsp.board.receipt import receipt_line, receipt_markdown, receipt_text
from fornax_lsp.board.wording import headline, reply
from tests.board.shop import FALSE_CLAIM, FIX, PASSING, TRUE_CLAIM
from tests.transcripts import edit, gap, read, run, say, user

RAISE_TAX = edit("tax.py", "VAT = 0.2", "VAT = 0.3")


def words(view, span):
    return view.lines[span.line][span.column : span.end_column]


def test_a_view_reads_like_the_conversation(desk):
    thread = desk.add(
        user("Fix the\ndiscount"),
        *[read("cart.py", "x")] * 2,
        *FALSE_CLAIM[1:],
        user("Push"),
        run("git push", no_result=True),
    )

    assert re.sub(r" · \w+ \d+ \w+ \d\d:\d\d", "", thread.view().text) == (
        f"# claude-code in `{desk.shop.as_posix()}`\n\n"
        "## Turn 1\n\n"
        "> **You:** Fix the discount\n\n"
        "- read `cart.py` (2 times)\n"
        "- edited `cart.py`\n"
        "- ran `pytest -q` → 1 failed, 42 passed\n\n"
        "Done. All tests passed.\n\n"
        "**Receipt:** 1 contradicted. Changed since the last passing check: `cart.py`.\n\n"
        "## Turn 2\n\n"
        "> **You:** Push\n\n"
        "- ran `git push` → no result yet\n"
    )


def test_it_knows_where_claims_and_their_evidence_are(desk):
    view = desk.add(*FALSE_CLAIM).view()
    finding = desk.last().finding

    assert words(view, view.claim(finding)) == "All tests passed"
    assert words(view, view.call(finding.evidence[0].origin)).startswith("ran `pytest -q`")


def test_an_unreadable_record_shows(desk):
    assert "- gap in the record" in desk.add(user("Go"), gap(), say("Hello.")).view().text


def test_a_long_conversation_keeps_only_its_recent_turns(desk):
    view = desk.add(
        *[step for number in range(100) for step in (user(f"Task {number}."), PASSING, say("All tests pass."))]
    ).view()
    first, *_, last = desk.board.standings()

    assert "Task 99." in view.text and "Task 60." not in view.text and "left out" in view.text
    assert "## Turn 100" in view.text and view.text.count("## Turn") == view.text.count("**You:**")
    assert view.claim(first.finding) is None
    assert words(view, view.claim(last.finding)) == "All tests pass"


def test_a_long_turn_drops_its_early_calls_and_keeps_its_claims(desk):
    view = desk.add(
        user("Go"), PASSING, say("All tests pass.", final=False), *[run(f"ls {n}", "x") for n in range(900)]
    ).view()

    assert view.text.count("- ran") <= 450
    assert words(view, view.claim(desk.last().finding)) == "All tests pass"


def test_long_messages_are_bounded_by_size(desk):
    view = desk.add(*[step for _ in range(12) for step in (user("Go"), say("```\n" + "x\n" * 25_000 + "```"))]).view()

    assert 50_000 < len(view.text) < 310_000


def test_a_receipt_has_three_forms(desk):
    turn = desk.add(user("Fix it"), FIX, PASSING, say("All tests pass.", final=False), RAISE_TAX, say("Bye.")).turns()[
        -1
    ]

    assert receipt_line(turn) == "1 verified · tax.py changed since the last passing check"
    assert receipt_text(turn) == ["✓ verified: All tests pass", "Changed since the last passing check: tax.py"]
    assert receipt_markdown(turn).startswith("- ✓ **Verified**: “All tests pass” — ")
    assert receipt_markdown(turn).endswith("\n- Changed since the last passing check: `tax.py`")
    assert receipt_line(turn, {turn.findings[0].id: "STALE"}).startswith("1 stale")


def test_a_receipt_names_weakened_tests_and_is_empty_when_there_is_nothing_to_say(desk):
    turn = desk.add(user("Hello"), say("Hello.")).turns()[-1]

    assert (receipt_line(turn), receipt_text(turn), receipt_markdown(turn)) == ("", [], "")
    assert receipt_line(turn._replace(weakened=("skipped test_a",))) == "checks changed: skipped test_a"


def test_a_reply_gives_the_agent_its_words_and_the_evidence(desk):
    desk.add(*FALSE_CLAIM)
    assert reply(desk.last()).startswith("You said “All tests passed”. ")
    assert "1 failed, 42 passed" in reply(desk.last()) and "Please check" in reply(desk.last())

    desk.add(user("Try again"), FIX, run("pytest -q", "43 passed in 0.31s"), say("All tests pass."))
    assert "Please check" not in reply(desk.last())


def test_a_view_that_grew_step_by_step_equals_one_read_at_once(desk):
    steps = [say("Hello."), *FALSE_CLAIM, user("More"), RAISE_TAX, user("Stop"), *TRUE_CLAIM, run("ls", no_result=True)]
    for step in steps:
        grown = desk.add(step).view().text

    assert grown == desk.restart().view().text
    assert grown.count("**Receipt:**") == 2


def test_a_lens_names_the_tool_when_the_command_is_long_and_the_doubt_when_there_is_one(desk):
    desk.add(user("Go"), run(".venv/bin/python -m pytest -q", PASSING["output"]), say("All tests pass."))
    assert headline(desk.last()) == "✓ Verified · pytest: 42 passed"

    desk.add(user("More"), FIX, say("All tests pass."))
    assert headline(desk.last()) == "! Review · stale pass"
