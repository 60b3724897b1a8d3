"""Reads whole transcripts, across processes where that pays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fornax_lsp.pipeline import Conversation
from fornax_verifiers.findings import Finding
from fornax_watchers.transcripts import NotATranscript, Problem


class Judged(NamedTuple):
    path: str  # As given.
    agent: str
    cwd: str
    findings: list[Finding]
    problems: list[Problem]


class Unread(NamedTuple):
    path: str
    message: str


def judge_all(paths: Sequence[str], jobs: int | None) -> Iterator[Judged | Unread]:
    return map(judge_one, paths)


def judge_one(path: str) -> Judged | Unread:
    try:
        conversation = Conversation(path)
        conversation.catch_up()
    except (NotATranscript, OSError) as error:
        return Unread(path, str(error))
    transcript = conversation.transcript
    session = transcript.session
    return Judged(path, session.agent, session.cwd, conversation.judge.findings(), transcript.problems)
