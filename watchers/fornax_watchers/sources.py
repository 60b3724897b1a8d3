"""One file of a conversation, read through its adapter."""

import io
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import reduce
from typing import NamedTuple
from zlib import crc32

from fornax_verifiers.model.events import Event, Gap
from fornax_watchers.adapters.base import LOST_START, Adapter, Unreadable
from fornax_watchers.adapters.fields import Record
from fornax_watchers.folders import stamp
from fornax_watchers.heads import NotATranscript
from fornax_watchers.json_files import is_compressed, load_document, unpacked_lines
from fornax_watchers.json_lines import LineTail, parse_line

STEP_BYTES = 1 << 20
STEP_MESSAGES = 200
_MOST_PROBLEMS = 1000
_LEAD_IN = 256 << 10  # Bytes before a tail, from which the adapter learns the time and the calls that are still open.

Message = tuple[int, Record | str]  # Its line or ordinal, and the record or what is wrong with it.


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


class CompressedSource(Source):
    """Lines that were compressed when their conversation had gone quiet. Nothing is appended to them."""

    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        self.loaded_at: object = None
        self.lines: Iterator[tuple[int, bytes]] = iter(())

    def is_replaced(self) -> bool:
        os.stat(self.adapter.path)
        return bool(self.loaded_at) and stamp(self.adapter.path) != self.loaded_at

    def read(self, until: float, final: bool) -> bool:
        if not self.loaded_at:
            with open(self.adapter.path, "rb") as file:
                self.loaded_at = stamp(self.adapter.path)
                self.lines = enumerate(unpacked_lines(io.BytesIO(file.read())), 1)
        size, awaited = 0, len(self.adapter.delegates)
        for number, raw in self.lines:
            if (record := parse_line(raw)) is not None:
                self.feed(number, record)
            if (size := size + len(raw)) >= STEP_BYTES or self.must_pause(until, awaited):
                return False
        return True


def line_source(adapter: Adapter) -> Source:
    return CompressedSource(adapter) if is_compressed(adapter.path) else LineSource(adapter)


class DocumentSource(Source):
    """A conversation whose earlier parts may change, so that it is loaded whole whenever it does.

    If it has only grown, just the new messages are fed.
    """

    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        self.loaded_at: object = None
        self.unread: list[Message] = []  # The last one first.
        self.fed = 0
        self.checksum = 0  # Of the messages that were fed.

    def version(self) -> object:
        """Changes when the conversation may have."""
        return stamp(self.adapter.path)

    def load(self) -> list[Message]:
        """Raises `NotATranscript` or `OSError`."""
        messages = load_document(self.adapter.path).get("messages")
        numbered = enumerate(messages if isinstance(messages, list) else [], 1)
        return [(number, message if isinstance(message, dict) else "not a JSON object") for number, message in numbered]

    def is_replaced(self) -> bool:
        return bool(self.loaded_at) and not self._load_more()

    def read(self, until: float, final: bool) -> bool:
        if not self.loaded_at:
            self._load_more()
        for _ in range(min(STEP_MESSAGES, len(self.unread))):
            message = self.unread.pop()
            self.fed, self.checksum = self.fed + 1, _checksum(self.checksum, message)
            self.feed(*message)
            if self.adapter.time > until:
                break
        return not self.unread

    def _load_more(self) -> bool:
        """False if what was fed has changed."""
        if (now := self.version()) == self.loaded_at:
            return True
        try:
            messages = self.load()
        except NotATranscript:
            return True  # It is being written, and what it held before still stands.
        if reduce(_checksum, messages[: self.fed], 0) != self.checksum:
            return False
        self.loaded_at, self.unread = now, messages[self.fed :][::-1]
        return True


def _checksum(earlier: int, message: Message) -> int:
    return crc32(repr(message).encode(), earlier)
