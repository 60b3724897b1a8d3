"""Spares the stop hook from reading a long transcript again: it reads only what is new.

A checkpoint is a pickled `Conversation`, which holds recorded output as it was, secrets included. Redacting it would
change verdicts, so it is encrypted instead, under a key made from the transcript's opening bytes, which hold random
ids. It tells nothing to anyone who cannot read the transcript, and nothing at all once the transcript is gone. The
key also covers our own code and the project's settings, so a checkpoint that no longer fits simply fails to open.
Any checkpoint may be deleted at any time.
"""

from __future__ import annotations

import hashlib
import hmac
import os
import pickle
import struct
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import fornax_lsp
import fornax_verifiers
import fornax_watchers
from fornax_lsp.cli.state_files import file_name, prune, replace_file
from fornax_lsp.pipeline import Conversation
from fornax_lsp.project_settings import load_project
from fornax_lsp.state_paths import state_folder, state_path

_FOLDER = "checkpoints"
_FORMAT = b"fornax checkpoint 1\n"
_HEADER = struct.Struct(f"{len(_FORMAT)}s16s32s")  # The format, a nonce, and the tag of the rest.
_OPENING = 64 * 1024  # A shorter transcript gets no checkpoint, and needs none.
_KEPT_FOR = 7 * 24 * 3600


def read_conversation(path: str, seconds: float) -> Conversation | None:
    """The conversation up to now, or None if time ran out, in which case the next call goes on from there."""
    deadline = time.monotonic() + seconds
    conversation = Conversation(path)
    key = _key(path, conversation)
    conversation = (key and _load(path, key)) or conversation
    news = late = False
    for step in conversation.advance():
        news = news or step.reset or bool(step.events)
        if late := time.monotonic() > deadline:
            break
    if key and (news or late):
        with suppress(OSError):
            _save(path, key, conversation)
    if late:
        return None
    # The last line may be half written, so what is made of it is not kept.
    conversation.catch_up(final=True)
    return conversation


def _key(path: str, conversation: Conversation) -> bytes | None:
    try:
        with open(path, "rb") as file:
            opening = file.read(_OPENING)
    except OSError:
        return None  # A session in a database is no file of its own.
    if len(opening) < _OPENING:
        return None
    settings = load_project(conversation.transcript.session.cwd)
    return hashlib.sha256(opening + repr((path, settings, _code_version())).encode()).digest()


@cache
def _code_version() -> list[tuple[int, int]]:
    """Changes with every upgrade or edit of our code, which a version number would not."""
    folders = [Path(package.__path__[0]) for package in (fornax_lsp, fornax_verifiers, fornax_watchers)]
    stats = [source.stat() for folder in folders for source in sorted(folder.rglob("*.py"))]
    return [(stat.st_size, stat.st_mtime_ns) for stat in stats]


def _save(path: str, key: bytes, conversation: Conversation) -> None:
    nonce = os.urandom(16)
    sealed = _crypt(key, nonce, pickle.dumps(conversation, pickle.HIGHEST_PROTOCOL))
    folder = state_folder(_FOLDER)
    replace_file(Path(folder, file_name(path)), _HEADER.pack(_FORMAT, nonce, _tag(key, nonce, sealed)) + sealed)
    prune(folder, _KEPT_FOR)


def _load(path: str, key: bytes) -> Conversation | None:
    try:
        stored = Path(state_path(_FOLDER, file_name(path))).read_bytes()
        written_as, nonce, tag = _HEADER.unpack_from(stored)
    except (OSError, struct.error):
        return None
    sealed = stored[_HEADER.size :]
    # Unpickling runs code, so only what we sealed ourselves gets that far.
    if written_as != _FORMAT or not hmac.compare_digest(tag, _tag(key, nonce, sealed)):
        return None
    conversation: Conversation = pickle.loads(_crypt(key, nonce, sealed))
    return conversation


def _crypt(key: bytes, nonce: bytes, data: bytes) -> bytes:
    """Encrypts or decrypts, with SHAKE-256 as the key stream: the standard library has no cipher."""
    stream = hashlib.shake_256(b"stream" + key + nonce).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


def _tag(key: bytes, nonce: bytes, sealed: bytes) -> bytes:
    return hmac.digest(key, nonce + sealed, "sha256")
