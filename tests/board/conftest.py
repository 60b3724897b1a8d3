import os

import pytest

from fornax_lsp.board.board import Board
from fornax_lsp.store import Store
from fornax_watchers.discovery import Found
from tests.board.shop import make_shop
from tests.transcripts import Story


class Desk:
    """A board that is told of each change by hand, as a server's watchers would tell it."""

    def __init__(self, shop):
        self.shop, self.story = shop, Story.for_project(shop)
        self.board = Board(Store())
        self.board.started -= 1  # Files and records are stamped more coarsely than the clock.

    def restart(self):
        self.board.store.close()
        self.board = Board(Store())
        return self.read()

    def read(self, story=None):
        story = story or self.story
        return self.board.read(Found(str(story.path), story.agent, story.cwd, story.cwd, os.path.getmtime(story.path)))

    def add(self, *steps, to=None):
        (to or self.story).add(*steps)
        return self.read(to)

    def open(self, name):
        self.board.look(str(self.shop / name))

    def change(self, name, text, saved=False):
        (self.shop / name).write_bytes(text.encode())
        self.board.look(str(self.shop / name), saved=saved)

    def save(self, name, text):
        self.change(name, text, saved=True)

    def freshness(self):
        return [standing.freshness for standing in self.board.standings()]

    def last(self):
        return self.board.standings()[-1]


@pytest.fixture
def desk(tmp_path):
    desk = Desk(make_shop(tmp_path.resolve() / "shop"))
    yield desk
    desk.board.store.close()
