"""The reviews of the workspace's worktrees, with the places and the actions that an editor adds to them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lsprotocol import types

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.review import Item, Reason, Review
from fornax_lsp.board.review_report import NOUNS, Point, points, review_mark
from fornax_lsp.board.tree_scan import name_in, path_in
from fornax_lsp.board.wording import label, message_elsewhere
from fornax_lsp.server.actions import DISMISS, RESTORE, Actions, Group, command
from fornax_lsp.server.marks import Marker
from fornax_verifiers.paths import is_within
from fornax_verifiers.text import one_line

UNCHECKED = (Reason.UNCHECKED_CHANGE, Reason.NARROW_CHECK)
WORST_FIRST = "✕!"


class Entry(NamedTuple):
    """One item, or all those that differ only in their file."""

    point: Point
    label: str
    location: types.Location | None  # The line that it is about.
    standing: Standing | None
    actions: list[types.Command]


class Reviews:
    def __init__(self, board: Board, marker: Marker, actions: Actions) -> None:
        self._board, self._marker, self._actions = board, marker, actions

    def all(self) -> list[Review]:
        """The worst first, and then the most recently active. An agent's worktree may have been removed."""
        reviews = [self._board.review(root) for root in self._board.roots() if os.path.isdir(root)]
        return sorted(reviews, key=lambda review: WORST_FIRST.index(review_mark(review)) if review.open else 2)

    def holding(self, path: str) -> Review | None:
        """The review that counts this file as changed or unchecked."""
        roots = [root for root in self._board.roots() if is_within(path, root)]
        review = self._board.review(max(roots, key=len)) if roots else None
        return review if review and (name_in(review.root, path) in review.changed or unchecked(review, path)) else None

    def with_items(self, ids: Sequence[str]) -> tuple[Review, list[Item]] | None:
        for review in self.all():
            if items := [item for item in (*review.open, *review.dismissed) if item.id in ids]:
                return review, items
        return None

    def open(self, review: Review) -> list[Entry]:
        entries = self._entries(review, review.open, self._board.alarms())
        return sorted(entries, key=lambda entry: WORST_FIRST.index(entry.point.mark))

    def disclosed(self, review: Review) -> list[Entry]:
        return [entry._replace(actions=[]) for entry in self._entries(review, review.disclosed, ())]

    def dismissed(self, review: Review) -> list[Entry]:
        """With the findings that never were open, and were dismissed all the same."""
        standings = [each for each in self._board.dismissed_findings() if each.thread.root == review.root]
        listed = {item.id for item in review.dismissed}
        quiet = [
            Item(each.finding.id, Reason.DOUBTED_CLAIM, message_elsewhere(each), "", finding=each.finding.id)
            for each in standings
            if each.finding.id not in listed
        ]
        return self._entries(review, [*review.dismissed, *quiet], standings)

    def entry(self, review: Review, point: Point, standing: Standing | None = None) -> Entry:
        item, *others = point.items
        if standing:
            return Entry(
                point, label(standing.finding), self.place(review, item), standing, self._actions.all(standing, None)
            )
        if others:
            return Entry(
                point, f"{len(point.items)} {NOUNS[item.reason]}s", None, None, self.menu(review, point.items).actions
            )
        words = item.path if item.reason in UNCHECKED else item.message.replace("`", "")
        return Entry(point, words, self.place(review, item), None, self.menu(review, point.items).actions)

    def menu(self, review: Review, items: Sequence[Item]) -> Group:
        """For items that are no findings."""
        ids = [item.id for item in items]
        if items and items[0] in review.dismissed:
            actions = [command("Restore", RESTORE, items=ids)]
        else:
            actions = [*self._actions.suite(review.root), *[command("Dismiss", DISMISS, items=ids)] * bool(items)]
        return Group(one_line(items[0].message, 80) if items else "This worktree", "", actions)

    def place(self, review: Review, item: Item) -> types.Location | None:
        return self.file(review, item.path, item.line)

    def file(self, review: Review, name: str, line: int = 0) -> types.Location | None:
        path = path_in(review.root, name)
        return self._marker.documents.location(path, max(line - 1, 0)) if name and os.path.isfile(path) else None

    def _entries(self, review: Review, items: Iterable[Item], standings: Iterable[Standing]) -> list[Entry]:
        by_id = {standing.finding.id: standing for standing in standings}
        return [self.entry(review, point, by_id.get(point.items[0].id)) for point in points(items)]


def unchecked(review: Review, path: str | None = None) -> list[Item]:
    """Those to mark, in one file or in all. While a turn goes on, the agent may be about to run the tests."""
    name = path and name_in(review.root, path)
    items = () if review.working else review.open
    return [item for item in items if item.reason in UNCHECKED and name in (None, item.path)]
