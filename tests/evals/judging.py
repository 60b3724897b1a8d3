"""Runs the product on cases: steps to a native transcript, the transcript to events, the events to findings."""

import os
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from fornax_verifiers.judge import Judge
from fornax_verifiers.model.events import ALL_CAPABILITIES, Capability, Prose
from fornax_watchers.transcripts import open_transcript
from tests.transcripts import Story

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
HOMES = ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "FORNAX_HOME")


class Layer(NamedTuple):
    about: str
    capabilities: frozenset[Capability]
    prose_only: bool = False


LAYERS = {
    # With completeness, taking the evidence away would itself prove that nothing had happened.
    "A": Layer("claim only", ALL_CAPABILITIES - {Capability.COMPLETENESS}, prose_only=True),
    "B": Layer("commands and exit status", frozenset({Capability.COMMANDS})),
    "C": Layer("plus output, edits and git", frozenset({Capability.COMMANDS, Capability.OUTPUT, Capability.EDITS})),
    "D": Layer("plus completeness and freshness", ALL_CAPABILITIES),
    "blind": Layer("no capability", frozenset()),
}
FULL = "D"


def judge_twice(packs):
    """Two runs of `judge_packs`. Each has its own process and hash seed, so no cache or set order can hide a change."""
    runs = []
    for seed in ("1", "2"):
        with TemporaryDirectory() as scratch:
            variables = dict.fromkeys(HOMES, scratch) | {"PYTHONHASHSEED": seed}
            with patch.dict(os.environ, variables), ProcessPoolExecutor(1, get_context("spawn")) as pool:
                runs.append(pool.submit(judge_packs, packs, Path(scratch)).result())
    return runs


def judge_packs(packs, folder):
    """The findings by pack, case and layer."""
    return {
        pack.name: {
            case.id: judge_case(case, folder / pack.name / f"{number}.jsonl") for number, case in enumerate(pack.cases)
        }
        for pack in packs
    }


def judge_case(case, path):
    Story(path, start=START).add(*case.steps)
    transcript = open_transcript(str(path))
    events = [event for batch in transcript.read(final=True) for event in batch.events]
    findings = {}
    for name, layer in LAYERS.items():
        judge = Judge(transcript.session._replace(capabilities=layer.capabilities))
        judge.feed([event for event in events if isinstance(event, Prose) or not layer.prose_only])
        findings[name] = judge.findings()
    return findings
