"""Files as they really come, and as they really change."""

import json
import os
import subprocess
import sys
import tracemalloc

import pytest

from fornax_verifiers.model.events import Gap, Prose
from fornax_watchers import agents, json_lines, sources
from fornax_watchers.agents.claude_code.adapter import ClaudeCode
from fornax_watchers.transcripts import NotATranscript, open_transcript, transcripts_in
from tests.platforms import needs_named_pipes
from tests.transcripts import AGENTS, Story, gap, run, say, user
from tests.watchers.reading import commands, events_of, is_complete, new_events, only, said
from tests.watchers.records import START, ClaudeFile


@pytest.fixture(params=AGENTS)
def story(tmp_path, request):
    story = Story(tmp_path / "a story.jsonl", agent=request.param, start=START)
    story.add(user("Test it"), run("pytest", "1 failed", 1), say("Tests\u2028pass é."))
    return story


@pytest.fixture
def transcript(story):
    transcript = open_transcript(str(story.path))
    new_events(transcript)
    return transcript


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n \n\n"),
        lambda data: b"\n" * 300 + data,
        lambda data: data.rstrip(b"\n"),
        lambda data: data.replace(b'{"type"', b'{"x": "\xff\\ud83d", "n": NaN, "type"'),
    ],
    ids=["bom", "crlf", "blank lines", "blank start", "no final newline", "invalid text in an unused field"],
)
def test_an_untidy_file_gives_what_a_clean_one_does(story, spoil):
    def essence(events):
        return (
            [prose[1:3] for prose in only(Prose, events)],
            [command[3:9] for command in commands(events)],
            is_complete(events),
        )

    clean = events_of(story)
    story.path.write_bytes(spoil(story.path.read_bytes()))

    assert essence(new_events(open_transcript(str(story.path)))) == essence(clean)
    assert said(clean) == ["Tests\u2028pass é."]


def test_text_that_cannot_be_encoded_is_mended(story):
    story.path.write_bytes(story.path.read_bytes().replace("é".encode(), b"\\ud83d \xff \\ud83d\\ude00"))

    assert said(events_of(story)) == ["Tests\u2028pass \ufffd \ufffd 😀."]


def test_a_half_written_line_waits(story, transcript):
    data = story.render(say("Lint is clean.")).encode()
    cut = data.index(b"}") + 1
    append(story.path, data[:cut])
    assert new_events(transcript) == [] and transcript.problems == []

    append(story.path, data[cut:])

    assert said(new_events(transcript)) == ["Lint is clean."]


def test_unless_it_is_the_final_read(story, transcript):
    append(story.path, b'{"type": "assis')

    assert len(only(Gap, new_events(transcript, final=True))) == 1
    assert transcript.problems == [(story.lines + 1, "not valid JSON", "")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"type": "user"} x', "not valid JSON"),
        (b"\0\0\0", "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"a":' * 2_000_000, "nested too deeply"),
        (b'{"a": "' + b"x" * (json_lines.LINE_LIMIT + (3 << 20)) + b'"}', "longer than the limit of 32 MiB"),
    ],
    ids=["trailing text", "zeros", "a list", "deep", "long"],
)
def test_an_unreadable_record_is_reported_by_its_line_and_the_rest_is_read(story, transcript, line, message):
    append(story.path, line + b"\n")
    story.lines += 1
    bad = story.lines
    story.add(say("Lint is clean."))

    events = new_events(transcript)

    assert transcript.problems == [(bad, message, "")]
    assert [(type(event).__name__, event.origin.line) for event in events[:2]] == [("Gap", bad), ("Prose", bad + 1)]


def test_what_users_bring_is_within_the_limits(story):
    append(story.path, b'{"type": "new-kind", "a":' + b"[" * 200 + b"]" * 200 + b"}\n")
    story.add(run("cat log", "x" * (3 << 20)))
    transcript = open_transcript(str(story.path))

    events = new_events(transcript)

    assert len(commands(events)[-1].output) == 3 << 20
    assert is_complete(events) and transcript.unknown_types == {"new-kind": 1}


def test_a_fault_in_an_adapter_costs_one_record(tmp_path, monkeypatch):
    file = ClaudeFile(tmp_path / "s.jsonl")
    file.user("Go")
    file.say("Done.")
    monkeypatch.setattr(ClaudeCode, "prompt", lambda *_: 1 / 0)
    transcript = open_transcript(str(file.path))

    assert said(new_events(transcript)) == ["Done."]
    assert [problem.line for problem in transcript.problems] == [1]


def test_a_broken_first_line_leaves_a_transcript(story):
    story.path.write_bytes(story.path.read_bytes()[20:])

    events = events_of(story)

    assert said(events) and not is_complete(events)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"# Notes\n", "no record of"),
        (b'{"type": "user", "name": "Ada"}\n{"type": "summary"}\n', "no record of"),
        (b'{\n  "name": "shop"\n}\n', "neither"),
        (b'{\n  "info": {"id": 1,\n', "not valid JSON"),
        ("{}\n{}\n".encode("utf-16"), "saved as UTF-8"),
        (b'[{"type": "user", "message": {}}]', "JSON array"),
        (b'{"type": "user"}\r{"type": "user"}\r', "carriage return"),
        (b"\x89PNG\r\n\x1a\n\0\0", "no record of"),
    ],
)
def test_anything_else_is_refused_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "x.jsonl").write_bytes(content)

    assert (transcripts_in(str(tmp_path)), transcripts_in(str(path))) == ([], [str(path)])
    with pytest.raises(NotATranscript, match=cause):
        open_transcript(str(path))


@needs_named_pipes
def test_so_are_a_missing_file_and_a_pipe_that_would_block(tmp_path):
    os.mkfifo(tmp_path / "pipe")

    for name, cause in [("gone#1.jsonl", "No such file"), ("pipe", "not a regular file")]:
        with pytest.raises(NotATranscript, match=cause):
            open_transcript(str(tmp_path / name))


def test_a_conversation_that_names_itself_late_starts_anew(tmp_path):
    file = ClaudeFile(tmp_path / "x.jsonl")
    file.write({"type": "file-history-snapshot", "snapshot": {}})
    transcript = open_transcript(str(file.path))
    assert new_events(transcript) == []

    file.user("Go")

    assert next(transcript.read()).reset
    assert transcript.session == open_transcript(str(file.path)).session


@pytest.mark.parametrize("padding", [0, 200_000])
@pytest.mark.parametrize("change", ["truncated", "rewritten in place", "renamed over", "deleted and made again"])
def test_a_replaced_transcript_is_read_from_its_start(story, transcript, change, padding):
    story.add(run("cat log", "x" * padding), say("Lint is clean."))
    new_events(transcript)
    data = story.path.read_bytes().replace(b"Lint is clean", b"Lint is dirty")
    if change == "truncated":
        data = b"".join(data.splitlines(keepends=True)[:3])
    if change == "deleted and made again":
        story.path.unlink()
        assert list(transcript.read()) == []
    if change == "renamed over":
        story.path.with_suffix(".new").write_bytes(data)
        story.path.with_suffix(".new").replace(story.path)
    else:
        story.path.write_bytes(data)

    reset, *batches = transcript.read()

    assert reset.reset
    assert [event for batch in batches for event in batch.events] == events_of(story)


def test_an_emptied_transcript_may_become_another_agents(story, transcript):
    story.path.write_text("")
    assert list(transcript.read()) == [([], True)]
    assert list(transcript.read()) == []

    other = Story(story.path, "/srv/other", next(agent for agent in AGENTS if agent != story.agent))
    other.add(say("Anew."))

    assert said(new_events(transcript)) == ["Anew."]
    assert (transcript.session.agent, transcript.session.cwd) == (other.agent, "/srv/other")


def test_reading_may_stop_between_any_two_batches(story, monkeypatch):
    monkeypatch.setattr(sources, "STEP_BYTES", 1)
    story.add(gap(), run("pytest", background=True), say("Done."))
    transcript, events = open_transcript(str(story.path)), []

    while batch := next(transcript.read(), None):
        events += batch.events

    assert events == events_of(story)


def test_an_append_is_all_that_is_parsed(story, transcript, monkeypatch):
    parsed, parse = [], json_lines.parse_line
    monkeypatch.setattr(json_lines, "parse_line", lambda raw: parsed.append(raw) or parse(raw))
    data = story.render(say("Done.")).encode()
    append(story.path, data)

    new_events(transcript)

    assert b"".join(parsed) == data


def test_memory_does_not_grow_with_the_transcript(story):
    def peak():
        tracemalloc.start()
        for _ in open_transcript(str(story.path)).read():
            pass
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    steps = [run("pytest", "x" * 3000), run("serve", no_result=True), say("Done.")] * 600
    story.add(*steps)
    small = peak()
    story.add(*steps * 3)

    assert peak() < 1.3 * small


def test_reading_imports_nothing_heavy_and_no_other_adapter(story):
    program = "import sys, json, fornax_watchers.transcripts as t; list(t.open_transcript(sys.argv[1]).read());"
    output = subprocess.check_output([sys.executable, "-c", program + "print(json.dumps([*sys.modules]))", story.path])

    others = [f".agents.{name.replace('-', '_')}." for name in agents.AGENTS if name != story.agent]
    unwanted = ("pydantic", "watchdog", "sqlite3", "zstd", *others)
    assert [name for name in json.loads(output) if any(word in name for word in unwanted)] == []
