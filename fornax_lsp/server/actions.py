"""What the user can do about a finding: its lenses and code actions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.wording import headline, quoted
from fornax_lsp.server.interfaces import CANCEL, RERUN, Offer, Runner
from fornax_lsp.server.marks import At, Mark
from fornax_verifiers.text import one_line

SHOW_EVIDENCE = "fornax.showEvidence"
OPEN_CONVERSATION = "fornax.openConversation"
DISMISS = "fornax.dismiss"
FINDINGS_IN_MENU = 3


def lenses(marks: list[Mark], path: str, runner: Runner) -> list[types.CodeLens]:
    """A row for each claim in a conversation. A source file gets one row, about its most pressing finding."""
    if marks and marks[0].at is not At.CLAIM:
        mark = min(marks, key=lambda mark: _rank(mark, runner))
        others = len({each.standing.finding.id for each in marks}) - 1
        said = quoted(mark.standing.finding, 40) + (f" and {others} more" if others else "")
        row = [*_row(mark.standing, path, runner), _command(mark.standing, said, OPEN_CONVERSATION)]
        return [_lens(mark, command) for command in row]
    made, offered = [], set()
    for mark in marks:
        check = mark.standing.finding.check
        for command in _row(mark.standing, None, runner):
            # Claims on one line often rest on one run, and would each offer the same.
            key = (mark.range.start.line, check and check.key, command.title)
            if command.command in (SHOW_EVIDENCE, DISMISS) or key not in offered:
                offered.add(key)
                made.append(_lens(mark, command))
    return made


def code_actions(marks: list[Mark], path: str, runner: Runner) -> Iterator[tuple[Mark, types.Command]]:
    by_finding: dict[str, Mark] = {}
    for mark in sorted(marks, key=lambda mark: _rank(mark, runner)):
        by_finding.setdefault(mark.standing.finding.id, mark)
    chosen = list(by_finding.values())[:FINDINGS_IN_MENU]
    for mark in chosen:
        about = f" · {quoted(mark.standing.finding, 30)}" if len(chosen) > 1 else ""
        for command in commands(mark.standing, None if mark.at is At.CLAIM else path, runner):
            command.title = f"Fornax: {command.title}{about}"
            yield mark, command


def commands(standing: Standing, path: str | None, runner: Runner) -> list[types.Command]:
    """All that fit. `path` is the source file that the user is in, or None on the claim."""
    made = [_command(standing, "Show the evidence", SHOW_EVIDENCE)]
    made += _running(standing, runner) or [_offered(standing, offer) for offer in _offers(standing, path, runner)]
    if path:
        made.append(_command(standing, "Open the conversation", OPEN_CONVERSATION))
    if standing.stands:
        made.append(_command(standing, "Dismiss", DISMISS))
    return made


def _row(standing: Standing, path: str | None, runner: Runner) -> list[types.Command]:
    """Where all is well, this is a receipt and one offer. More is one code action away."""
    row = [_command(standing, headline(standing), SHOW_EVIDENCE)]
    if running := _running(standing, runner):
        return row + running
    if experiments := [shown for shown in standing.results if not shown.result.verdict]:
        result, stale = experiments[-1]
        title = f"Experiment{' (stale)' if stale else ''}: {one_line(result.headline, 60)}"
        row.append(_command(standing, title, SHOW_EVIDENCE))
    offers = _offers(standing, path, runner)
    if standing.changed:
        offers = [offer for offer in offers if offer.command == RERUN]
    row += [_offered(standing, offer) for offer in offers[: 2 if standing.pressing else 1]]
    return [*row, _command(standing, "Dismiss", DISMISS)] if standing.pressing else row


def _lens(mark: Mark, command: types.Command) -> types.CodeLens:
    """At the start of the line, because Neovim indents the row to where its range begins."""
    start = types.Position(line=mark.range.start.line, character=0)
    end = mark.range.end if mark.range.end.line == start.line else start
    return types.CodeLens(range=types.Range(start=start, end=end), command=command)


def _offers(standing: Standing, path: str | None, runner: Runner) -> list[Offer]:
    return runner.offers(standing, path) if standing.stands else []


def _running(standing: Standing, runner: Runner) -> list[types.Command]:
    doing = runner.running(standing.finding.id)
    return [_command(standing, f"Cancel: {one_line(doing, 60)}", CANCEL)] if doing else []


def _offered(standing: Standing, offer: Offer) -> types.Command:
    return _command(standing, offer.title, offer.command, **offer.arguments)


def _command(standing: Standing, title: str, command: str, **more: Any) -> types.Command:
    # VS Code would draw `$(name)` as an icon.
    return types.Command(
        title=title.replace("$(", "$ ("), command=command, arguments=[{**more, "finding": standing.finding.id}]
    )


def _rank(mark: Mark, runner: Runner) -> tuple[object, ...]:
    standing = mark.standing
    finding = standing.finding
    idle, code = not runner.running(finding.id), list(MARKS).index(standing.code)
    return (
        idle,
        not standing.pressing,
        finding.check is None,
        code,
        not standing.results,
        -finding.origin.time,
        mark.at.value,
    )
