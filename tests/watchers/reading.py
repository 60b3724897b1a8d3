"""Reads transcripts for the tests, and picks events out of them."""

import time
from pathlib import Path

from fornax_verifiers.model.events import Command, DelegateSeen, Delegation, FileEdit, Gap, Prose
from fornax_watchers.transcripts import open_transcript

CAPTURED = Path(__file__).parent / "captured"


def new_events(transcript, final=False):
    return [event for batch in transcript.read(final=final) for event in batch.events]


def events_of(path, **options):
    transcript = open_transcript(str(getattr(path, "path", path)), **options)
    return new_events(transcript, final=True)


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def texts(kind, events):
    return [event.text for event in only(kind, events)]


def said(events):
    return texts(Prose, events)


def commands(events):
    """The last account of each command."""
    return list({command.call: command for command in only(Command, events)}.values())


def edits(events):
    return list({(edit.call, edit.path): edit for edit in only(FileEdit, events)}.values())


def outcome(command):
    return command.state.value, command.exit_code, command.output


def is_complete(events):
    seen = {event.key for event in only(DelegateSeen, events)}
    return not only(Gap, events) and all(delegation.key in seen for delegation in only(Delegation, events))


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result
