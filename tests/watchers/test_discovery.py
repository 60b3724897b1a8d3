import hashlib
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from fornax_watchers import discovery
from fornax_watchers.discovery import Catalogue, Scope, find_transcripts
from tests.board.shop import git, init_repository
from tests.platforms import make_link
from tests.transcripts import Story, say, user
from tests.watchers.other_agents import store_session, write_gemini_document
from tests.watchers.records import CodexFile


@pytest.fixture
def repo(tmp_path):
    for name in ("api/src", "web"):
        (tmp_path / "shop" / name).mkdir(parents=True)
    init_repository(tmp_path / "shop")
    return tmp_path / "shop"


def talk(cwd, name, agent="claude-code", age=0):
    story = Story.for_project(cwd, agent, name)
    story.add(user("Go"), say("Done."))
    os.utime(story.path, (time.time() - age,) * 2)
    return str(story.path)


def paths(*workspaces, **options):
    return [found.path for found in find_transcripts([str(folder) for folder in workspaces], **options)]


def test_a_transcript_belongs_if_it_began_in_the_workspace_or_above_it_in_the_repository(repo):
    inside, above = talk(repo / "api/src", "inside", age=1), talk(repo, "above", "codex", age=2)
    for cwd in (repo / "web", repo / "api-v2", repo.parent, "relative"):
        talk(cwd, "foreign")

    assert paths(repo / "api") == [inside, above]


def test_a_linked_worktree_is_listed_and_binds_to_itself(repo, tmp_path):
    git(repo, "commit", "--allow-empty", "-m", "Start")
    git(repo, "worktree", "add", str(tmp_path / "feature"))
    talk(tmp_path / "feature", "linked")
    talk(repo / "api", "main", age=5)

    for workspace in (repo, tmp_path / "feature"):
        assert [found.worktree for found in find_transcripts([str(workspace)])] == [
            str(tmp_path / "feature"),
            str(repo),
        ]


def test_links_and_spaces_do_not_hide_a_workspace_that_is_outside_git(tmp_path):
    (tmp_path / "my app").mkdir()
    make_link(tmp_path / "link", "my app")
    both = [talk(tmp_path / "link", "a", age=1), talk(tmp_path / "my app", "b", age=2)]

    assert paths(tmp_path / "link") == paths(tmp_path / "my app") == both


def test_the_age_and_the_extra_folders_decide_what_is_found(repo, tmp_path):
    recent, _ = talk(repo, "recent", age=10), talk(repo, "old", age=1000)
    Story(tmp_path / "saved/deep/x.jsonl", repo).add(say("Done."))

    assert paths(repo, max_age=100) == [recent]
    assert paths(repo, max_age=100, extra_folders=[str(tmp_path / "saved")]) == [
        str(tmp_path / "saved/deep/x.jsonl"),
        recent,
    ]


def test_a_sub_agent_is_not_listed_beside_its_parent(repo, scratch_home):
    day = scratch_home / ".codex/sessions/2026/03/01"
    child = CodexFile(day / "b.jsonl", cwd=str(repo), id="thread-2", parent_thread_id="thread-1")
    assert paths(repo) == [str(child.path)]

    parent = CodexFile(day / "a.jsonl", cwd=str(repo))
    os.utime(parent.path, (time.time() - 5,) * 2)

    assert paths(repo) == [str(parent.path)]


def test_opencode_sessions_and_older_gemini_conversations_are_found(repo, scratch_home):
    file = scratch_home / ".local/share/opencode/opencode.db"
    file.parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as database:
        for number in range(30):
            store_session(
                database, [], f"ses_{number}", directory="/srv/other" if number else str(repo), updated=number + 1
            )
    digest = hashlib.sha256(bytes(repo)).hexdigest()
    chat = scratch_home / f".gemini/tmp/{digest}/chats/session-1.json"
    chat.parent.mkdir(parents=True)
    write_gemini_document(chat, [user("Go")], {"sessionId": "g", "projectHash": digest})

    found = [(found.path, found.agent, Path(found.cwd)) for found in find_transcripts([str(repo)])]

    assert found == [(str(chat), "gemini", repo), (f"{file}#ses_0", "opencode", repo)]


def test_a_file_is_opened_only_when_it_is_recent_and_has_changed(repo, monkeypatch):
    foreign, _ = talk("/srv/other", "recent"), talk("/srv/other", "old", age=1000)
    opened, read = [], discovery.heads_in
    monkeypatch.setattr(discovery, "heads_in", lambda file: opened.append(file) or read(file))
    scope = Scope([str(repo)], max_age=100)
    catalogue = Catalogue(scope)

    assert [*catalogue.sweep(scope), *catalogue.sweep(scope)] == []
    assert opened == [foreign]
