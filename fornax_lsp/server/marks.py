"""Places findings in documents. Diagnostics, lenses, hovers and code actions are all made from these marks."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from lsprotocol import types

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.view import Span
from fornax_lsp.server.alignment import Alignment, Pins, whole_lines
from fornax_lsp.server.documents import Copy, Documents, lines_on_disk
from fornax_lsp.server.generated_documents import Shelf
from fornax_lsp.server.transcript_positions import claim_in_document, claim_in_records
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Dependency, Role, Verdict

PLACES_PER_FINDING = 20  # In one file.


class At(Enum):
    CLAIM = auto()
    CULPRIT = auto()  # A hunk that an experiment found guilty.
    CHANGE = auto()  # The file whose change made the finding stale.
    FAILURE = auto()
    EDIT = auto()


class Mark(NamedTuple):
    standing: Standing
    at: At
    range: types.Range
    note: str = ""


class Marker:
    def __init__(self, board: Board, documents: Documents, shelf: Shelf) -> None:
        self._board, self._documents, self._shelf = board, documents, shelf
        self._pins = Pins()

    def marks(self, name: str) -> list[Mark]:
        """Against the editor's copy, if it has one."""
        if self._shelf.owns(name):
            thread = self.viewed(name)
            return list(self._in_view(name, thread)) if thread else []
        copy = self._documents.open.get(name)
        thread = self._board.thread_at(name) if copy else None
        return list(self._in_transcript(copy, thread) if copy and thread else self._in_source(name))

    def viewed(self, name: str) -> Thread | None:
        return next((thread for thread in self._board.threads() if self._shelf.view_name(thread) == name), None)

    def view_uri(self, thread: Thread) -> str:
        return self._documents.uri(self._shelf.view_name(thread))

    def claim(self, standing: Standing) -> types.Location:
        """In the view, or in the transcript if the view no longer holds it."""
        thread, finding = standing.thread, standing.finding
        return self._location(thread, thread.view().claim(finding), finding.origin)

    def evidence(self, thread: Thread, origin: Origin, *, raw: bool = False) -> types.Location:
        return self._location(thread, None if raw else thread.view().call(origin), origin)

    def _location(self, thread: Thread, span: Span | None, origin: Origin) -> types.Location:
        if span:
            return types.Location(uri=self.view_uri(thread), range=self._documents.range(span, thread.view().lines))
        name, line = os.path.realpath(origin.source) if origin.source else thread.real_path, max(origin.line - 1, 0)
        return types.Location(uri=self._documents.uri(name), range=self._documents.range(Span(line, 0, line, 0), []))

    def _in_view(self, name: str, thread: Thread) -> Iterator[Mark]:
        view, copy = thread.view(), self._documents.open.get(name)
        lines = copy.lines if copy and not copy.is_overdue and copy.text != view.text else view.lines
        alignment = Alignment(view.lines, lines)
        for standing in filter(None, (self._board.standing(finding, thread) for finding in view.claims)):
            span = view.claim(standing.finding)
            # A claim that the editor has not loaded yet waits: a squiggle sent early lands on other words and stays.
            if span := span and alignment.words(span):
                yield Mark(standing, At.CLAIM, self._documents.range(span, lines))

    def _in_transcript(self, copy: Copy, thread: Thread) -> Iterator[Mark]:
        said: Counter[object] = Counter()
        for standing in self._board.standings(thread):
            finding = standing.finding
            key, words = (finding.id, finding.origin, finding.text), (finding.text, finding.span)
            if key not in copy.places:
                copy.places[key] = (
                    claim_in_document(copy.lines, finding, said[words])
                    if thread.real_path.endswith(".json")
                    else claim_in_records(copy.lines, finding)
                )
            said[words] += 1
            if span := copy.places[key]:
                yield Mark(standing, At.CLAIM, self._documents.range(span, copy.lines))

    def _in_source(self, path: str) -> Iterator[Mark]:
        resting, stale = self._board.resting_on(path), self._board.stale_because(path)
        blamed = self._board.blamed().get(path, [])
        lines = self._documents.lines(path) if resting or stale or blamed else None
        if lines is None:
            return
        on_disk = lines_on_disk(path) or lines

        def place(key: object, line: int, anchor: str = "", count: int = 1) -> types.Range:
            first = self._pins.follow((path, key), line, anchor, on_disk, lines)
            return self._documents.range(whole_lines(lines, first, count), lines)

        for standing, culprit in blamed:
            yield Mark(standing, At.CULPRIT, place(culprit, culprit.line, count=culprit.lines), culprit.message)
        for standing in stale:
            first = next(_dependencies(standing, path), None)
            top = self._documents.range(whole_lines(lines, 0), lines)
            yield Mark(standing, At.CHANGE, place(first, first.line, first.anchor) if first else top)
        for standing in resting:
            if standing.pressing or standing.results or standing.code == Verdict.VERIFIED:
                for each, _ in zip(_dependencies(standing, path), range(PLACES_PER_FINDING), strict=False):
                    at = At.FAILURE if each.role is Role.FAILURE else At.EDIT
                    if at is At.EDIT and any(standing.finding.id == other.finding.id for other, _ in blamed):
                        continue  # An experiment has named the guilty hunk in this file, which clears the others.
                    yield Mark(standing, at, place(each, each.line, each.anchor), each.note)


def _dependencies(standing: Standing, path: str) -> Iterator[Dependency]:
    return (each for each in standing.finding.depends_on if standing.thread.resolve(each.path) == path)
