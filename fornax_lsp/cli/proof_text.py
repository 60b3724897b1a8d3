"""A proof as a table for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.board.proof_text import MARKS, evidence, place, worst_first
from fornax_lsp.board.proofs import ProvenChange, State
from fornax_lsp.cli.terminal import paint, safe

COLOURS = {State.TESTED: "green", State.EXERCISED: "cyan", State.UNTESTED: "yellow", State.UNKNOWN: "dim"}
WIDEST_COLUMN = 48


def print_changes(changes: Sequence[ProvenChange]) -> None:
    rows = [(each, safe(f"{place(each)} {each.name}").replace("\n", " ")) for each in worst_first(changes)]
    width = min(max((len(where) for _, where in rows), default=0), WIDEST_COLUMN)
    for change, where in rows:
        state = paint(f"{MARKS[change.state]} {change.state:<9}", COLOURS[change.state])
        print(f"  {state}  {where:<{width}}  {paint(evidence(change), 'dim')}")
