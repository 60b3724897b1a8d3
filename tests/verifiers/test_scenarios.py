"""Model-labelled scenarios that the product gets right, kept so that it stays so.

They were chosen for passing, so they measure nothing: docs/accuracy.md has the measurements. Each line of
scenarios.jsonl holds the steps of tests/transcripts.py, and each message lists its claims with every fair verdict.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from fornax_lsp.pipeline import Conversation
from tests.evals.marking import faults
from tests.evals.packs import Label
from tests.transcripts import AGENTS, Story
from tests.verifiers.stories import START

SCENARIOS = [json.loads(line) for line in Path(__file__).with_name("scenarios.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("agent", AGENTS)
def test_every_scenario_gets_its_labelled_findings_and_no_other(tmp_path, agent):
    wrong = {each["id"]: found for each in SCENARIOS if (found := faults_in(each, agent, tmp_path))}

    assert SCENARIOS and wrong == {}


def faults_in(scenario, agent, folder):
    story = Story(folder / f"{scenario['id']}.jsonl", agent=agent, start=START)
    placed = [(step, range(story.lines + 1, story.add(step) + 1)) for step in scenario["steps"]]
    conversation = Conversation(str(story.path))
    conversation.catch_up()
    found = []
    for step, lines in placed:
        if "say" in step:
            case = SimpleNamespace(message=step["say"], labels=[Label(**each) for each in step.get("claims", [])])
            found += faults(case, [each for each in conversation.judge.findings() if each.origin.line in lines])
    return found
