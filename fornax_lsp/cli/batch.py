"""Reads whole transcripts for `check`, across processes where that pays."""

import gc
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fornax_lsp.pipeline import Conversation
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.findings import Finding, Verdict
from fornax_watchers.transcripts import NotATranscript, Problem

STDIN = "-"
_WORTH_A_PROCESS = 1 << 20  # Bytes. Less is read sooner than a worker starts.


class Judged(NamedTuple):
    path: str  # As given.
    agent: str
    findings: list[Finding]
    problems: list[Problem]
    notices: tuple[str, ...]  # What is wrong with its project's settings.
    cwd: str  # Where the agent worked.


class Unread(NamedTuple):
    path: str
    message: str


def judge_all(paths: Sequence[str], jobs: int) -> list[Judged | Unread]:
    """The results in the order of the paths, with a progress bar meanwhile if someone is watching."""
    jobs = min(jobs, len(paths))
    results = _across_processes(paths, jobs) if jobs > 1 else map(_judge, paths)
    if len(paths) > 1 and sys.stderr.isatty():
        results = _with_progress(results, len(paths))
    by_path = {result.path: result for result in results}
    return [by_path[path] for path in paths]


def judge_stdin() -> Judged | Unread:
    """Telling a format and reading it are two passes, so the input is kept in a private file meanwhile."""
    import shutil
    import tempfile

    try:
        with tempfile.TemporaryDirectory(prefix="fornax-") as folder:
            with open(path := os.path.join(folder, "stdin"), "wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
            return _judge(path)._replace(path=STDIN)
    except OSError as error:
        return Unread(STDIN, f"it cannot be kept in a temporary file: {error.strerror or error}")


def useful_jobs(paths: Sequence[str]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 1 + sum(map(_size, paths)) // _WORTH_A_PROCESS)


def count_by_kind(transcripts: Sequence[Judged]) -> dict[Kind, dict[Verdict, int]]:
    """Every verdict's count, for each kind of claim that occurs."""
    counts = Counter((finding.kind, finding.verdict) for judged in transcripts for finding in judged.findings)
    table = {kind: {verdict: counts[kind, verdict] for verdict in Verdict} for kind in Kind}
    return {kind: row for kind, row in table.items() if any(row.values())}


def _judge(path: str) -> Judged | Unread:
    # Records are short-lived and hold no cycles, so the collector's usual pace would only cost time.
    gc.set_threshold(200_000, 20, 20)
    try:
        conversation = Conversation(path, excerpts=False)  # No report shows them.
        conversation.catch_up(final=True)
        transcript, findings = conversation.transcript, conversation.judge.findings()
    except NotATranscript as error:
        return Unread(path, str(error))
    except OSError as error:
        return Unread(path, error.strerror or str(error))
    except Exception as error:
        return Unread(path, f"a bug in Fornax stopped the reading: {error!r}")
    return Judged(
        path, transcript.session.agent, findings, transcript.problems, conversation.notices, transcript.session.cwd
    )


def _across_processes(paths: Sequence[str], jobs: int) -> Iterator[Judged | Unread]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    waiting = dict.fromkeys(sorted(paths, key=_size, reverse=True))  # The longest must not start last.
    try:
        with ProcessPoolExecutor(jobs, initializer=_become_worker) as pool:
            try:
                for future in as_completed([pool.submit(_judge, path) for path in waiting]):
                    del waiting[future.result().path]
                    yield future.result()
            finally:
                # After Ctrl-C the pool would otherwise finish its whole queue first.
                for worker in multiprocessing.active_children() if waiting else ():
                    worker.terminate()
    except (BrokenExecutor, NotImplementedError, OSError):
        # A worker was killed, or this system allows none.
        yield from map(_judge, waiting)


def _become_worker() -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it."""
    import multiprocessing
    import signal
    import threading

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


def _with_progress(results: Iterator[Judged | Unread], total: int) -> Iterator[Judged | Unread]:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # No thread may be running when the workers are forked.
    shape = "Reading {n_fmt}/{total_fmt} transcripts {bar} {elapsed}"
    yield from tqdm(results, total=total, leave=False, bar_format=shape)


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0
