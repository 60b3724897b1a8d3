"""`fornax review`: can I merge this? It answers for the whole worktree, whatever was claimed."""

from __future__ import annotations

import argparse
import json
from contextlib import closing

from fornax_lsp.board.board import Board
from fornax_lsp.board.review import Item, Reason
from fornax_lsp.board.review_report import review_json, review_markdown
from fornax_lsp.cli.load_board import read_worktree
from fornax_lsp.cli.review_text import print_review
from fornax_lsp.cli.selection import project_root
from fornax_lsp.cli.terminal import Refusal, warn
from fornax_lsp.store import Store

_EPILOG = """\
exit codes:
  0  nothing is open
  1  something is
  2  wrong usage

examples:
  fornax review
  fornax review --run --format markdown
  fornax review --prove
  fornax review --dismiss narrow_check
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument(
        "--format", choices=["text", "markdown", "json"], default="text", help="markdown fits a pull request"
    )
    parser.add_argument("--run", action="store_true", help="first run the whole suite and other checks, in the sandbox")
    parser.add_argument("--prove", action="store_true", help="first find out which of the changes the tests hold")
    parser.add_argument(
        "--dismiss", action="append", default=[], metavar="ID", help="close an open item, or all with that reason"
    )
    parser.add_argument("--restore", action="append", default=[], metavar="ID", help="open it, or them, again")


def run(args: argparse.Namespace) -> int:
    root, attempts = project_root(), []
    with closing(Store(on_notice=warn)) as store:
        board = Board(store)
        read_worktree(board, root)
        review = board.review(root)
        closed = [item for wanted in args.dismiss for item in _chosen(review.open, wanted, "open")]
        opened = [item for wanted in args.restore for item in _chosen(review.dismissed, wanted, "dismissed")]
        for act, items in ((board.dismiss, closed), (board.restore, opened)):
            for item in items:
                act(item.id)
        if args.run:
            from fornax_lsp.cli.review_run import run_suites  # Experiments take long to import.

            attempts = run_suites(board, root)
        if args.prove:
            from fornax_lsp.cli.review_prove import prove_worktree

            attempts += prove_worktree(board, root)
        review = board.review(root)
    if args.format == "json":
        print(json.dumps(review_json(review) | ({"runs": attempts} if args.run or args.prove else {})))
    elif args.format == "markdown":
        print(review_markdown(review), end="")
    else:
        print_review(review)
    return 0 if review.ready else 1


def _chosen(items: tuple[Item, ...], wanted: str, state: str) -> list[Item]:
    if chosen := [item for item in items if wanted in (item.id, item.reason)]:
        return chosen
    if wanted in list(Reason):
        return []
    raise Refusal(f"no {state} item has the id {wanted}. `fornax review --format json` lists the ids and reasons.")
