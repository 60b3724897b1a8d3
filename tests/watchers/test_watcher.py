import errno
import json
import logging
import os
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from watchdog.events import EventsLostEvent, FileModifiedEvent
from watchdog.observers import Observer

from fornax_watchers import active_files, change_thread
from fornax_watchers.source_file_watcher import FileWatch
from fornax_watchers.spool import append_payload
from fornax_watchers.transcript_watcher import Watcher
from fornax_watchers.transcripts import open_transcript
from tests.platforms import WINDOWS, make_link, skip_on_windows
from tests.transcripts import Story, say, user
from tests.watchers.other_agents import opencode_messages, payload, store_session
from tests.watchers.reading import eventually, new_events, said
from tests.watchers.records import ClaudeFile


@pytest.fixture(autouse=True)
def no_sweeps(monkeypatch):
    """Only an event, or polling, can make these tests pass."""
    monkeypatch.setattr(change_thread, "_WATCHING", (1000, 1000, 1))
    monkeypatch.setattr(change_thread, "_POLLING", (0.02, 0.02, 1))
    monkeypatch.setattr(active_files, "BUSY_PAUSE", 1000)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def start(project, tmp_path):
    """Starts a watcher, which keeps what each transcript has said as a server would."""
    watchers = []

    def start():
        seen = SimpleNamespace(changed=[], gone=[], notices=[], scans=[], said={})
        transcripts = {}

        def on_change(found):
            if found.path not in transcripts:
                transcripts[found.path], seen.said[found.path] = open_transcript(found.path), []
            for batch in transcripts[found.path].read():
                seen.said[found.path] = ([] if batch.reset else seen.said[found.path]) + said(batch.events)
            seen.changed.append(found.path)

        callbacks = (on_change, seen.gone.append, seen.notices.append)
        seen.watcher = Watcher(
            [str(project)], *callbacks, spool=str(tmp_path / "spool"), on_scanned=lambda: seen.scans.append(1)
        )
        watchers.append(seen.watcher)
        seen.watcher.start()
        eventually(lambda: seen.scans)
        return seen

    yield start
    for watcher in watchers:
        watcher.stop()


def hears(seen, story, *expected):
    eventually(lambda: seen.said.get(str(story.path)) == list(expected))


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_transcript_is_followed_from_before_its_folders_exist(start, project, agent):
    seen = start()
    story = Story.for_project(project, agent)
    story.path.parent.mkdir(parents=True)
    story.path.touch()
    Story.for_project("/srv/other", agent, "foreign").add(say("Not ours."))

    story.add(say("One."))
    hears(seen, story, "One.")
    story.add(say("Two."))
    hears(seen, story, "One.", "Two.")

    assert (set(seen.changed), seen.gone, seen.notices) == ({str(story.path)}, [], [])


def test_a_deleted_transcript_is_gone(start, project):
    (story := Story.for_project(project)).add(say("One."))
    seen = start()

    story.path.unlink()

    assert eventually(lambda: seen.gone) == [str(story.path)]


@pytest.mark.parametrize("depth", range(3))
def test_a_folder_may_be_removed_and_made_again(start, project, depth):
    if depth == 2:
        skip_on_windows("Windows may keep a folder while one inside it is watched")
    (story := Story.for_project(project)).add(say("One."))
    seen = start()

    shutil.rmtree(story.path.parents[depth])
    (story := Story.for_project(project)).add(say("Anew."))
    hears(seen, story, "Anew.")
    story.add(say("More."))

    hears(seen, story, "Anew.", "More.")


def test_a_root_that_is_swapped_without_an_event_is_found_by_the_sweep(start, project, scratch_home, monkeypatch):
    monkeypatch.setattr(change_thread, "_WATCHING", (0.05, 0.05, 1))
    Story.for_project(project).add(say("One."))
    seen = start()

    (scratch_home / ".claude").rename(scratch_home / "aside")
    (story := Story.for_project(project)).add(say("Anew."))

    hears(seen, story, "Anew.")


@pytest.mark.parametrize("name", ["subagents/agent-a1.jsonl", "tool-results/x.txt"])
def test_a_side_file_wakes_its_transcript(start, project, name):
    (story := Story.for_project(project)).add(say("One."))
    (story.path.with_suffix("") / name).parent.mkdir(parents=True)
    seen = start()
    seen.changed.clear()

    ClaudeFile(story.path.with_suffix("") / name, cwd="/srv/other").user("Work")

    assert set(eventually(lambda: seen.changed)) == {str(story.path)}


def test_a_spool_stands_in_until_its_transcript_appears(start, project, tmp_path):
    seen, story = start(), Story.for_project(project)
    stop = json.dumps(payload("Stop", session_id=story.id, cwd=str(project), last_assistant_message="One.")).encode()

    spool_file = append_payload(str(tmp_path / "spool"), stop).spool_file
    eventually(lambda: seen.said.get(spool_file) == ["One."])
    story.add(say("One."))

    assert eventually(lambda: seen.gone) == [spool_file]
    hears(seen, story, "One.")


def test_a_live_database_is_followed(start, project, scratch_home):
    seen = start()
    file = scratch_home / ".local/share/opencode/opencode.db"
    file.parent.mkdir(parents=True)
    messages = opencode_messages([user("Go"), say("One."), say("Two.")])

    with closing(sqlite3.connect(file)) as database:
        for count, expected in [(2, ["One."]), (3, ["One.", "Two."])]:
            store_session(database, messages[:count], directory=str(project))
            hears(seen, SimpleNamespace(path=f"{file}#ses_1"), *expected)


def test_new_settings_apply_without_a_restart(start, project, tmp_path):
    (ours := Story.for_project(project)).add(say("One."))
    (saved := Story(tmp_path / "saved/x.jsonl", tmp_path / "other")).add(say("Two."))
    seen = start()

    seen.watcher.reconfigure([str(tmp_path / "other")], extra_folders=[str(tmp_path / "saved")])

    eventually(lambda: len(seen.scans) == 2)
    assert (seen.gone, seen.changed[-1]) == ([str(ours.path)], str(saved.path))


class TestFilesThatStayOpen:
    """macOS tells that a file was made, and no more until it is closed."""

    @pytest.fixture(autouse=True)
    def no_modify_events(self, monkeypatch):
        heard = change_thread.Wakeups.on_any_event
        monkeypatch.setattr(
            change_thread.Wakeups,
            "on_any_event",
            lambda self, event: isinstance(event, FileModifiedEvent) or heard(self, event),
        )
        monkeypatch.setattr(active_files, "BUSY_PAUSE", 0.02)
        monkeypatch.setattr(active_files, "IDLE_PAUSE", 0.02)

    def test_a_transcript_that_began_empty_is_followed(self, start, project):
        story = Story.for_project(project, "codex")
        story.path.parent.mkdir(parents=True)
        story.path.touch()
        seen = start()

        story.add(say("One."))
        hears(seen, story, "One.")
        story.add(say("Two."))
        hears(seen, story, "One.", "Two.")

    def test_other_projects_do_not_crowd_out_one_that_was_idle_for_long(self, start, project):
        (story := Story.for_project(project, "codex")).add(say("One."))
        os.utime(story.path, (1e9, 1e9))
        for number in range(2 * active_files.MOST_POLLED):
            Story.for_project(project.with_name("other"), "codex", f"other{number}").add(say("Not ours."))
        seen = start()

        story.add(say("Two."))

        hears(seen, story, "One.", "Two.")

    def test_only_the_newest_few_are_looked_at_and_none_is_read(self, start, project, monkeypatch):
        stories = [Story.for_project(project, name=f"s{number}") for number in range(2 * active_files.MOST_POLLED)]
        for age, story in enumerate(stories):
            story.add(say("One."))
            os.utime(story.path, (1e9 - age, 1e9 - age))
        seen, looked, stamp = start(), [], active_files.stamp
        monkeypatch.setattr(active_files, "stamp", lambda path: looked.append(path) or stamp(path))

        eventually(lambda: len(looked) > 3 * active_files.MOST_POLLED)

        assert set(looked) == {str(story.path) for story in stories[: active_files.MOST_POLLED]}
        assert len(seen.changed) == len(stories)

    def test_a_database_is_followed(self, start, project, scratch_home):
        file = scratch_home / ".local/share/opencode/opencode.db"
        file.parent.mkdir(parents=True)
        messages = opencode_messages([user("Go"), say("One."), say("Two.")])
        with closing(sqlite3.connect(file)) as database:
            store_session(database, messages[:2], directory=str(project))
            for each in (file, f"{file}-wal"):
                os.utime(each, (1e9, 1e9))  # Long settled, so nothing is looked at again for that reason.
            seen = start()

            store_session(database, messages, directory=str(project))

            hears(seen, SimpleNamespace(path=f"{file}#ses_1"), "One.", "Two.")


def exhausted(*_, **__):
    raise OSError(errno.ENOSPC, "inotify watch limit reached")


@pytest.mark.parametrize("fault", ["no watches at the start", "no watches later", "lost events"])
def test_when_events_fail_it_polls_and_says_so_once(start, project, monkeypatch, fault):
    monkeypatch.setattr(
        Observer, "schedule", exhausted if fault == "no watches at the start" else lambda *_, **__: None
    )
    seen = start()
    for _ in range(2):
        if fault == "lost events":
            seen.watcher._wakeups.dispatch(EventsLostEvent("/"))
        elif fault == "no watches later":
            logging.getLogger("watchdog.observers.inotify").warning(
                "Unable to watch %r: %s", "x", OSError(errno.ENOSPC, "")
            )

    (story := Story.for_project(project)).add(say("One."))
    hears(seen, story, "One.")
    story.add(say("Two."))
    hears(seen, story, "One.", "Two.")

    assert len(seen.notices) == 1 and "polls" in seen.notices[0]


def test_our_own_reads_wake_nobody(start, project):
    (story := Story.for_project(project)).add(say("One."))
    seen = start()
    for _ in range(20):
        new_events(open_transcript(str(story.path)))

    (marker := Story.for_project(project, name="marker")).add(say("Last."))

    hears(seen, marker, "Last.")
    assert seen.changed.count(str(story.path)) == 1


def test_a_callback_that_raises_costs_no_other_transcript(project):
    stories = [Story.for_project(project, name=name) for name in "abc"]
    for story in stories:
        story.add(say("One."))
    told = []
    watcher = Watcher([str(project)], lambda found: told.append(found.path) or 1 / 0, print, print)

    watcher.start()
    try:
        assert eventually(lambda: set(told) == {str(story.path) for story in stories})
    finally:
        watcher.stop()


class TestFileWatch:
    @pytest.fixture
    def watch(self):
        changed, notices = [], []
        watch = FileWatch(changed.append, notices.append)
        watch.changed, watch.notices = changed, notices
        yield watch
        watch.stop()

    def notices_that(self, watch, path, act):
        watch.changed.clear()
        act()
        assert set(eventually(lambda: watch.changed)) == {str(path)}

    @pytest.mark.parametrize("polling", [False, True])
    def test_every_way_of_saving_is_noticed(self, watch, project, monkeypatch, polling):
        if polling:
            monkeypatch.setattr(Observer, "schedule", exhausted)
        path, other = project / "src/cart.py", project / "src/other.py"
        watch.watch([str(path)])

        self.notices_that(watch, path, lambda: (path.parent.mkdir(), path.write_text("made")))
        self.notices_that(watch, path, lambda: path.write_text("written over"))
        self.notices_that(watch, path, lambda: (other.write_text("renamed"), other.replace(path)))
        self.notices_that(watch, path, lambda: shutil.rmtree(path.parent))
        self.notices_that(watch, path, lambda: (path.parent.mkdir(), path.write_text("made again")))
        assert len(watch.notices) == (polling and not WINDOWS)

    def test_a_file_behind_a_link_is_told_by_the_name_that_was_given(self, watch, project, tmp_path):
        (tmp_path / "real.py").write_text("a")
        make_link(project / "cart.py", tmp_path / "real.py")
        watch.watch([str(project / "cart.py")])

        for text in ("bb", "ccc"):
            self.notices_that(watch, project / "cart.py", lambda text=text: (tmp_path / "real.py").write_text(text))

    def test_a_folder_that_is_gone_for_a_moment_is_watched_after_all(self, watch, project, monkeypatch):
        skip_on_windows("source files are polled on Windows")
        attempts = []

        def schedule(*_, **__):
            attempts.append(1)
            if len(attempts) == 1:
                raise FileNotFoundError

        monkeypatch.setattr(Observer, "schedule", schedule)

        watch.watch([str(project / "cart.py")])

        assert eventually(lambda: len(attempts) == 2) and watch.notices == []

    def test_no_watch_is_recursive(self, watch, project, monkeypatch):
        skip_on_windows("source files are polled on Windows")
        asked = []
        monkeypatch.setattr(Observer, "schedule", lambda _, __, path, recursive, **___: asked.append((path, recursive)))
        (project / "node_modules/left-pad").mkdir(parents=True)

        watch.watch([str(project / "a.js"), str(project / "b.js")])

        assert eventually(lambda: asked) == [(str(project), False)]
