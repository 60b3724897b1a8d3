"""`fornax watch`: each finding as it comes, and again whenever it stands differently."""

from __future__ import annotations

import argparse
import asyncio
import sys
from contextlib import closing

from fornax_lsp.board.board import DAY, Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.updater import Live
from fornax_lsp.cli.finding_text import print_heading
from fornax_lsp.cli.load_board import print_standing
from fornax_lsp.cli.selection import project_root
from fornax_lsp.cli.terminal import counted, say, shown_path, warn
from fornax_lsp.store import Store

_FROM_HISTORY = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It starts with the latest standing findings, and runs until Ctrl-C."


def run(args: argparse.Namespace) -> int:
    with closing(Store(on_notice=warn)) as store:
        asyncio.run(_watch(Board(store), project_root()))
    return 0


async def _watch(board: Board, root: str) -> None:
    touched: set[str] = set()
    news = asyncio.Event()

    def note(findings: frozenset[str]) -> None:
        touched.update(findings)
        news.set()

    # Printing happens here and not in the callback, where the board would swallow a closed pipe.
    live = Live(board, lambda change: note(change.findings), warn)
    following = asyncio.create_task(live.run([root], max_age=DAY))
    following.add_done_callback(lambda _: news.set())
    screen = None
    while not following.done():
        await news.wait()
        news.clear()
        if screen:
            screen.show([*filter(None, map(board.standing, touched)), *board.recent()])
        elif not live.loading:
            screen = _opening_screen(board, root)
        touched.clear()
        sys.stdout.flush()
    following.result()


class _Screen:
    def __init__(self, passed_over: list[Standing]) -> None:
        self._codes = {standing.finding.id: standing.code for standing in passed_over}
        self._thread: Thread | None = None

    def show(self, standings: list[Standing]) -> None:
        for standing in sorted(standings, key=lambda each: (each.finding.origin, each.finding.span)):
            shown = self._codes.get(standing.finding.id)
            if shown is None or (shown != standing.code and standing.stands):
                self._codes[standing.finding.id] = standing.code
                if standing.thread is not self._thread:
                    self._thread = standing.thread
                    print_heading(standing.thread.session.agent, standing.thread.path)
                    print()
                print_standing(standing)
                print()


def _opening_screen(board: Board, root: str) -> _Screen:
    history = board.standings()
    latest = [standing for standing in history if standing.stands][-_FROM_HISTORY:]
    screen = _Screen([standing for standing in history if standing not in latest])
    screen.show(latest)
    watched = counted(len(board.threads()), "transcript")
    say(f"Watching {watched} of {shown_path(root)}, and for new ones. Ctrl-C stops.", "dim")
    print()
    return screen
