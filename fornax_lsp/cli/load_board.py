"""A board for one command: the findings as they stand now, with what the editor has dismissed and re-run."""

from __future__ import annotations

import argparse
import gc
import math
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from fornax_lsp.board.board import DAY, Board, OutOfTime
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.reviewer import counts_since
from fornax_lsp.board.wording import DISMISSED, UNKNOWN, freshness_note
from fornax_lsp.cli.finding_text import local_time, place, print_finding
from fornax_lsp.cli.selection import NONE_IN_FOLDER, project_root, project_transcripts
from fornax_lsp.cli.terminal import complain, warn
from fornax_lsp.store import Store
from fornax_watchers.discovery import Found
from fornax_watchers.folders import real_path
from fornax_watchers.transcripts import NotATranscript, open_transcript, transcripts_in


class Opened(NamedTuple):
    board: Board
    exit_code: int  # 2 if a path was no transcript.


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a transcript or a folder of them (default: this project's, of the last day)",
    )


@contextmanager
def open_board(paths: Sequence[str], *, or_latest: bool = False) -> Iterator[Opened]:
    """With `or_latest`, a project that has been quiet for a day still shows its latest conversation."""
    with closing(Store(on_notice=warn)) as store:
        board = Board(store)
        errors = [error for path in paths for error in _read_given(board, path)]
        if not paths:
            _read_all(board, project_transcripts(DAY) or (project_transcripts()[:1] if or_latest else []))
        yield Opened(board, 2 if errors else 0)
    for message in errors:
        complain(message)


def read_worktree(board: Board, root: str, deadline: float = math.inf) -> int:
    """Reads the conversations that bear on that worktree's branch, and counts those for which there was no time."""
    if root not in board.trees.scans:
        board.scan(root)
    for age in (time.time() - counts_since(board.trees.scans[root]), None):
        every = [found for found in project_transcripts(age, root) if found.worktree == root]
        others = [found for found in every if not board.thread_at(real_path(found.path))]
        unread = _read_all(board, others if age else others[:1], deadline)
        if board.threads():
            break
    return unread


def found_at(path: str) -> Found:
    """Raises `NotATranscript` or `OSError`."""
    session = open_transcript(path).session
    # A transcript from another machine has no tree here, and stands as it was recorded.
    worktree = project_root(session.cwd) if os.path.isdir(session.cwd) else ""
    file = path if os.path.exists(path) else path.rpartition("#")[0]
    return Found(path, session.agent, session.cwd, worktree, os.path.getmtime(file))


def _read_all(board: Board, transcripts: Iterable[Found], deadline: float = math.inf) -> int:
    """After the deadline, only those in the cache. The others are counted."""
    unread = 0
    # The findings hold no cycles, and at its usual pace the collector would walk them again and again.
    gc.set_threshold(200_000, 20, 20)
    for found in transcripts:
        try:
            board.read(found, deadline)
        except (NotATranscript, OSError) as error:
            warn(f"{found.path}: {error}")
        except OutOfTime:
            unread += 1
    return unread


def _read_given(board: Board, given: str) -> Iterator[str]:
    """Yields what went wrong."""
    paths = transcripts_in(given)
    if not paths:
        yield f"{given}: {NONE_IN_FOLDER}"
    for path in paths:
        try:
            board.read(found_at(path))
        except (NotATranscript, OSError) as error:
            yield f"{path}: {error}"


def print_standing(standing: Standing) -> None:
    finding = standing.finding
    note = DISMISSED if standing.dismissed else freshness_note(standing)
    results = [shown.result.summary for shown in standing.results if not shown.stale and not shown.result.verdict]
    basis = f"{finding.basis}" if standing.code == finding.verdict else f"{finding.basis} as {finding.verdict}"
    if note == UNKNOWN:  # Without a server this holds for every finding, so two words must do.
        note, basis = "", f"{basis} · freshness unknown"
    claimed = f"claimed {local_time(finding.origin.time)} at {place(finding.origin.line, finding.origin.source)}"
    print_finding(
        finding._replace(attention=standing.attention),
        standing.code,
        notes=[note, *(f"Experiment: {summary}" for summary in results)],
        footer=[f"{claimed} · id {finding.id}", f"{finding.verifier} · {basis}"],
    )
