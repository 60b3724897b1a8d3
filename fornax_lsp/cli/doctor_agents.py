"""The doctor's examination of one agent: its transcripts, what they can show, and its hooks."""

from __future__ import annotations

import os
import shlex
import shutil
from collections import Counter
from collections.abc import Iterator

from fornax_lsp.board.receipt import listed
from fornax_lsp.cli.agent_hooks import read_settings
from fornax_lsp.cli.doctor_notes import Note, absent, fine, gap
from fornax_lsp.cli.finding_text import local_time
from fornax_lsp.cli.terminal import Refusal, counted, shown_path
from fornax_verifiers.model.events import ALL_CAPABILITIES, Capability
from fornax_verifiers.text import one_line
from fornax_watchers.agents import AGENTS
from fornax_watchers.discovery import Found
from fornax_watchers.hook_setup import HOOKED_AGENTS, install_note, installed_commands
from fornax_watchers.transcripts import NotATranscript, open_transcript

_EXAMINED = 5  # The newest transcripts show what the agent writes today.


def examine_agent(name: str, transcripts: list[Found]) -> Iterator[Note]:
    agent = AGENTS[name]
    root = next(filter(os.path.exists, agent.places()), agent.places()[0])
    if transcripts:
        latest = local_time(transcripts[0].modified)
        yield fine(f"{counted(len(transcripts), 'transcript')} for this project, the latest from {latest}.")
        yield fine(f"They show {agent.shows}.")
        yield absent(
            f"They cannot show {'; '.join(agent.cannot_show)}.",
            "Where a claim needs one of these, re-run its check from the editor to settle it.",
        )
        yield from _contents(transcripts[:_EXAMINED])
    elif not os.path.exists(root):
        yield absent(f"Not found: there is no {shown_path(root)}.")
    elif not os.access(root, os.R_OK):
        yield gap(f"{shown_path(root)} cannot be read.", "Run Fornax as the user who runs the agent.")
    else:
        yield absent(f"No transcript in {shown_path(root)} belongs to this project.")
    if name in HOOKED_AGENTS:
        yield from _hooks(name, is_used=os.path.exists(root))
    elif transcripts and agent.hooks_note:
        yield absent(agent.hooks_note)


def _contents(transcripts: list[Found]) -> Iterator[Note]:
    unknown: Counter[str] = Counter()
    for found in transcripts:
        try:
            transcript = open_transcript(found.path)
            for _ in transcript.read():
                pass
        except (NotATranscript, OSError) as error:
            yield gap(f"{shown_path(found.path)} cannot be read: {error}.")
            continue
        unknown.update(transcript.unknown_types)
        if problems := transcript.problems:
            yield gap(
                f"{shown_path(found.path)} has {counted(len(problems), 'unreadable record')}, "
                f"the first at line {problems[0].line}: {one_line(problems[0].message)}.",
                "The rest is read, but an act that is missing from it is unverified rather than contradicted.",
            )
        said = set() if AGENTS[found.agent].records_every_act else {Capability.COMPLETENESS}
        if lacking := ALL_CAPABILITIES - transcript.session.capabilities - said:
            yield absent(f"{shown_path(found.path)} cannot show {', '.join(sorted(lacking))}.")
    if unknown:
        kinds = [f"{one_line(kind, 60)} ({count:,})" for kind, count in unknown.most_common()]
        yield gap(
            f"Record types that are not understood, and passed over: {listed(kinds, str, 12)}.",
            "The agent may be newer than this Fornax. If verdicts look wrong, upgrade Fornax or report these names.",
        )


def _hooks(name: str, *, is_used: bool) -> Iterator[Note]:
    try:
        file = read_settings(name)
    except Refusal as refusal:
        yield gap(f"Its hooks are unknown. {refusal}")
        return
    commands = installed_commands(file.settings)
    gate = any("--gate" in command for command in commands)
    if not commands:
        if is_used:
            yield absent("No hooks.", f"`fornax install {name}` adds {AGENTS[name].hooks_add}.")
    elif missing := next((command for command in commands if not _can_start(command)), ""):
        again = f"Run `fornax install {name}{' --gate' * gate}` again."
        yield gap(f"Its hooks run `{missing}`, which cannot be started.", again)
    else:
        yield fine(f"Hooks are installed in {shown_path(file.path)}, with the gate {'on' if gate else 'off'}.")
        if note := install_note(name):
            yield absent(note)


def _can_start(command: str) -> bool:
    if os.name == "nt" and command.startswith("'"):
        return False  # Only Git Bash reads such quotes.
    try:
        return bool(shutil.which(os.path.expandvars(os.path.expanduser(shlex.split(command)[0]))))
    except ValueError:
        return False
