"""Keeps hook payloads, redacted, in one private file a conversation.

This runs after every tool call of an agent, so it imports little and never raises.
"""

from __future__ import annotations

import json
import os
import stat
import sys
import time

from fornax_verifiers.redaction import MASK, redact
from fornax_watchers.agents import AGENTS, sender_of
from fornax_watchers.decoding import decode_text
from fornax_watchers.hook_fields import SPOOL_VERSION, STOP_EVENTS, conversation_of, event_of, spool_name, text_in

KEEP_SECONDS = 7 * 86400
KEEP_BYTES = 256 << 20
STRING_LIMIT = 4 << 20
_DEPTH_LIMIT = 40
# These join a payload to its transcript.
_NAMES = ("session_id", "sessionId", "conversation_id", "agent_id", "parent_agent_id", "tool_use_id", "hook_event_name")


class HookCall:
    """What the hook needs to know of the payload that it was given."""

    def __init__(self, payload: dict[str, object]) -> None:
        sender = sender_of(payload)
        self.agent = sender.name
        self.session_id = conversation_of(payload)
        self.transcript_path = text_in(payload, "transcript_path") if sender.transcript_is_ready_at_stop else ""
        self.is_stop = event_of(payload) in STOP_EVENTS and not text_in(payload, "agent_id")
        # The agent is answering a stop hook already, or the user has stopped it. Neither is the time for feedback.
        self.loop_active = (
            payload.get("stop_hook_active") is True
            or bool(payload.get("loop_count"))
            or payload.get("status") in ("aborted", "error")
        )
        self.spool_file = ""  # Stays empty if the payload could not be stored.


def append_payload(folder: str, raw: bytes) -> HookCall | None:
    """None if `raw` is no payload."""
    try:
        payload = json.loads(decode_text(raw))
    except (ValueError, RecursionError):
        return None
    if not isinstance(payload, dict) or not event_of(payload):
        return None
    call = HookCall(payload)
    if call.is_stop and (message := AGENTS[call.agent].last_message(payload)):
        payload["last_assistant_message"] = message
    record = {redact(key): value if key in _NAMES else _redacted(value, key, 0) for key, value in payload.items()}
    record["fornax"] = {"version": SPOOL_VERSION, "received": time.time_ns() / 1e6}
    path = os.path.join(folder, spool_name(call.agent, call.session_id or "unnamed"))
    try:
        _make_private(folder)
        if call.is_stop or not os.path.exists(path):
            _prune(folder)
        _append(path, json.dumps(record, separators=(",", ":")).encode() + b"\n")
    except (OSError, ValueError, RecursionError):
        return call
    call.spool_file = path
    return call


def _redacted(value: object, key: str, depth: int) -> object:
    if depth > _DEPTH_LIMIT:
        return MASK
    if isinstance(value, dict):
        # In {"name": "API_KEY", "value": ...}, one field names the other.
        label = text_in(value, "name") or text_in(value, "key")
        return {
            redact(name): _redacted(item, label if name == "value" else name, depth + 1) for name, item in value.items()
        }
    if isinstance(value, list):
        if value and all(isinstance(item, str) and "\n" not in item for item in value):
            # These may be the lines of a diff, over which a private key is spread.
            return str(_redacted("\n".join(value), key, depth)).split("\n")
        return [_redacted(item, key, depth + 1) for item in value]
    if not isinstance(value, str):
        return value
    if len(value) > STRING_LIMIT:
        head, tail = value[: STRING_LIMIT // 8], value[-STRING_LIMIT // 8 :]
        value = "\n".join([head.rpartition("\n")[0], MASK, tail.partition("\n")[2]])
    # Only its key may show that a value is a secret, as in {"password": "swordfish"}.
    return MASK if value and _names_a_secret(key[-40:], value) else redact(value)


def _names_a_secret(key: str, value: str) -> bool:
    """Some keys do whatever their value, and others only if it is opaque."""
    return any(redact(f'{key}="{sample}"') == f'{key}="{MASK}"' for sample in ("swordfish", value[:200]))


def _make_private(folder: str) -> None:
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) not in ("", folder):
            _make_private(parent)
        os.makedirs(folder, mode=0o700, exist_ok=True)


def _append(path: str, line: bytes) -> None:
    """One write to a file opened for appending, which the system keeps whole among those of concurrent hooks."""
    flags = os.O_RDWR | os.O_APPEND | os.O_CREAT
    for name in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"):
        flags |= getattr(os, name, 0)
    descriptor = os.open(path, flags, 0o600)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(f"{path} is not a regular file")
        _take_turn(descriptor)
        if status.st_size:
            # A hook that was killed, or met a full disk, has left half a line, which must not spoil this one.
            os.lseek(descriptor, -1, os.SEEK_END)
            line = line if os.read(descriptor, 1) == b"\n" else b"\n" + line
        os.write(descriptor, line)
    finally:
        os.close(descriptor)


def _take_turn(descriptor: int) -> None:
    """Windows appends by seeking and then writing, so hooks take turns there. The lock goes when the file is closed."""
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, 1 << 40, os.SEEK_SET)  # Beyond all text, since nobody can read what is locked.
        for _ in range(1000):
            try:
                return msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            except OSError:
                time.sleep(0.002)


def _prune(folder: str) -> None:
    """Remove the files of old conversations, and more of them, oldest first, while the spool is too large."""
    files = []
    for name in os.listdir(folder):
        try:
            status = os.lstat(path := os.path.join(folder, name))
        except OSError:
            continue
        if name.endswith(".jsonl"):
            files.append((status.st_mtime, status.st_size, path))
    total = 0
    for modified, size, path in sorted(files, reverse=True):
        total += size
        if total > KEEP_BYTES or modified < time.time() - KEEP_SECONDS:
            try:
                os.unlink(path)
            except OSError:
                continue  # Another hook was quicker.
