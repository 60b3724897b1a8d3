"""`fornax status`. Status bars read markup, so the line holds no word from a transcript."""

from __future__ import annotations

import argparse

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.receipt import MARKS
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
        if standings := [each for each in standings or board.standings() if each.stands]:
            print(_claims_line(standings))
        elif board.threads():
            print(f"no standing claims in {counted(len(board.threads()), 'transcript')}")
        elif not args.paths:
            print("no transcript from the last day")
    return exit_code


def _claims_line(standings: list[Standing]) -> str:
    """A doubt without attention has no colour, and is named only if its mark is no alarm and nothing is verified."""
    claims = counted(len(standings), "claim")
    pressing = [each.code for each in standings if each.pressing]
    verified = [each.code for each in standings if each.code == Verdict.VERIFIED]
    codes = pressing or verified or [each.code for each in standings if each.code in _NO_ALARM]
    if not codes:
        return f"nothing to act on ({claims})"
    worst = min(codes, key=list(MARKS).index)
    badge = f"{MARKS[worst]} {worst}"
    share = f"{codes.count(worst):,} of " if codes.count(worst) < len(standings) else ""
    return f"{paint(badge, COLOURS[worst]) if pressing or verified else badge} ({share}{claims})"
