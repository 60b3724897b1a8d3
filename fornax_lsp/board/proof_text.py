"""A proof in words: its count, its table, a sentence for each change, and the request for the missing tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fornax_lsp.board.markdown import code, escape
from fornax_lsp.board.proofs import ProvenChange, State

MARKS = {State.TESTED: "✓", State.EXERCISED: "~", State.UNTESTED: "○", State.UNKNOWN: "?"}
MEANINGS = {
    State.EXERCISED: "tests execute it, and pass without it too",
    State.UNTESTED: "no test executes it",
}
MOST_ROWS, TESTS_IN_A_ROW = 100, 2
_WORST_FIRST = (State.UNTESTED, State.EXERCISED, State.UNKNOWN, State.TESTED)


def tally(changes: Sequence[ProvenChange]) -> str:
    counts = Counter(change.state for change in changes)
    return ", ".join(f"{counts[state]:,} {state}" for state in State if counts[state])


def worst_first(changes: Sequence[ProvenChange]) -> list[ProvenChange]:
    return sorted(changes, key=lambda change: (_WORST_FIRST.index(change.state), change.path, change.line))


def place(change: ProvenChange) -> str:
    return f"{change.path}:{change.line}" + (f"-{change.end_line}" if change.end_line > change.line else "")


def subject(change: ProvenChange) -> str:
    """In Markdown, which reads well as plain text too."""
    name = change.name and code(change.name)
    if change.kind == "function":
        return f"the new function {name}".rstrip()
    return f"the change to {name}" if name else "the change"


def gap_message(change: ProvenChange) -> str:
    return f"No test executes {subject(change)}."


def evidence(change: ProvenChange, *, markdown: bool = False) -> str:
    """A few words for a row of a table."""
    if change.state is not State.TESTED:
        text = MEANINGS.get(change.state, change.reason)
        return escape(text) if markdown else text
    rest = len(change.tests) - TESTS_IN_A_ROW
    return ", ".join(map(code if markdown else str, change.tests[:TESTS_IN_A_ROW])) + f" and {rest:,} more" * (rest > 0)


def explanation(change: ProvenChange) -> str:
    """In Markdown, for a hover."""
    lead, it = f"**{MARKS[change.state]} {change.state.capitalize()}.**", subject(change)
    if change.state is State.TESTED:
        fail = "this test fails" if len(change.tests) == 1 else "these tests fail"
        return "\n".join([f"{lead} Without {it}, {fail}:", "", *(f"- {code(name)}" for name in change.tests)])
    if change.state is State.EXERCISED:
        return (
            f"{lead} Tests execute {it}, and pass without it too. That is right for a refactoring, and a gap for a fix."
        )
    return f"{lead} {gap_message(change) if change.state is State.UNTESTED else escape(change.reason)}"


def markdown_table(changes: Sequence[ProvenChange]) -> str:
    rows = [
        f"| {MARKS[each.state]} {each.state} | {code(place(each))} {_cell(code(each.name))} "
        f"| {_cell(evidence(each, markdown=True))} |"
        for each in worst_first(changes)[:MOST_ROWS]
    ]
    rest = [f"| | and {len(changes) - MOST_ROWS:,} more | |"] * (len(changes) > MOST_ROWS)
    return "\n".join(["| State | Change | Tests |", "|---|---|---|", *rows, *rest])


def reply(changes: Sequence[ProvenChange]) -> str:
    """Asks the agent for the missing tests. Empty if none is."""
    requests = {
        State.UNTESTED: "No test executes these. Add a test for each that fails without it:",
        State.EXERCISED: (
            "Tests execute these, but still pass when they are taken away. For each, add an assertion that fails "
            "without it, or tell me that it does not change behaviour:"
        ),
    }
    blocks = []
    for state, request in requests.items():
        if rows := [f"- {code(place(each))}: {subject(each)}" for each in worst_first(changes) if each.state is state]:
            blocks.append("\n".join([request, *rows]))
    lead = "The tests pass, but they do not hold all of your changes."
    return "\n\n".join([lead, *blocks, "Change only tests, and run them when you are done."]) if blocks else ""


def _cell(markdown: str) -> str:
    """A bar ends a cell even within code."""
    return markdown.replace("\\|", "|").replace("|", "\\|")
