"""The rows of lenses. A row does not wrap, so it holds three things: the worst verdict, its best action and a menu."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lsprotocol import types

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.review import Reason, Review
from fornax_lsp.board.wording import headline
from fornax_lsp.server.actions import (
    CHOOSE_ACTION,
    OPEN_REVIEW,
    RESTORE,
    SHOW_EVIDENCE,
    Actions,
    command,
    on_finding,
    titled,
)
from fornax_lsp.server.finding_page import result_name
from fornax_lsp.server.interfaces import CANCEL, PROVE, RERUN, REVERT
from fornax_lsp.server.marks import At, Mark
from fornax_lsp.server.reviews import Entry, unchecked
from fornax_verifiers.text import one_line

SHORT_TITLES = {RERUN: "Re-run", REVERT: "Revert and re-run", PROVE: "Prove the changes", CANCEL: "Cancel the run"}
LONGEST_ACTION, LONGEST_RESULT = 24, 52
FINDINGS_IN_MENU = 8
MENU = "More…"
UNCHECKED_TITLES = {Reason.UNCHECKED_CHANGE: "○ Unchecked change", Reason.NARROW_CHECK: "○ Only part of the suite ran"}


def claim_lenses(marks: Sequence[Mark], actions: Actions) -> list[types.CodeLens]:
    """A row for each line of a conversation that holds claims."""
    return [lens for line in by_line(marks) for lens in lenses_at(line[0].range, finding_row(line, None, actions))]


def file_lenses(marks: Sequence[Mark], path: str, review: Review | None, actions: Actions) -> list[types.CodeLens]:
    """The one row of a source file. `review` is given if the file is among its changes."""
    marks, items = worst_first(marks), unchecked(review, path) if review else []
    suite = actions.suite(review.root) if review else []
    worst = marks[0].standing if marks else None
    if worst and (worst.pressing or not items or any(map(actions.cancel, findings_of(marks)))):
        verdict, *best, menu = finding_row(marks, path, actions)
        # To repeat a narrow command would leave the change as unchecked as it is.
        is_narrow = bool(items) and worst.finding.check is not None and not worst.finding.check.whole
        is_running = any(action.command == CANCEL for action in suite)
        offers = suite if is_running or not best else [*best, *suite] if is_narrow and actions.trusted else best
        return lenses_at(marks[0].range, [verdict, *offers, menu])
    line = max(items[0].line - 1, 0) if items else 0
    if review and items:
        findings = [standing.finding.id for standing in findings_of(marks)][:FINDINGS_IN_MENU]
        state = command(UNCHECKED_TITLES[items[0].reason], OPEN_REVIEW, root=review.root)
        suite = [state, *suite, command(MENU, CHOOSE_ACTION, path=path, others=findings)]
    return lenses_at(types.Range(types.Position(line, 0), types.Position(line, 0)), suite)


def entry_row(entry: Entry, actions: Actions) -> list[types.Command]:
    """For an item of the review, whose own line gives its verdict."""
    if standing := entry.standing:
        best = [*map(_shortened, actions.cancel(standing))] or _best_action(standing, None, actions)
        return [on_finding(standing, "Evidence", SHOW_EVIDENCE), *best, on_finding(standing, MENU, CHOOSE_ACTION)]
    return entry.actions


def by_line(marks: Iterable[Mark]) -> list[list[Mark]]:
    """The marks of each line, the worst first."""
    lines: dict[int, list[Mark]] = {}
    for mark in marks:
        lines.setdefault(mark.range.start.line, []).append(mark)
    return [worst_first(line) for line in lines.values()]


def worst_first(marks: Iterable[Mark]) -> list[Mark]:
    return sorted(marks, key=_rank)


def findings_of(marks: Iterable[Mark]) -> list[Standing]:
    return list({mark.standing.finding.id: mark.standing for mark in marks}.values())


def finding_row(marks: Sequence[Mark], path: str | None, actions: Actions) -> list[types.Command]:
    """`marks` come worst first. `path` is their source file, or None on claims."""
    worst, *others = standings = findings_of(marks)
    running = [cancel for standing in standings for cancel in actions.cancel(standing)]
    best = [_shortened(running[0])] if running else _best_action(worst, path, actions)
    more = f"{len(others)} more claim{'s' * (len(others) > 1)}…" if others and not path else MENU
    listed = [standing.finding.id for standing in others[: FINDINGS_IN_MENU - 1]]
    about = {key: value for key, value in {"others": listed, "path": path}.items() if value}
    # An experiment's result is the better ground for the verdict, and there is no room for both.
    has_result = any(action.command == SHOW_EVIDENCE for action in best)
    verdict = headline(worst).partition(" · ")[0] if has_result else headline(worst)
    return [on_finding(worst, verdict, SHOW_EVIDENCE), *best, on_finding(worst, more, CHOOSE_ACTION, **about)]


def lenses_at(place: types.Range, row: Iterable[types.Command]) -> list[types.CodeLens]:
    """At the start of the line, because Neovim indents the row to where its range begins."""
    start = types.Position(line=place.start.line, character=0)
    span = types.Range(start=start, end=place.end if place.end.line == start.line else start)
    return [types.CodeLens(range=span, command=action) for action in row]


def _best_action(standing: Standing, path: str | None, actions: Actions) -> list[types.Command]:
    if standing.dismissed:
        return [on_finding(standing, "Restore", RESTORE)]
    offers = actions.offers(standing, path)
    if standing.changed and (reruns := [offer for offer in offers if offer.command == RERUN]):
        return [_shortened(reruns[0])]
    if experiments := [shown.result for shown in standing.results if not (shown.result.is_rerun or shown.stale)]:
        title = f"{result_name(experiments[-1])}: {experiments[-1].headline}"
        return [on_finding(standing, one_line(title, LONGEST_RESULT), SHOW_EVIDENCE)]
    return [_shortened(offer) for offer in offers[:1]]


def _shortened(action: types.Command) -> types.Command:
    """The menu and the prompt for consent give the whole title."""
    if len(action.title) <= LONGEST_ACTION:
        return action
    return titled(action, SHORT_TITLES.get(action.command) or one_line(action.title, LONGEST_ACTION))


def _rank(mark: Mark) -> tuple[object, ...]:
    standing = mark.standing
    finding, code = standing.finding, list(MARKS).index(standing.code)
    if mark.at is At.CLAIM:
        return not standing.stands, not standing.attention, code, finding.check is None
    # In a source file, what was run on the code says more than that the code was changed.
    unpressing = not standing.attention, not standing.pressing
    return *unpressing, finding.check is None, code, not standing.results, -finding.origin.time, mark.at.value
