"""`fornax status`. Status bars read markup, so the line holds no word from a transcript."""

from __future__ import annotations

import argparse

from fornax_lsp.board.receipt import MARKS
from fornax_lsp.cli.finding_text import COLOURS
from fornax_lsp.cli.load_board import add_paths, open_board
from fornax_lsp.cli.terminal import counted, paint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "From worst to best:\n  " + "  ".join(f"{mark} {code}" for code, mark in MARKS.items())
    add_paths(parser)


def run(args: argparse.Namespace) -> int:
    with open_board(args.paths) as (board, exit_code):
        # The board counts a claim once however often it was forked, but only by the last day's timestamps.
        standings = list(board.recent()) if not args.paths else []
        codes = [standing.code for standing in standings or board.standings() if standing.stands]
        if codes:
            worst = min(codes, key=list(MARKS).index)
            share = f"{codes.count(worst):,} of " if codes.count(worst) < len(codes) else ""
            print(paint(f"{MARKS[worst]} {worst}", COLOURS[worst]), f"({share}{counted(len(codes), 'claim')})")
        elif board.threads():
            print(f"no standing claims in {counted(len(board.threads()), 'transcript')}")
        elif not args.paths:
            print("no transcript from the last day")
    return exit_code
