"""`fornax status`. Status bars read markup, so the line holds no word from a transcript."""

from __future__ import annotations

import argparse

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.review import Reason
from fornax_lsp.cli.finding_text import COLOURS
from fornax_lsp.cli.load_board import add_paths, open_board
from fornax_lsp.cli.terminal import counted, paint
from fornax_verifiers.model.findings import Verdict

_NO_ALARM = (Verdict.UNVERIFIED, Verdict.UNAVAILABLE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "From worst to best:\n  " + "  ".join(f"{mark} {code}" for code, mark in MARKS.items())
    add_paths(parser)


def run(args: argparse.Namespace) -> int:
    with open_board(args.paths) as (board, exit_code):
        # The board counts a claim once however often it was forked, but only by the last day's timestamps.
        standings = list(board.recent()) if not args.paths else []
        standings = [each for each in standings or board.standings() if each.stands]
        failing, is_dismissed = _failing_checks(board)
        if failing and not is_dismissed and not any(each.attention for each in standings):
            print(
                paint(f"{MARKS[Verdict.REVIEW]} REVIEW", COLOURS[Verdict.REVIEW]),
                f"({counted(failing, 'failing check')})",
            )
        elif standings:
            print(_claims_line(standings, may_tick=not failing))
        elif board.threads():
            print(f"no standing claims in {counted(len(board.threads()), 'transcript')}")
        elif not args.paths:
            print("no transcript from the last day")
    return exit_code


def _failing_checks(board: Board) -> tuple[int, bool]:
    """How many there are, and whether the user has dismissed them all."""
    reviews = list(map(board.review, board.roots()))
    foreign = sum(each.check.ok is False for thread in board.threads() if not thread.root for each in thread.runs)
    still_open = foreign + sum(item.reason is Reason.FAILING_CHECK for review in reviews for item in review.open)
    return still_open or sum(review.is_failing for review in reviews), not still_open


def _claims_line(standings: list[Standing], *, may_tick: bool) -> str:
    """A doubt without attention has no colour, and is named only if its mark is no alarm and nothing is verified."""
    claims = counted(len(standings), "claim")
    pressing = [each.code for each in standings if each.pressing]
    verified = [each.code for each in standings if each.code == Verdict.VERIFIED and may_tick]
    codes = pressing or verified or [each.code for each in standings if each.code in _NO_ALARM]
    if not codes:
        return f"nothing to act on ({claims})"
    worst = min(codes, key=list(MARKS).index)
    badge = f"{MARKS[worst]} {worst}"
    share = f"{codes.count(worst):,} of " if codes.count(worst) < len(standings) else ""
    return f"{paint(badge, COLOURS[worst]) if pressing or verified else badge} ({share}{claims})"
