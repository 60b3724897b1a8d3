"""What served documents are called. A name ends in words for the tab, and holds a key that any later server knows."""

from __future__ import annotations

import hashlib
import os
import re
from enum import StrEnum
from typing import NamedTuple

from fornax_lsp.server.documents import SCHEME
from fornax_verifiers.text import one_line

LONGEST_TASK = 28
ADDRESS = re.compile(r"\w+://\S*?((?:/[^/\s]+){0,2})/?(?=\s|$)")
DIFF_NAME = re.compile(rf"{SCHEME}:/diffs/([^/]+)/([^/]+)/(baseline|intervention)/(.+)", re.DOTALL)


class Kind(StrEnum):
    """The first word of a key."""

    VIEW = "view"
    FINDING = "finding"
    REVIEW = "review"
    REASON = "reason"


class DiffSide(NamedTuple):
    finding: str
    slot: str
    is_baseline: bool
    path: str


def key_of_view(transcript: str) -> str:
    return f"{Kind.VIEW}-{_digest(transcript)}"


def key_of_review(root: str) -> str:
    return f"{Kind.REVIEW}-{_digest(root)}"


def key_in(name: str) -> str:
    """It is the name's last folder, or else its stem."""
    parts = reversed(re.split(r"[/\\]", name.removesuffix(".md"))[-2:])
    keys = [part for part in parts if re.fullmatch(rf"(?:{'|'.join(Kind)})-\w+", part)]
    return keys[-1] if keys else ""


def view_title(task: str, agent: str) -> str:
    """Of an address, the end says most: an issue's number, say."""
    task = ADDRESS.sub(r"\1", task)
    return f"{one_line(task, LONGEST_TASK).rstrip('.') or 'Conversation'} · {agent}"


def tab_name(title: str) -> str:
    return " ".join(re.sub(r"[/\\#?%$]", " ", title).split()) + ".md"


def file_stem(title: str) -> str:
    """One that needs no quoting in a shell or an editor's command."""
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def diff_name(finding: str, slot: str, path: str) -> str:
    """Of the file as the intervention left it."""
    return f"{SCHEME}:/diffs/{finding}/{slot}/intervention/{path}"


def parse_diff_name(name: str) -> DiffSide | None:
    match = DIFF_NAME.fullmatch(name)
    return match and DiffSide(match[1], match[2], match[3] == "baseline", match[4])


def _digest(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
