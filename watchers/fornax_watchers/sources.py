"""One file of a conversation, read through its adapter."""

import os
from contextlib import closing, suppress
from typing import NamedTuple

from fornax_verifiers.model.events import Event, Gap
from fornax_watchers.adapters.base import LOST_START, Adapter, Unreadable
from fornax_watchers.adapters.fields import Record, string
from fornax_watchers.detect_format import Head, NotATranscript, Shape, load_document
from fornax_watchers.folders import stamp
from fornax_watchers.json_lines import LineTail, parse_line

STEP_BYTES = 1 << 20
STEP_MESSAGES = 200
_MOST_PROBLEMS = 1000
_LEAD_IN = 256 << 10  # Bytes before a tail, from which the adapter learns the time and the calls that are still open.


class Problem(NamedTuple):
    line: int
    message: str
    path: str = ""  # Set if it lies in another file than the transcript itself.


class Source:
    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.problems: list[Problem] = []

    def is_replaced(self) -> bool:
        """Whether what has been told no longer holds. Raises `OSError` if the file cannot be read now."""
        raise NotImplementedError

    def has_more(self, final: bool) -> bool:
        """False if reading would certainly bring nothing."""
        return True

    def read(self, until: float, final: bool) -> bool:
        """Feed the adapter a bounded number of records, the last being the first after `until`. True at the end."""
        raise NotImplementedError

    def skip_to_last(self, size: int) -> bool:
        """Leave out all but about that many bytes, with a gap in their place. False if nothing was left out."""
        return False

    def delegates(self) -> list[str]:
        """The addresses of the sub-agents' transcripts."""
        return self.adapter.delegate_files()

    def must_pause(self, until: float, awaited: int) -> bool:
        """Another file lags behind, or there is a new sub-agent whose file is to be opened first."""
        return self.adapter.time > until or len(self.adapter.delegates) > awaited

    def take(self) -> list[Event]:
        events, self.adapter.events = self.adapter.events, []
        return events

    def feed(self, line: int, record: Record | str) -> None:
        """Give the adapter a record, or report what is wrong with it."""
        adapter = self.adapter
        adapter.line, adapter.part = line, 0
        if isinstance(record, dict):
            try:
                return adapter.feed(record)
            except Unreadable as error:
                record = str(error)
            except Exception as error:  # A fault in an adapter costs one record and no more.
                record = f"this record could not be understood ({type(error).__name__})"
        self.report(line, record)

    def report(self, line: int, fault: str) -> None:
        self.adapter.events.append(Gap(self.adapter.here(), f"line {line} is unreadable"))
        if len(self.problems) <= _MOST_PROBLEMS:
            more = "; later problems in this file are not listed" * (len(self.problems) == _MOST_PROBLEMS)
            self.problems.append(Problem(line, fault + more, self.adapter.source))


class LineSource(Source):
    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        self.tail = LineTail(adapter.path)
        self.read_at: object = None  # The file's stamp when all of it had been read.
        self.checked_at: object = None

    def is_replaced(self) -> bool:
        self.checked_at = stamp(self.adapter.path)
        # A rewrite within one tick of the clock keeps the stamp, but sub-agents are too many to open each time.
        if self.adapter.source and self.checked_at and self.checked_at == self.read_at:
            return False
        return self.tail.is_replaced()

    def has_more(self, final: bool) -> bool:
        return final or not self.adapter.source or not self.checked_at or self.checked_at != self.read_at

    def read(self, until: float, final: bool) -> bool:
        tail, adapter = self.tail, self.adapter
        stop, awaited = tail.offset + STEP_BYTES, len(adapter.delegates)
        with closing(tail.records(final)) as records:
            for record in records:
                self.feed(tail.line, record)
                # The last two are `must_pause`, spelled out since this runs for every line.
                if tail.offset >= stop or adapter.time > until or len(adapter.delegates) > awaited:
                    return False
        self.read_at = self.checked_at
        return True

    def skip_to_last(self, size: int) -> bool:
        tail, adapter = self.tail, self.adapter
        with suppress(OSError):
            cut = os.path.getsize(adapter.path) - size
            for raw in tail.lines_before(cut):
                needed = tail.line <= 2 or tail.offset > cut - _LEAD_IN or adapter.counts_on(raw)
                if needed and (record := parse_line(raw)) is not None:
                    self.feed(tail.line, record)
                    adapter.events.clear()
        if tail.line:
            adapter.line = tail.line
            adapter.events.append(Gap(adapter.here(), LOST_START))
        return bool(tail.line)


class DocumentSource(Source):
    """One JSON document, which is rewritten whole and so is read again whole."""

    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        self.loaded_at: object = None
        self.unread: list[object] = []  # The last message first.

    def is_replaced(self) -> bool:
        if not self.loaded_at or stamp(self.adapter.path) == self.loaded_at:
            return False
        try:
            load_document(self.adapter.path)
        except NotATranscript:
            return False  # It is being written, and what it held before still stands.
        return True

    def read(self, until: float, final: bool) -> bool:
        if not self.loaded_at:
            now = stamp(self.adapter.path)
            try:
                messages = load_document(self.adapter.path).get("messages")
            except NotATranscript:
                return True
            self.loaded_at, self.unread = now, messages[::-1] if isinstance(messages, list) else []
        for _ in range(min(STEP_MESSAGES, len(self.unread))):
            message = self.unread.pop()
            self.feed(self.adapter.line + 1, message if isinstance(message, dict) else "not a JSON object")
            if self.adapter.time > until:
                break
        return not self.unread


def open_source(path: str, head: Head, *, delegated: bool = False) -> Source:
    """Only the adapter that is needed is imported, as each costs start-up time."""
    session = head.session
    given = (path, session.id, session.cwd, string(path) if delegated else "")
    adapter: Adapter
    if head.shape is Shape.PAYLOADS:
        from fornax_watchers.adapters.hook_payloads import HookPayloads

        adapter = HookPayloads(*given)
    elif session.agent == "claude-code":
        from fornax_watchers.adapters.claude_code import ClaudeCode

        adapter = ClaudeCode(*given)
    elif session.agent == "codex":
        from fornax_watchers.adapters.codex import Codex

        adapter = Codex(*given)
    elif session.agent == "gemini":
        from fornax_watchers.adapters.gemini import Gemini

        adapter = Gemini(*given)
    else:
        from fornax_watchers.adapters.opencode import Opencode

        adapter = Opencode(*given)
    if head.shape is Shape.DATABASE:
        from fornax_watchers.adapters.opencode_database import DatabaseSource

        return DatabaseSource(adapter)
    return DocumentSource(adapter) if head.shape is Shape.DOCUMENT else LineSource(adapter)
