"""A review in a terminal, on one screen."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.board.proof_text import tally, worst_first
from fornax_lsp.board.receipt import listed
from fornax_lsp.board.review import CheckState, Item, Review
from fornax_lsp.board.review_report import (
    NO_CHECKS,
    changed_title,
    check_facts,
    check_mark,
    check_name,
    points,
    review_line,
    review_mark,
)
from fornax_lsp.board.reviewer import RUN_THE_SUITE
from fornax_lsp.cli.proof_text import print_changes
from fornax_lsp.cli.terminal import paint, say
from fornax_verifiers.text import one_line

_COLOURS = {"✕": "red", "!": "yellow", "✓": "green", "↻": "cyan"}
_CHECKS, _FILES, _CHANGES, _POINTS, _NOTES = 6, 12, 12, 6, 3  # So many of each are shown.
_COMMAND_WIDTH = 44


def print_review(review: Review) -> None:
    say(review_line(review), "bold", *_colour(review_mark(review)))
    if review.working:
        say("An agent is still at work here.", "dim")
    print_checks(review.checks)
    _heading(changed_title(review))
    if review.changed:
        say(listed(review.changed, str, _FILES), indent=2)
    if review.proof:
        _heading(f"Proof: {tally(review.proof)}")
        print_changes(shown := worst_first(review.proof)[:_CHANGES])
        _print_rest(len(review.proof) - len(shown))
    if review.open:
        _heading("Open")
        _print_open(review.open)
    notes = {
        "Experiments": [result.summary or result.headline for result in review.experiments],
        "Changed openly": [point.message for point in points(review.disclosed)],
        "Dismissed": [f"{point.message} ({_handle(point.items)})" for point in points(review.dismissed)],
    }
    for title, rows in notes.items():
        if rows:
            _heading(title)
            for row in rows[:_NOTES]:
                say(one_line(row, 300), indent=4, lead="  - ")
            _print_rest(len(rows) - _NOTES)


def print_checks(checks: Sequence[CheckState]) -> None:
    _heading("Checks")
    shown = sorted(checks, key=lambda check: (check_mark(check) != "✕", not check.fresh, not check.whole))[:_CHECKS]
    names = [one_line(check_name(check), _COMMAND_WIDTH) for check in shown]
    for check, name in zip(shown, names, strict=True):
        mark, width = check_mark(check), max(map(len, names))
        lead = f"  {paint(mark, *_colour(mark))} {name.ljust(width)}  "
        say(" · ".join(check_facts(check)), indent=width + 6, lead=lead)
    if not checks:
        say(NO_CHECKS, indent=2)
    _print_rest(len(checks) - _CHECKS)


def _print_open(items: Sequence[Item]) -> None:
    """Every reason gets a line, however many items another has."""
    every = list(points(items))
    firsts = {point.items[0].reason: point for point in reversed(every)}.values()
    spare = [point for point in every if point not in firsts][: max(_POINTS - len(firsts), 0)]
    shown = [point for point in every if point in firsts or point in spare]
    for point in shown:
        item = point.items[0]
        place = f"{item.path}:{item.line} · " if len(point.items) == 1 and item.path else ""
        step = "Run the whole suite: `fornax review --run`." if point.step == RUN_THE_SUITE else point.step
        say(one_line(point.message, 400), indent=4, lead=f"  {paint(point.mark, 'bold', *_colour(point.mark))} ")
        say(f"{step} ({place}{_handle(point.items)})", "dim", indent=6, lead=paint("    → ", "dim"))
    _print_rest(len(every) - len(shown))


def _handle(items: Sequence[Item]) -> str:
    """What `--dismiss` and `--restore` take."""
    return f"id {items[0].id}" if len(items) == 1 else items[0].reason


def _heading(title: str) -> None:
    print()
    say(title, "bold")


def _print_rest(count: int) -> None:
    if count > 0:
        say(f"and {count:,} more; --format markdown lists all", "dim", indent=4)


def _colour(mark: str) -> list[str]:
    return [_COLOURS[mark]] if mark in _COLOURS else []
