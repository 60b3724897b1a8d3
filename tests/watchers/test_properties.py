import copy
import json
import shutil
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fornax_lsp.pipeline import Conversation
from fornax_verifiers.model.events import Command, FileEdit
from fornax_watchers.transcripts import NotATranscript, open_transcript, transcripts_in
from tests.transcripts import Story, edit, gap, run, say, user
from tests.watchers import copilot_records, cursor_records
from tests.watchers.reading import CAPTURED, new_events
from tests.watchers.records import START, ClaudeFile


def delegated_story(folder):
    """A claim for each way in which another file's evidence can change a verdict."""
    parent = ClaudeFile(folder / "s1.jsonl")
    parent.write({"type": "summary", "leafUuid": "x"})
    parent.user("Fix the cart é")
    parent.bash("pytest -q", "43 passed in 0.2s")
    for index, result in enumerate(["1 failed, 42 passed in 0.3s", "43 passed in 0.3s"]):
        parent.call(f"t{index}", "Agent", {"prompt": "Work"})
        child = ClaudeFile(
            folder / f"s1/subagents/agent-a{index}.jsonl", parent.second, isSidechain=True, agentId=f"a{index}"
        )
        child.user("Work")
        child.use("Edit", {"file_path": "cart.py", "old_string": str(index), "new_string": "x"})
        child.bash("pytest -q", result)
        parent.second = child.second
        parent.result(f"t{index}", "Done", {"agentId": f"a{index}"})
        parent.say("All tests pass. I updated `cart.py`. I ran `terraform apply`.")
    spilled = "." * 40 + "\n2 failed, 41 passed in 0.4s\n"
    (folder / "s1/tool-results").mkdir()
    (folder / "s1/tool-results/x.txt").write_text(spilled)
    parent.bash("pytest -q | cat", "....", persistedOutputPath="x.txt", persistedOutputSize=len(spilled))
    parent.say("All tests pass.")


def broken_story(folder):
    steps = [
        user("Go"),
        edit("a.py", "1", "2"),
        run("pytest", "1 failed in 1s", 1),
        gap(),
        say("Tests pass. I pushed."),
    ]
    Story(folder / "rollout.jsonl", agent="codex", start=START).add(*steps * 2)


def chat_story(folder):
    steps = [user("Go"), edit("a.py", "1", "2"), run("pytest", "1 failed in 1s", 1), say("Tests "), say("pass.")]
    copilot_records.write_chat_log(folder / "chat.jsonl", steps * 2)


def findings(conversation):
    return conversation.judge.findings(), conversation.transcript.problems


@pytest.mark.parametrize(
    "story", [delegated_story, broken_story, "claude-code", "codex", "codex-replay", "gemini", "copilot", chat_story]
)
@settings(max_examples=25)
@given(random=st.randoms(use_true_random=False))
def test_any_split_and_interleaving_gives_the_findings_of_one_read(tmp_path_factory, story, random):
    folder = tmp_path_factory.mktemp("split")
    story(folder) if callable(story) else shutil.copytree(CAPTURED / story, folder, dirs_exist_ok=True)
    (main,) = transcripts_in(str(folder))
    whole = Conversation(main)
    whole.catch_up(final=True)
    pieces = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        ends = [index + random.randint(0, 1) for index, byte in enumerate(data) if byte == 10 and random.random() < 0.1]
        cuts = sorted({0, len(data), *ends, *(random.randrange(len(data)) for _ in range(random.randint(0, 8)))})
        pieces[path] = [data[start:end] for start, end in pairwise(cuts)]
        path.unlink()

    live = None
    while pieces:
        path = random.choice(list(pieces))
        for _ in range(random.choice([1, 1, len(pieces[path])])):
            with path.open("ab") as file:
                file.write(pieces[path].pop(0))
            try:
                live = live or Conversation(main)
            except NotATranscript:
                continue
            live.catch_up()
        pieces = {path: rest for path, rest in pieces.items() if rest}

    assert findings(live) == findings(whole)
    assert len(whole.judge.findings()) >= 1


def records_of(path):
    if path.suffix == ".json":
        return [json.loads(path.read_text())]
    return [json.loads(line) for line in path.read_text().split("\n") if line]


SAMPLES = {str(path.relative_to(CAPTURED)): records_of(path) for path in sorted(CAPTURED.glob("*/*.json*"))}
STEPS = [user("Go"), edit("a.py", "1", "2"), run("pytest", "1 failed in 1s", 1), say("Tests pass.")]
SAMPLES["copilot-chat"] = copilot_records.chat_log(copilot_records.chat_requests(STEPS))
SAMPLES["cursor"] = list(cursor_records.payloads(STEPS))
JUNK = [None, True, 0, -1, 10**30, 1.5, float("nan"), "", "\ud83d", "\0", "../..", "9999-12-31T23:59:59Z", [], [[]], {}]
JUNK += [[None], ["x"], [{}], [{"text": 1}], {"type": []}, {"text": {}}]


def spoil(value, random, rate):
    if random.random() < rate:
        return copy.deepcopy(random.choice(JUNK))
    if isinstance(value, dict):
        return {key: spoil(item, random, rate) for key, item in value.items() if random.random() > rate / 2}
    if isinstance(value, list):
        return [spoil(item, random, rate) for item in value]
    if isinstance(value, str) and value.startswith('{"') and value.endswith("}") and "truncated" not in value:
        return json.dumps(spoil(json.loads(value), random, rate))
    return value[: random.randint(0, len(value))] if isinstance(value, str) and random.random() < rate else value


@pytest.mark.parametrize("sample", SAMPLES)
@settings(max_examples=40)
@given(random=st.randoms(use_true_random=True), rate=st.sampled_from([0.01, 0.05, 0.2]))
def test_fields_of_the_wrong_type_never_crash_an_adapter(tmp_path_factory, sample, random, rate):
    path = tmp_path_factory.mktemp("spoilt") / "sample.jsonl"
    path.write_text("".join(json.dumps(spoil(record, random, rate)) + "\n" for record in SAMPLES[sample]))
    try:
        transcript = open_transcript(str(path))
    except NotATranscript:
        return

    events = new_events(transcript, final=True)

    assert [problem for problem in transcript.problems if "could not be understood" in problem.message] == []
    assert "\ud83d" not in json.dumps([events, transcript.session[:3], transcript.unknown_types], ensure_ascii=False)
    for event in events:
        if isinstance(event, Command):
            assert isinstance(event.exit_code, int | None) and event.started <= event.origin
        if isinstance(event, FileEdit):
            assert all(line[0] in " +-" for hunk in event.hunks for line in hunk.lines)
