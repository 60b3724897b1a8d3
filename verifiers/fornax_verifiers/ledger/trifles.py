"""Edits that cannot alter what the code does."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import filterfalse, starmap, zip_longest
from operator import eq

from fornax_verifiers.ledger.facts import Trifle

MANIFESTS = ("Cargo.toml", "pyproject.toml", "package.json", "manifest.json")
VERSION = r"""\s*"?version"?\s*[:=]\s*\\?"[\w.+\\-]*",?\s*"""
BUMP = re.compile(rf"s([/|])\^?{VERSION}\$?\1{VERSION}\1")
SLASHED = frozenset("js jsx ts tsx mjs cjs go rs java kt cs swift c h cc cpp hpp php scala".split())
HASHED = frozenset("py rb sh ex exs toml yml yaml".split())
# Comments that tools obey. Rust runs the code in its doc comments, and Go compares an example's output with one.
DIRECTIVE = re.compile(r"^(?://[/!]|//go:|// ?\+build|// (?:Unordered o|O)utput|#!)|@|pragma|coding[:=]|```|>>>")


def trifle_of(path: str, removed: list[str], added: list[str]) -> Trifle | None:
    """`removed` and `added` may share lines, as an edit tool's old and new strings do."""
    if len(removed) + len(added) > 400 or not (removed or added):
        return None
    if path.endswith(MANIFESTS):
        old, new = (_without(lines, re.compile(VERSION).fullmatch) for lines in (removed, added))
        return Trifle.OWN_VERSION if old == new and len(removed) == len(added) == len(new) + 1 else None
    suffix = path.rpartition(".")[2]
    mark = "//" if suffix in SLASHED else "#" if suffix in HASHED else ""

    def is_a_comment(line: str) -> bool:
        return not line.strip() or (line.lstrip().startswith(mark) and not DIRECTIVE.search(line.lstrip()))

    code = zip_longest(filterfalse(is_a_comment, removed), filterfalse(is_a_comment, added))
    return Trifle.COMMENTS if mark and all(starmap(eq, code)) else None


def trifle_of_a_script(path: str, source: str) -> Trifle | None:
    is_a_bump = path.endswith(MANIFESTS) and source.startswith("sed") and source.count("version") == 2
    return Trifle.OWN_VERSION if is_a_bump and BUMP.search(source) else None


def _without(lines: list[str], is_idle: Callable[[str], object]) -> list[str]:
    return [line for line in lines if not is_idle(line)]
