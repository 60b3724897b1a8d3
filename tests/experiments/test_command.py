"""`fornax experiment`, to the contract."""

import json
import os
from pathlib import Path

import pytest

from fornax_lsp.cli.commands import run_command
from fornax_lsp.store import Store
from tests.experiments.projects import (
    BAD,
    EVERYTHING,
    GOOD,
    SANDBOXED,
    SHOP,
    UNITTEST,
    Agent,
    grant,
    put,
    repository,
    snapshot,
    spec,
)

MUTATION = EVERYTHING[:1]


@pytest.fixture
def fornax(capsys):
    def run(*words):
        try:
            code = run_command(["experiment", *map(str, words)])
        except SystemExit as stop:
            code = stop.code
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def with_spec(fornax, root, tmp_path):
    def run(action, document, *words):
        put(root, SHOP)
        put(tmp_path, {"spec.json": document if isinstance(document, str | bytes) else json.dumps(document)})
        source = ["--source", root] if action == "run" else []
        return fornax(action, "--spec", tmp_path / "spec.json", *source, *words)

    return run


def test_templates_mark_each_kind(fornax):
    code, text = fornax("templates")

    assert code == 0
    assert "revert_file_to_baseline  ELIGIBLE\n" in text
    assert "side effects: ephemeral_worktree_mutation\n  parameters: path, content" in text
    assert "substitute_tool_result  NOT ELIGIBLE\n" in text
    assert "disable_sensor  NOT ELIGIBLE\n" in text


def test_a_preview_shows_each_grant_and_leaves_no_trace(with_spec, scratch_home):
    code, text = with_spec("preview", spec())

    assert code == 0
    for words in ("the edit broke the discount", "the tree as the agent left it", "put it back", UNITTEST, "Risk"):
        assert words in text
    assert "ephemeral_worktree_mutation: granted" in text
    assert "process_spawn: NOT granted" in text
    assert "nothing was staged, run or stored" in text
    assert snapshot(scratch_home) == {}


def test_a_preview_shows_all_of_a_command_and_obeys_none_of_it(with_spec):
    _, text = with_spec("preview", spec("rm -r a #\r\x1b[2Kpytest"))

    assert r"rm -r a #\r\x1b[2Kpytest" in text


@pytest.mark.parametrize("kind", ["substitute_tool_result", "disable_sensor", "something_new"])
def test_a_kind_that_cannot_run_is_never_low_risk(with_spec, kind):
    document = spec(None, intervention={"kind": kind, "description": "x"})

    _, preview = with_spec("preview", document)
    code, text = with_spec("run", document)

    assert "Risk\n  NOT ELIGIBLE" in preview
    assert "low" not in preview.lower()
    assert (code, text.split()[0]) == (1, "UNSUPPORTED")


def test_the_result_object(with_spec, isolation):
    grant(*EVERYTHING)

    code, text = with_spec("run", spec(), "--format", "json")

    result = json.loads(text)
    completed = result["outcome"]["completed"]
    assert (code, result["experiment_id"], result["experiment_version"], result["isolation"]) == (0, "e1", 3, isolation)
    assert result["computed_at"].endswith("Z")
    assert (completed["hypothesis_claim_id"], completed["hypothesis_relation"]) == ("c1", "supports")
    assert completed["baseline_evidence_ids"] == [seen["id"] for seen in result["evidence"]["baseline"]]
    assert len({*completed["baseline_evidence_ids"], *completed["intervention_evidence_ids"]}) == 4


def test_the_text_keeps_the_arms_apart(with_spec):
    grant(*EVERYTHING)

    code, text = with_spec("run", spec())

    head, baseline, intervention, diff = text.split("\n\n")
    assert (code, head.split("\n")[0]) == (0, "1 test fails only with the change")
    assert baseline.startswith("Baseline evidence\n  1 failed, 1 passed")
    assert intervention.startswith("Intervention evidence\n  2 passed")
    assert "+RATE = 0.8" in diff


def test_a_spec_with_no_command_runs_under_the_default_grant_and_is_neutral(with_spec, root, isolation):
    document = spec(None, effects=MUTATION, extension={"a": 1}, unknown_key=1)
    document["stop_conditions"] += [{"observation_count_reached": {"count": 1}}, "safety_policy_violated"]

    code, text = with_spec("run", document, "--format", "json")

    completed = json.loads(text)["outcome"]["completed"]
    assert (code, completed["hypothesis_relation"]) == (0, "neutral")
    assert completed["baseline_evidence_ids"] != completed["intervention_evidence_ids"] != []
    assert (root / "cart.py").read_text() == BAD


@pytest.mark.parametrize(
    ("named", "granted", "said"),
    [
        (SANDBOXED, MUTATION, "Not granted: process_spawn. To grant that, put this in the [experiment] table"),
        (MUTATION, EVERYTHING, "must name process_spawn"),
        (EVERYTHING[:3], SANDBOXED, "Not granted: network_call."),
        (SANDBOXED, ["process_spawn"], "Not granted: ephemeral_worktree_mutation."),
    ],
)
def test_a_side_effect_must_be_both_named_and_granted(with_spec, bubblewrap, named, granted, said):
    grant(*granted)

    code, text = with_spec("run", spec(effects=named))

    assert (code, text.split()[0]) == (1, "BLOCKED")
    assert said in text


def test_without_a_sandbox_every_side_effect_is_needed(with_spec, no_sandbox):
    grant(*SANDBOXED)

    code, text = with_spec("run", spec(effects=SANDBOXED), "--format", "json")

    assert code == 1
    assert "network_call, filesystem_write_outside_worktree" in json.loads(text)["outcome"]["blocked"]["reason"]


def test_a_file_in_the_project_grants_nothing(with_spec, root):
    put(root, dict.fromkeys(("config.toml", ".fornax.toml"), f"[experiment]\nallowed_side_effects = {EVERYTHING}\n"))

    assert with_spec("run", spec())[1].startswith("BLOCKED")


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "the document"),
        ("\n", "it is empty"),
        (spec(seconds=float("nan")), "finite number"),
        (b'{"id": "caf\xe9"}', "not UTF-8"),
        ('{"id": "a", "id": "b"}', "given twice"),
        (spec(schema_version=2), "schema_version"),
        (spec(schema_version=True), "schema_version"),
        (spec(effects=["sudo"]), "allowed_side_effects.0"),
        (spec(stop_conditions=["never"]), "stop_conditions.0"),
        (spec(seconds=-1), "max_seconds"),
        (spec(content=None), "intervention.params.content"),
        (spec(content="\ud800"), "intervention.params.content"),
        (spec(path="a\0b"), "intervention.params.path"),
        (spec(" "), "observe.command"),
        ({key: value for key, value in spec().items() if key != "hypothesis"}, "hypothesis"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_an_invalid_spec_is_refused_with_its_cause(with_spec, document, said):
    code, text = with_spec("run", document)

    assert code == 2
    assert said in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_saved_on_windows_is_read(with_spec, encoding):
    text = json.dumps(spec(None, effects=MUTATION, version=3.0), indent=2).replace("\n", "\r\n")

    assert with_spec("run", text.encode(encoding))[0] == 0


@pytest.mark.parametrize(
    "words",
    ["", "run", "preview", "preview --spec absent", "run --spec a", "run --spec a --source absent", "run --finding f"],
)
def test_wrong_usage_is_exit_2(fornax, words, root, monkeypatch):
    monkeypatch.chdir(root)

    assert fornax(*words.split())[0] == 2


@pytest.fixture
def finding(root, monkeypatch):
    monkeypatch.chdir(root)
    agent = Agent(repository(root, SHOP | {"cart.py": GOOD})).hears().edits("cart.py", GOOD, BAD).runs().says()
    return agent.subject().finding.id


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "1 test fails only with the change"),
        ("--revert cart.py", "1 test fails only with the change"),
        ("--find-cause", "The cause is cart.py:1."),
        ("--rerun", "CONTRADICTED (reproduced)"),
    ],
)
def test_an_experiment_on_a_finding_is_kept_for_the_editor(fornax, finding, words, said):
    grant(*EVERYTHING)

    code, text = fornax("run", "--finding", finding, *words.split())

    assert code == 0
    assert said in text
    assert "completed" in Store().results(finding)[0].outcome["outcome"]


def test_a_finding_in_a_transcript_elsewhere(fornax, finding, tmp_path, monkeypatch):
    grant(*EVERYTHING)
    next(Path(os.environ["CLAUDE_CONFIG_DIR"]).rglob("*.jsonl")).rename(tmp_path / "moved.jsonl")
    monkeypatch.chdir(tmp_path)

    assert fornax("run", "--finding", finding, "--transcript", "moved.jsonl")[0] == 0


def test_the_command_line_never_prompts(fornax, finding):
    code, text = fornax("run", "--finding", finding)

    assert (code, text.split()[0]) == (1, "BLOCKED")
