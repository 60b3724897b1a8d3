"""Each place where an agent keeps conversations is searched, and each conversation is listed once."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from fornax_watchers.agents import AGENTS
from fornax_watchers.discovery import Catalogue, Found, Scope, find_transcripts
from fornax_watchers.transcripts import open_transcript, transcripts_in
from tests.transcripts import Story, run, say, user
from tests.watchers import copilot_records, cursor_records
from tests.watchers.other_agents import store_session, write_gemini_lines, write_lines
from tests.watchers.reading import CAPTURED, commands, events_of, is_complete, new_events, said
from tests.watchers.records import ClaudeFile

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STORY = [user("Go"), run("pytest", "1 failed", 1), say("Tests pass.")]


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "my_shop").mkdir()
    return (tmp_path / "my_shop").resolve()


def found(shop, **options):
    return [(each.agent, Path(each.path).name) for each in find_transcripts([str(shop)], **options)]


def compress(path):
    packed = path.with_name(path.name + ".zst")
    packed.write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    return packed


def test_a_workflows_sub_agents_count_and_wake_their_parent(shop, scratch_home):
    parent = ClaudeFile(scratch_home / ".claude/projects/shop/s1.jsonl", cwd=str(shop))
    parent.use("Workflow", {"script": "await agent('Test')"}, "Workflow launched", {"runId": "wf_1"})
    assert not is_complete(events_of(parent))
    catalogue = Catalogue(scope := Scope([str(shop)]))
    list(catalogue.sweep(scope))

    child = ClaudeFile(
        parent.path.parent / "s1/subagents/workflows/wf_1/agent-a1.jsonl", isSidechain=True, agentId="a1"
    )
    child.bash("pytest", "2 passed")

    write_lines(child.path.with_name("journal.jsonl"), [{"type": "result", "sessionId": "s1"}])

    assert [news.path for news in catalogue.update([str(child.path)])] == [str(parent.path)]
    assert transcripts_in(str(parent.path.parent)) == [str(parent.path)]
    assert is_complete(events_of(parent)) and [command.text for command in commands(events_of(parent))] == ["pytest"]


def test_an_archived_and_compressed_rollout_is_found_and_read_alike(shop, scratch_home):
    story = Story(scratch_home / ".codex/archived_sessions/rollout-1.jsonl", shop, "codex")
    story.add(*STORY)
    plain = events_of(story)

    assert events_of(compress(story.path)) == plain
    assert found(shop) == [("codex", "rollout-1.jsonl.zst")]


def test_so_is_a_sub_agents(scratch_home):
    day, archive = scratch_home / ".codex/sessions/2026/12/25", scratch_home / ".codex/archived_sessions"
    shutil.copytree(CAPTURED / "codex", day)
    parent, child = sorted(day.iterdir())
    archive.mkdir()
    compress(child.rename(archive / child.name))

    assert is_complete(events_of(parent))
    assert transcripts_in(str(scratch_home / ".codex")) == [str(parent)]


def test_a_compressed_file_that_is_cut_short_is_read_as_far_as_it_goes(tmp_path):
    story = Story(tmp_path / "rollout.jsonl", agent="codex")
    story.add(*STORY)
    packed = compress(story.path)
    packed.write_bytes(packed.read_bytes() + zstd.compress(story.render(*STORY).encode())[:-20])
    transcript = open_transcript(str(packed))

    events = new_events(transcript, final=True)

    assert said(events) == ["Tests pass."] and not is_complete(events)
    assert "damaged or cut short" in transcript.problems[0].message


def test_geminis_sandbox_folder(shop, scratch_home):
    header = {"sessionId": "g1", "projectHash": AGENTS["gemini"].project_key(str(shop))}
    write_gemini_lines(scratch_home / ".cache/.gemini/tmp/shop/chats/session-1.jsonl", STORY, header)

    assert found(shop) == [("gemini", "session-1.jsonl")]


def test_a_channels_database_of_opencode_even_when_it_is_new(shop, scratch_home):
    catalogue, path = Catalogue(Scope([str(shop)])), scratch_home / ".local/share/opencode/opencode-beta.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database:
        store_session(database, [], directory=str(shop))

    assert [news.path for news in catalogue.update([str(path)])] == [f"{path}#ses_1"]
    assert found(shop) == [("opencode", "opencode-beta.db#ses_1")]


def test_copilots_follow_its_variable(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "elsewhere"))
    copilot_records.write_cli_events(tmp_path / "elsewhere/session-state/c1/events.jsonl", STORY, str(shop))

    assert found(shop) == [("copilot", "events.jsonl")]


def test_only_this_workspaces_chats_are_watched_and_a_log_replaces_its_document(shop):
    storage = Path(AGENTS["copilot-chat"].places()[0])
    for name, folder in {"ours": shop, "theirs": shop.parent}.items():
        copilot_records.write_chat_log(storage / name / "chatSessions/v1.jsonl", STORY)
        copilot_records.write_chat_document(storage / name / "chatSessions/v1.json", STORY)
        (storage / name / "workspace.json").write_text(json.dumps({"folder": folder.as_uri()}))

    assert found(shop) == [("copilot-chat", "v1.jsonl")]
    watched = [Path(folder) for folder in Scope([str(shop)]).folders()]
    assert [folder for folder in watched if folder.is_relative_to(storage)] == [storage / "ours/chatSessions"]


def test_of_cursors_three_records_the_one_that_shows_most_is_listed(shop, tmp_path):
    projects, database = map(Path, AGENTS["cursor"].places())
    slug = "".join(letter if letter.isalnum() else "-" for letter in str(shop)).strip("-")
    catalogue, listed = Catalogue(scope := Scope([str(shop)], spool=str(tmp_path / "spool"))), set()

    def now_listed():
        for news in catalogue.sweep(scope):
            listed.add(news.path) if isinstance(news, Found) else listed.remove(news)
        return [Path(path).name for path in listed]

    cursor_records.write_transcript(projects / slug / "agent-transcripts/k1/k1.jsonl", STORY)
    assert now_listed() == ["k1.jsonl"]
    write_lines(tmp_path / "spool/cursor-k1.jsonl", cursor_records.payloads(STORY, str(shop)))
    assert now_listed() == ["cursor-k1.jsonl"]
    cursor_records.write_database(database, STORY, str(shop))
    assert now_listed() == ["state.vscdb#k1"]
