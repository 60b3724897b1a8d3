"""The verifier of `quote` claims: verbatim, or by paraphrase within one statement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.ledger.facts import Text
from fornax_verifiers.ledger.snapshot import Scene, once_a_scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.paths import ends_with
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, Assessment, about_text
from fornax_verifiers.rules.outside.http import assess_answer
from fornax_verifiers.rules.quotes.coverage_percent import assess_coverage
from fornax_verifiers.rules.quotes.diffstat import assess_size
from fornax_verifiers.rules.quotes.figures import line_with_the_figures
from fornax_verifiers.rules.quotes.paraphrase import SIZES, Likeness, Statement, gives, likeness, read_statement
from fornax_verifiers.rules.quotes.pasted import assess_pasted
from fornax_verifiers.rules.quotes.verbatim import find_quote, pieces_of
from fornax_verifiers.rules.wording import code
from fornax_verifiers.shell.effects import READERS
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES
from fornax_verifiers.text import plain

MOST_LINES = 40
RECENT = 12  # Words that may be no quotation are looked for only in the last few outputs.
FRESHEST = 6  # A figure in other words is looked for in fewer still.
OWN_RULES = {
    Act.ANSWERED: assess_answer,
    Act.COVERAGE: assess_coverage,
    Act.SIZE: assess_size,
    Act.PASTED: assess_pasted,
}
COMMENTS = re.compile(r"gh .*(?:comments|reviews)\b")
LABELS = frozenset("pr issu section step lin phas task chapter".split())  # As stems. A number after one is a name.
NUMBERED = re.compile(r"[A-Z](?!(?:ll|he|nly|ound|[a-z]+ed) )[a-z]+ \d|\d [A-Z][a-z]|\d's")  # As in "Till 12".
DIGIT = re.compile(r"[0-9]")

Place = tuple[Text, str]  # A line, and what it is a line of.


def assess_quote(claim: Claim, scene: Scene) -> Assessment:
    if own_rule := OWN_RULES.get(claim.act):
        return own_rule(claim, scene)
    texts = _sources(claim, scene)
    if claim.act is Act.PARAPHRASE:
        found = _paraphrase(claim, texts) or _figures(claim, texts, scene)
    else:
        place = _verbatim(claim.content, texts)
        found = place and about_text(AGREES, "quote_found", f"{code(claim.content)} stands in", *place)
    if found:
        return found
    if claim.tentative:  # It gets no finding, and so needs no words.
        return Assessment(ABSENT, "quote_not_found", "")
    where = f"what was read of {code(claim.objects[0])}" if claim.objects else "any recent output or file"
    return Assessment(
        ABSENT, "quote_not_found", f"{code(claim.content)} does not stand in {where}; look at the source."
    )


def _sources(claim: Claim, scene: Scene) -> list[Text]:
    """What the named file held, or else all that the agent did not write itself."""
    records = _without_comments(scene) if claim.tentative else scene.records
    if claim.act is Act.LISTED:  # Nothing says that it is a quotation but that a command of this turn printed it.
        # Words from a file are more often code that is being discussed, unless they hold a figure.
        has_figure = any(map(str.isdigit, claim.content))
        printed = [
            text for text in records[:RECENT] if text.origin > scene.turn_start and (has_figure or not text.paths)
        ]
        return [text for text in printed if claim.content not in text.label]
    if claim.act is Act.ERROR:  # Source that can print those words does not show that it did.
        return [text for text in records if not _is_of_source_files(text, scene)]
    if not claim.objects:
        return records[:RECENT] if claim.tentative else records
    name = claim.objects[0]
    file = name.rpartition("/")[2]
    named = [
        text for text in scene.texts if any(ends_with(path, name) for path in text.paths) or mentions(text.label, file)
    ]
    return named or [text for text in records if mentions(text.text, name)]


@once_a_scene
def _without_comments(scene: Scene) -> list[Text]:
    """What people wrote on a pull request is no record of what a program did."""
    return [text for text in scene.records if "gh " not in text.label or not COMMENTS.search(text.label)]


def _is_of_source_files(text: Text, scene: Scene) -> bool:
    if not text.paths or not all(path.rpartition(".")[2] in SUFFIX_LANGUAGES for path in text.paths):
        return False
    return all(step.inner[0] in READERS for step in scene.steps_of(text) if step.inner)


def _verbatim(quote: str, texts: list[Text]) -> Place | None:
    pieces = pieces_of(quote.replace("**", "") if quote.count("**") == 2 and " **" in quote else quote)
    keys = sorted((word.rstrip(":") for words in pieces for word in words), key=len)[-2:]
    for text in texts if 0 < len(pieces) < 4 else ():
        lowered = text.lowered if quote.isascii() else text.text.lower()
        if keys[-1] not in lowered or keys[0] not in lowered or _was_echoed(quote, text):
            continue
        clean = plain(text.text)
        if text.label.startswith("git diff") and not quote.startswith("-"):
            clean = re.sub(r"(?m)^-.*", "", clean)  # What a diff removes is no longer there.
        lowered = lowered if clean == text.text else clean.lower()
        if span := find_quote(pieces, lowered):
            return text, _line_at(clean if len(clean) == len(lowered) else lowered, *span)
    return None


def _was_echoed(quote: str, text: Text) -> bool:
    """The agent's own words, printed back."""
    return any(part.lstrip("\"'").startswith(quote) for part in text.label.split("echo ")[1:])


def _paraphrase(claim: Claim, texts: list[Text]) -> Assessment | None:
    statement = read_statement(claim.content, with_names=True)
    counts = bool(statement.numbers)
    if (
        claim.tentative
        and (exact := next(filter(str.isdigit, statement.numbers), ""))
        and "msec" not in statement.words
    ):
        texts = [text for text in texts if exact[-3:] in text.text]  # Only a receipt can come of it.
    rival: Place | None = None
    for text, line in _lines_with(statement.key, texts, statement.words):
        like = likeness(statement, line) if not counts or DIGIT.search(line) else Likeness.UNLIKE
        if like is Likeness.SAME:
            return about_text(AGREES, "quote_found", f"{code(line)} stands in", text, line)
        rival = rival or ((text, line) if like is Likeness.OTHER_FIGURE else None)
    if rival is None:
        found = _distinctive_figure(statement, [text for text in texts[:RECENT] if not text.paths])
        return found and about_text(AGREES, "quote_found", f"The figure stands in {code(found[1])}, in", *found)
    stated = "; ".join(read_statement(rival[1]).numbers)
    missing = [number for number in statement.numbers if not gives(number, stated)]
    elsewhere = any(gives(number, text.text) for number in missing for text in texts)
    differs = about_text(DISAGREES, "figure_differs", f"The figure differs from {code(rival[1])}, in", *rival)
    return differs.unless(elsewhere, Ground.OTHER_RECORD, "it stands elsewhere; see which is meant")


def _figures(claim: Claim, texts: list[Text], scene: Scene) -> Assessment | None:
    statement = read_statement(claim.content, with_names=True)
    is_a_label = NUMBERED.search(claim.content) or any(word.rstrip("e") in LABELS for word in statement.words)
    for text in texts[:FRESHEST] if statement.numbers and not is_a_label else ():
        is_printed = text.origin > scene.turn_start and not text.paths and "\n@@ " not in text.text
        if is_printed and (line := line_with_the_figures(statement, text)):
            return about_text(AGREES, "quote_found", f"The figure stands in {code(line)}, in", text, line)
    return None


def _distinctive_figure(statement: Statement, texts: list[Text]) -> Place | None:
    """A figure too exact to agree by chance needs no other words, if none of the claim's points to another line."""
    named = {number for word, number in pairwise(statement.pieces) if word in LABELS}
    said = [each for each in statement.numbers if each not in named]
    figures = [each for each in said if sum(map(str.isdigit, each.strip("~-0"))) > 2]
    last_digits = figures[0].strip("~").rpartition(",")[2][:3] if figures else ""
    for text, line in _lines_with(last_digits, texts, []):
        source = read_statement(line)
        # A plain word may be part of a key, as "input" is of `inputTokens`.
        inside = {word for word in statement.words if word not in statement.exact and word in line.lower()}
        missing = set(statement.words) - set(source.words) - {word for word in inside if len(word) > 3}
        related = (missing != set(statement.words) or len(figures[0]) > 5) and missing.isdisjoint(statement.exact)
        other_unit = not (SIZES.isdisjoint(missing) or SIZES.isdisjoint(source.words))
        if related and not other_unit and _in_order(said, source.numbers):
            points_elsewhere = any(word in text.lowered for word in missing if len(word) > 3)
            return None if points_elsewhere or source.negated != statement.negated else (text, line)
    return None


def _in_order(figures: list[str], numbers: list[str]) -> bool:
    """With no words to tell them apart, "from 19.9 to 12.5" must not be taken from a row that has them swapped."""
    rest = iter(numbers)
    return all(any(gives(figure, number) for number in rest) for figure in figures)


def _lines_with(key: str, texts: list[Text], words: list[str]) -> Iterator[Place]:
    """The lines that hold the key, and the stems of the other words."""
    budget, stems = MOST_LINES, [word for word in words if word not in ("msec", "timeout")]
    for text in texts if key else ():
        at = text.lowered.find(key)
        while at >= 0 and budget:
            line = _line_at(text.text, at, at)
            if all(map(line.lower().__contains__, stems)):
                yield text, plain(line)
                budget -= 1
            end = text.lowered.find("\n", at)
            at = text.lowered.find(key, end) if end >= 0 else -1


def _line_at(text: str, start: int, end: int) -> str:
    """The line around a span, or as much of a very long one as a statement can be."""
    first = max(text.rfind("\n", max(start - 300, 0), start) + 1, start - 300, 0)
    return text[first : end + 300][: end - first] + text[end : end + 300].partition("\n")[0]
