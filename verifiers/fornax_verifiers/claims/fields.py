"""What a match captured and flagged, to the fields of a `Claim`. `patterns/README.md` lists the names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from fornax_verifiers.claims.lexicon import NUMBER_WORDS, PURPOSES, Lexeme
from fornax_verifiers.claims.matcher.steps import Mark
from fornax_verifiers.claims.text.code_spans import check_in, command_purpose
from fornax_verifiers.model.claim import Act, Claim, Extent, Figure, Kind, Measure, Reading, Subject
from fornax_verifiers.model.report import Purpose

RESULT = "result"  # Tests, another check or a command, as the subject says.
ACTS = {f"@{act.name.lower()}": act for act in Act}
READINGS = {f"@{reading.name.lower()}": reading for reading in Reading}
GIVEN_PURPOSES = {f"@{name.lower()}": purpose for name, purpose in PURPOSES.items()}
MEASURES = {measure.value: measure for measure in Measure}
COUNTS = frozenset({*MEASURES, "count"})
BESIDE_THE_SUBJECT = frozenset({"object", "branch", "number", "source", "content", "item", "skip", "limit", "[", "]"})
KINDS = {kind.value: kind for kind in Kind}
NAMES = frozenset({"CODE", "PATH", "TEST_NAME"})
REMOTES = ("origin/", "upstream/", "remote/", "github/")
DIGITS = re.compile(r"\d[\d,]*")
PULL_NUMBER = re.compile(r"(?:#|/pull/|/issues/)(\d+)")

Tokens = tuple[Lexeme, ...]
Flags = tuple[str, ...]


class Captured(dict[str, Tokens]):
    """The tokens under each name."""

    def __missing__(self, name: str) -> Tokens:
        return ()

    def texts(self, name: str, features: Iterable[str] = ("ANY",)) -> tuple[str, ...]:
        tokens = self.get(name)
        return tuple([token.text for token in tokens if not token.features.isdisjoint(features)]) if tokens else ()


class Said:
    """The marks of a match, sorted by what they tell."""

    __slots__ = ("about", "counts", "flags", "others", "quoted")

    def __init__(self, marks: Sequence[Mark], tokens: Tokens, written: Callable[[int, int], str]) -> None:
        """`written` gives the text from one token up to another."""
        self.flags: Flags = ()
        self.counts: list[tuple[str, Tokens]] = []
        self.about, self.others = Captured(), Captured()  # What bears on the subject, and the rest.
        self.quoted = ""
        for mark in marks:
            if (name := mark.name)[0] == "@":
                self.flags += (name,)
            elif name in COUNTS:
                self.counts.append((name, tokens[mark.start : mark.end]))
            else:
                captured = self.others if name in BESIDE_THE_SUBJECT else self.about
                captured[name] = captured.get(name, ()) + tokens[mark.start : mark.end]
        if content := self.others.get("content"):
            parts = [mark for mark in marks if mark.name == "content" and mark.start < mark.end]
            self.quoted = _content(content, written(parts[0].start, parts[-1].end))


def claim_of(kind: str, span: tuple[int, int], said: Said, earlier: Subject | None) -> Claim:
    """`earlier` is the subject that "it" would refer to."""
    flags = said.flags
    holds = flags.count("@not") % 2 == 0
    figures: tuple[Figure, ...] = ()
    for name, tokens in said.counts:
        figures += _figures(name, tokens, holds=holds)
    subject = _subject(tuple(said.about.items()), flags, earlier)
    if kind == RESULT:
        holds = holds and not any(each.measure is Measure.FAILED and each.value for each in figures)
        is_a_check = not subject.command or check_in(subject.command)
        kind = Kind.COMMAND_OK if not is_a_check else Kind.TESTS if subject.purpose is Purpose.TESTS else Kind.CHECK
    return Claim(
        KINDS[kind],
        *span,
        subject,
        holds,
        figures,
        _act(flags),
        _objects(said.others),
        said.quoted,
        own="@own" in flags and "@unowned" not in flags,
        passive="@passive" in flags and "@unpassive" not in flags,
        past="@past" in flags,
        excepts="@excepts" in flags,
        reading=reading_of(flags),
        implied="".join(values_of(flags, "implies")[:1]),
    )


@lru_cache(maxsize=1024)
def values_of(flags: Flags, name: str) -> tuple[str, ...]:
    """Of `@word=deploy`, "deploy"."""
    return tuple(each.partition("=")[2] for each in flags if each.startswith(f"@{name}="))


@lru_cache(maxsize=1024)
def _act(flags: Flags) -> Act:
    return next((ACTS[flag] for flag in reversed(flags) if flag in ACTS), Act.NONE)


@lru_cache(maxsize=1024)
def reading_of(flags: Flags) -> Reading:
    """The least sure one, after the last `@sure`."""
    reading = Reading.SURE
    for flag in flags:
        if flag in READINGS:
            reading = max(reading, READINGS[flag]) if READINGS[flag] else Reading.SURE
    return reading


@lru_cache(maxsize=1024)
def _subject(about: tuple[tuple[str, Tokens], ...], flags: Flags, earlier: Subject | None) -> Subject:
    """Most claims name theirs in the same few words, or in none."""
    said, earlier = Captured(about), earlier or Subject()
    tokens = said["subject"]
    given = [GIVEN_PURPOSES[flag] for flag in flags if flag in GIVEN_PURPOSES]
    purposes = [purpose for token in (*tokens, *said["purpose"]) if (purpose := _purpose(token))] + given
    purposes = purposes or [Purpose.TESTS] * ("@else=tests" in flags)
    purpose = Purpose.CI if Purpose.CI in purposes else purposes[-1] if purposes else earlier.purpose
    extents = {feature for token in (*tokens, *said["extent"]) for feature in token.features}
    extent = Extent.WHOLE if "WHOLE" in extents or "@whole" in flags else Extent("EVERY" in extents or "@all" in flags)
    names = (*earlier.names, *said.texts("subject", NAMES), *said.texts("place", NAMES), *said.texts("name"))
    labels = (*earlier.labels, *said.texts("label", ["PLAIN"]))
    if command := "".join((said.texts("command") or said.texts("subject", ["COMMAND"]))[:1]) or earlier.command:
        options = tuple(name for name in names if name[0] == "-")
        return Subject(command_purpose(command), command=command, names=options, extent=extent, labels=labels)
    is_other = purpose is not Purpose.TESTS  # "The eslint tests" are tests, and no run of eslint.
    tools = [each.text for each in tokens if "TOOL" in each.features and (is_other or "TESTS" in each.features)]
    unnamed = set(said.texts("noun"))
    words = [word for word in said.texts("subject", ["PLAIN"]) + said.texts("place", ["PLAIN"]) if word not in unnamed]
    words += [*said.texts("word"), *values_of(flags, "word")]
    return Subject(
        purpose,
        "".join(tools[:1]) or earlier.tool,
        names=tuple(dict.fromkeys(names)),
        words=tuple(dict.fromkeys([*earlier.words, *words])),
        extent=max(extent, earlier.extent),
        labels=labels,
    )


def _purpose(token: Lexeme) -> Purpose | None:
    return next((PURPOSES[name] for name in PURPOSES.keys() & token.features), None)


@lru_cache(maxsize=1024)
def _figures(name: str, tokens: Tokens, *, holds: bool) -> tuple[Figure, ...]:
    """Reads "42", "about 400", "39/42", "3 of the 40" and "no"."""
    measure = MEASURES.get(name) or (Measure.PASSED if holds else Measure.FAILED)
    values = [value for token in tokens for value in _values(token)] or [0]
    rough = any("ROUGHLY" in token.features or token.text[-1] == "+" for token in tokens)
    whole = [Figure(Measure.TOTAL, value) for value in values[1:2] if measure is not Measure.GROUPS]
    return Figure(measure, values[0], rough), *whole


def _values(token: Lexeme) -> list[int]:
    if token.text in NUMBER_WORDS:
        return [NUMBER_WORDS[token.text]]
    return [int(digits.replace(",", "")) for digits in DIGITS.findall(token.text)]


def _objects(said: Captured) -> tuple[str, ...]:
    branches = [name.partition("/")[2] if name.startswith(REMOTES) else name for name in said.texts("branch")]
    numbers = ["#" + found[1] for name in said.texts("number") if (found := PULL_NUMBER.search(name))]
    return tuple(dict.fromkeys([*said.texts("object"), *branches, *numbers, *said.texts("source", ["PATH"])]))


def _content(tokens: Tokens, written: str) -> str:
    """One token is given without its marks."""
    if len(tokens) == 2 and "PERCENT" in tokens[1].features and "ROUGHLY" in tokens[0].features:
        return "~" + tokens[1].text
    return written if len(tokens) > 1 else tokens[0].text
