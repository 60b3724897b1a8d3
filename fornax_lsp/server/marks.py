"""Places findings in documents. Diagnostics, lenses, hovers and code actions are all made from these marks."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from lsprotocol import types

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.view import Span
from fornax_lsp.board.wording import shown_path
from fornax_lsp.server.alignment import Alignment, Pins, whole_lines
from fornax_lsp.server.documents import Copy, Documents, lines_on_disk
from fornax_lsp.server.generated_documents import Shelf
from fornax_lsp.server.present_view import PresentView
from fornax_lsp.server.transcript_positions import claim_in_document, claim_in_records
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Dependency, Role, Verdict
from fornax_watchers.folders import real_path

PLACES_PER_FINDING = 20  # In one file.


class At(Enum):
    CLAIM = auto()
    CULPRIT = auto()  # A hunk that an experiment found guilty.
    BEND = auto()  # A line that changed the check instead of the fault.
    CHANGE = auto()  # The file whose change made the finding stale.
    FAILURE = auto()
    EDIT = auto()


class Mark(NamedTuple):
    standing: Standing
    at: At
    range: types.Range
    note: str = ""


class Place(NamedTuple):
    label: str  # "src/cart.py:13"
    role: Role
    note: str
    location: types.Location | None  # None if the file is gone.


class Marker:
    def __init__(self, board: Board, documents: Documents, shelf: Shelf) -> None:
        self._board, self.documents, self._shelf = board, documents, shelf
        self._pins = Pins()
        self._views: dict[Thread, PresentView] = {}
        self._alarms: list[Standing] | None = None

    def forget_views(self) -> None:
        """The board has changed."""
        self._views, self._alarms = {}, None

    def view(self, thread: Thread) -> PresentView:
        view = self._views.get(thread)
        if view is None or view.recorded is not thread.view():
            view = self._views[thread] = PresentView(self._board, thread, self.alarms(thread))
        return view

    def alarms(self, thread: Thread) -> list[Standing]:
        if self._alarms is None:
            self._alarms = self._board.alarms()
        return [standing for standing in self._alarms if standing.thread is thread]

    def marks(self, name: str) -> list[Mark]:
        """Against the editor's copy, if it has one."""
        if self._shelf.owns(name):
            thread = self.viewed(name)
            return list(self._in_view(name, thread)) if thread else []
        copy = self.documents.open.get(name)
        thread = self._board.thread_at(name) if copy else None
        return list(self._in_transcript(copy, thread) if copy and thread else self._in_source(name))

    def viewed(self, name: str) -> Thread | None:
        return self._board.thread(self._shelf.transcripts.get(name, ""))

    def view_uri(self, thread: Thread) -> str:
        return self.documents.uri(self._shelf.view_name(thread))

    def claim(self, standing: Standing) -> types.Location:
        """In the view, or in the transcript if the view no longer holds it."""
        thread, finding = standing.thread, standing.finding
        return self._location(thread, self.view(thread).claim(finding), finding.origin)

    def evidence(self, thread: Thread, origin: Origin, *, raw: bool = False) -> types.Location:
        return self._location(thread, None if raw else self.view(thread).call(origin), origin)

    def places(self, standing: Standing) -> list[Place]:
        """Where its check failed, and then what the agent edited, as the editor has those files now."""
        thread, places = standing.thread, []
        for each in sorted(standing.finding.depends_on, key=lambda each: each.role is Role.EDIT):
            path = thread.resolve(each.path)
            location = self.line(path, each, each.line, each.anchor) if os.path.isfile(path) else None
            line = f":{location.range.start.line + 1}" if location and (each.line or each.anchor) else ""
            places.append(Place(shown_path(standing, path) + line, each.role, each.note, location))
        return places

    def line(self, path: str, key: object, line: int, anchor: str = "") -> types.Location:
        """Follows a line, counted from 1, from where it was when `key` was first asked for."""
        return types.Location(uri=self.documents.uri(path), range=self._follow(path, key, line, anchor))

    def _follow(self, path: str, key: object, line: int, anchor: str = "", count: int = 1) -> types.Range:
        lines = self.documents.lines(path) or [""]
        first = self._pins.follow((path, key), line, anchor, lines_on_disk(path) or lines, lines)
        return self.documents.range(whole_lines(lines, first, count), lines)

    def _location(self, thread: Thread, span: Span | None, origin: Origin) -> types.Location:
        if span:
            return types.Location(uri=self.view_uri(thread), range=self.documents.range(span, self.view(thread).lines))
        name, line = real_path(origin.source) if origin.source else thread.real_path, max(origin.line - 1, 0)
        return self.documents.location(name, line)

    def _in_view(self, name: str, thread: Thread) -> Iterator[Mark]:
        view, copy = self.view(thread), self.documents.open.get(name)
        lines = copy.lines if copy and not copy.is_overdue and copy.text != view.text else view.lines
        alignment = Alignment(view.lines, lines)
        for standing in filter(None, (self._board.standing(finding, thread) for finding in view.claims)):
            span = view.claim(standing.finding)
            # A claim that the editor has not loaded yet waits: a squiggle sent early lands on other words and stays.
            if span := span and alignment.words(span):
                yield Mark(standing, At.CLAIM, self.documents.range(span, lines))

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
                yield Mark(standing, At.CLAIM, self.documents.range(span, copy.lines))

    def _in_source(self, path: str) -> Iterator[Mark]:
        resting, stale = self._board.resting_on(path), self._board.stale_because(path)
        blamed = self._board.blamed().get(path, [])
        lines = self.documents.lines(path) if resting or stale or blamed else None
        if lines is None:
            return
        place = partial(self._follow, path)
        for standing, culprit in blamed:
            yield Mark(standing, At.CULPRIT, place(culprit, culprit.line, count=culprit.lines), culprit.message)
        for standing in stale:
            first = next(_dependencies(standing, path), None)
            top = self.documents.range(whole_lines(lines, 0), lines)
            yield Mark(standing, At.CHANGE, place(first, first.line, first.anchor) if first else top)
        for standing in resting:
            if standing.pressing or standing.results or standing.code == Verdict.VERIFIED:
                for each, _ in zip(_dependencies(standing, path), range(PLACES_PER_FINDING), strict=False):
                    at = At.FAILURE if each.role is Role.FAILURE else At.BEND if each.note else At.EDIT
                    if at is At.EDIT and any(standing.finding.id == other.finding.id for other, _ in blamed):
                        continue  # An experiment has named the guilty hunk in this file, which clears the others.
                    yield Mark(standing, at, place(each, each.line, each.anchor), each.note)


def _dependencies(standing: Standing, path: str) -> Iterator[Dependency]:
    return (each for each in standing.finding.depends_on if standing.thread.resolve(each.path) == path)
