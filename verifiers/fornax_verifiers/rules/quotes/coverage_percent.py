"""A coverage figure, against the latest report of coverage."""

from __future__ import annotations

import re

from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.ledger.facts import Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, Assessment, about_text
from fornax_verifiers.rules.quotes.paraphrase import gives
from fornax_verifiers.rules.wording import code
from fornax_verifiers.text import plain

PERCENT = re.compile(r"(?<![\d.\[])(\d{1,3}(?:\.\d{1,4})?) ?%(?!\])")
TABLE_FIGURE = re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d{1,4})?)(?= *\|)")
TOTAL = re.compile(r"(?i)^\W{0,3}(?:total|all files|statements|branches|functions|lines)\b|coverage|covered")
CHANGE = re.compile(r"\b(?:fell|dropped|dipped|rose|went|was|from)\b")  # It tells of a figure along the way.
MEASURES = {word: word + "s" for word in ("statement", "function", "line", "region")} | {"branch": "branches"}


def assess_coverage(claim: Claim, scene: Scene) -> Assessment:
    texts = [text for text in scene.texts if not text.own and "%" in text.text]
    for text in texts:
        if "cover" not in text.lowered and "cov" not in text.label and "% stmts" not in text.lowered:
            continue
        lines = _lines(text)
        if rows := _rows(claim, lines):
            for line in rows:
                if _gives(claim, line):
                    return about_text(AGREES, "quote_found", f"{code(line)} stands in", text, line)._replace(
                        perishable=not claim.past
                    )
            # The figure may be another row's or another command's, and a file that was read may be old.
            tells_of_a_change = CHANGE.search(scene.prose, claim.start, claim.end)
            rivals = [each for each in texts if each is text or each.label != text.label or tells_of_a_change]
            elsewhere = any(_gives(claim, line[:300]) for each in rivals for line in each.text.split("\n"))
            earlier = (each for each in texts if each is not text)
            was = next(((each, row) for each in earlier for row in _rows_of(claim, each) if _gives(claim, row)), None)
            if was and tells_of_a_change:
                return about_text(AGREES, "quote_found", f"{code(was[1])} stood in", *was)
            is_of_a_row = _of_the_part(claim, lines) and not was
            return (
                about_text(DISAGREES, "figure_differs", f"The figure differs from {code(rows[0])}, in", text, rows[0])
                ._replace(perishable=True)
                .unless(elsewhere and not is_of_a_row, Ground.OTHER_RECORD, "it stands elsewhere; see which is meant")
                .unless(
                    text.origin < scene.turn_start or "gh " in text.label,
                    Ground.OTHER_RECORD,
                    "that may be of other code; measure it again",
                )
                .unless(text.label in text.paths, Ground.OTHER_RECORD, "that file may be old; measure it again")
            )
    return Assessment(
        ABSENT, "quote_not_found", "No recent output gives a coverage figure; run the tests with coverage."
    )


def _lines(text: Text) -> list[str]:
    return [line[:300] for line in plain(text.text).split("\n") if _percentages(line[:300])]


def _rows_of(claim: Claim, text: Text) -> list[str]:
    return _rows(claim, _lines(text))


def _rows(claim: Claim, lines: list[str]) -> list[str]:
    """Those of the file or the part that the claim names, or else the totals."""
    if claim.objects:
        return [line for line in lines if mentions(line, claim.objects[0].rpartition("/")[2])]
    totals = [line for line in lines if TOTAL.search(line)]
    measures = tuple(MEASURES[word] for word in claim.subject.words if word in MEASURES)
    if rows := [line for line in totals if line.strip().lower().startswith(measures)]:
        return rows
    part = _of_the_part(claim, lines)
    # A word of the claim may name a file by chance, so the one total, if there is one, stays a fair reading.
    return part + [line for line in totals if not part or "/" not in line]


def _of_the_part(claim: Claim, lines: list[str]) -> list[str]:
    names = [name for word in claim.subject.words if word not in MEASURES and (name := words_of(word))]
    paths = {line: words_of(" ".join(word for word in line.split() if "/" in word)) for line in lines}
    # A word that every row has, such as the module's name, picks none.
    picks = ([line for line in lines if name <= paths[line]] for name in names)
    return [line for rows in picks if len(rows) < max(len(lines), 2) for line in rows]


def _gives(claim: Claim, line: str) -> bool:
    return gives(claim.content, "; ".join(_percentages(line)), rounded=True)


def _percentages(line: str) -> list[str]:
    figures = PERCENT.findall(line) if "%" in line else []
    return figures or (TABLE_FIGURE.findall(line) if line.count("|") > 3 else [])
