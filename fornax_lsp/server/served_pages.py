"""Makes each document that the server serves from its key alone, so that an open tab outlives the server."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from lsprotocol import types

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.server.actions import CHOOSE_ACTION, DISMISS, RESTORE, Actions, on_finding
from fornax_lsp.server.document_names import Kind, diff_name, key_of_review, key_of_view, parse_diff_name
from fornax_lsp.server.finding_page import evidence_page, reason_page
from fornax_lsp.server.generated_documents import Shelf
from fornax_lsp.server.interfaces import RERUN
from fornax_lsp.server.marks import Marker
from fornax_lsp.server.review_page import review_page
from fornax_lsp.server.reviews import Reviews
from fornax_lsp.store import Result
from fornax_verifiers.text import one_line


class Page(NamedTuple):
    key: str
    name: str
    title: str
    text: str
    actions: tuple[types.Command, ...] = ()
    rows: Mapping[int, list[types.Command]] = {}  # The lenses of its lines.


class Pages:
    def __init__(
        self, board: Board, shelf: Shelf, marker: Marker, actions: Actions, on_change: Callable[[str], None]
    ) -> None:
        self._board, self._shelf, self._marker, self._actions = board, shelf, marker, actions
        self._on_change = on_change
        self.reviews = Reviews(board, marker, actions)

    def by_key(self, key: str) -> Page | None:
        kind, _, subject = key.partition("-")
        if kind == Kind.VIEW:
            thread = next((each for each in self._board.threads() if key_of_view(each.path) == key), None)
            return self.view(thread) if thread else None
        if kind == Kind.FINDING:
            standing = self._board.standing(subject)
            return standing and self.finding(standing)
        if kind == Kind.REVIEW:
            root = next((root for root in self._board.roots() if key_of_review(root) == key), None)
            return self.review(root) if root else None
        return self.reason(subject) if kind == Kind.REASON else None

    def text(self, name: str) -> str | None:
        if wanted := parse_diff_name(name):
            results = (each for each in self._board.store.results(wanted.finding) if each.slot == wanted.slot)
            diff = next((diff for result in results for diff in result.diffs if diff.path == wanted.path), None)
            return diff and (diff.baseline if wanted.is_baseline else diff.intervention)
        page = self.by_key(self._shelf.key_of(name))
        return page and page.text

    def view(self, thread: Thread) -> Page:
        name = self._put(lambda: self._shelf.view_name(thread), text := self._marker.view(thread).text)
        return Page(key_of_view(thread.path), name, thread.title, text)

    def finding(self, standing: Standing) -> Page:
        finding, actions = standing.finding, self._actions
        self.view(standing.thread)  # The page links to it.
        results = self._board.store.results(finding.id) if standing.results else []
        text = evidence_page(standing, self._marker, results, self.diff_uri)
        offers = actions.cancel(standing) or actions.offers(standing, None)
        buttons = [
            *(offer for offer in offers if offer is offers[0] or offer.command == RERUN),
            *(action for action in actions.all(standing, None) if action.command in (DISMISS, RESTORE)),
            on_finding(standing, "More…", CHOOSE_ACTION),
        ]
        title = f"{one_line(finding.text, 32).rstrip('.')} · {standing.thread.session.agent}"
        return self._page(f"{Kind.FINDING}-{finding.id}", title, text)._replace(actions=tuple(buttons))

    def review(self, root: str) -> Page:
        review = self._board.review(root)
        for thread in {standing.thread for standing in self._board.alarms() if standing.thread.root == root}:
            self.view(thread)  # The page links to it.
        text, rows = review_page(review, self.reviews, self._marker, self._actions)
        page = self._page(key_of_review(root), f"Review · {one_line(os.path.basename(root), 40)}", text)
        return page._replace(actions=tuple(self._actions.suite(root)), rows=rows)

    def reason(self, reason: str) -> Page:
        return self._page(f"{Kind.REASON}-{reason}", "", reason_page(reason))._replace(title=reason)

    def diff_uri(self, result: Result, path: str) -> str | None:
        """Only a client that takes virtual documents can open one. The page holds the diff as text too."""
        name = diff_name(result.finding, result.slot, path)
        return self._marker.documents.uri(name) if self._shelf.is_virtual else None

    def _page(self, key: str, title: str, text: str) -> Page:
        return Page(key, self._put(lambda: self._shelf.page_name(key, title), text), title, text)

    def _put(self, naming: Callable[[], str], text: str) -> str:
        name = naming()
        if self._shelf.put(name, text):
            self._on_change(name)
        if name != naming():  # The disk is full, and the shelf has moved.
            self._on_change("")
            return self._put(naming, text)
        return name
