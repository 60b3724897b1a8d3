"""Compares names without ever taking one for its near twin."""

from __future__ import annotations

import re
from functools import lru_cache

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z0-9]*")
SYSTEMS = {
    **dict.fromkeys(("windows", "win32", "win64", "msvc"), "windows"),
    **dict.fromkeys(("mac", "macos", "osx", "darwin"), "mac"),
    **dict.fromkeys(("linux", "ubuntu"), "linux"),
}


@lru_cache(maxsize=1024)
def words_of(text: str) -> frozenset[str]:
    """The words in a name, a path or a command, without plural endings."""
    return frozenset(word.lower().removesuffix("s") for word in WORD.findall(text))


def mentions(text: str, name: str) -> bool:
    """Whether the name stands whole in the text: `test_user` is not in `test_users`, nor `web` in `web-ui`."""
    name = name.rstrip("/")
    at = text.find(name) if name else -1
    while at >= 0:
        around = text[max(at - 1, 0) : at] + text[at + len(name) : at + len(name) + 1]
        if not any(letter.isalnum() or letter in "_-" for letter in around):
            return True
        at = text.find(name, at + len(name))
    return False


def systems_in(text: str) -> set[str]:
    """The operating systems that a text names."""
    return {SYSTEMS[word] for word in WORD.findall(text.lower()) if word in SYSTEMS}
