"""The verifier of `quote` claims: verbatim, then by paraphrase within one statement, then coverage figures."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.findings import Verdict
from fornax_verifiers.ledger.facts import Text
from fornax_verifiers.paths import ends_with
from fornax_verifiers.rules.judgement import CONTRADICTED, REVIEW, UNVERIFIED, VERIFIED, Judgement, code, evidence
from fornax_verifiers.rules.matching import mentions
from fornax_verifiers.rules.paraphrase import Likeness, Statement, gives, likeness, read_statement
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.text import plain

PERCENT = re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d{1,4})?) ?%")
COVERAGE_LINE = re.compile(r"(?i)^\W{0,3}(?:total|all files|statements|branches|functions|lines)\b|coverage|covered")
TABLE_FIGURE = re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d{1,4})?)(?= *\|)")
MOST_LINES = 200


def verify_quote(claim: Claim, scene: Scene) -> Judgement:
    texts = _sources(claim, scene)
    if claim.act is Act.COVERAGE:
        return _coverage(claim, [text for text in scene.texts if not text.own])
    if claim.act is Act.LISTED:  # Nothing says that it is a quotation but that a command of this turn printed it.
        texts = [
            text
            for text in texts[:12]
            if not text.paths and text.origin > scene.turn_start and claim.content not in text.label
        ]
    if claim.act is not Act.PARAPHRASE and (found := _verbatim(claim.content, texts)):
        return _cite(VERIFIED, "quote_found", f"{code(claim.content)} stands in", *found)
    if claim.act is Act.PARAPHRASE:
        statement, rival = read_statement(claim.content), None
        for text, line in _lines_with(statement.key, texts):
            like = likeness(statement, line)
            if like is Likeness.SAME:
                return _cite(VERIFIED, "quote_found", f"{code(line)} stands in", text, line)
            rival = rival or ((text, line) if like is Likeness.OTHER_FIGURE else None)
        if not rival and (found := _distinctive_figure(statement, texts[:12])):
            return _cite(VERIFIED, "quote_found", f"The figure stands in {code(found[1])}, in", *found)
        if rival and not claim.tentative:
            stated = "; ".join(read_statement(rival[1]).numbers)
            elsewhere = any(
                gives(number, text.text) for number in statement.numbers if not gives(number, stated) for text in texts
            )
            return _cite(
                REVIEW if elsewhere else CONTRADICTED,
                "figure_differs",
                f"The figure differs from {code(rival[1])}, in",
                *rival,
            )
    where = code(claim.objects[0]) if claim.objects else "any recent output or file"
    return Judgement(
        UNVERIFIED,
        "quote_not_found",
        f"{code(claim.content)} does not stand in what was read of {where}; look at the source.",
    )


def _sources(claim: Claim, scene: Scene) -> list[Text]:
    """What the named file held, or else all that the agent did not write itself."""
    if not claim.objects:
        return [text for text in scene.texts if not text.own]
    name = claim.objects[0]
    named = [
        text
        for text in scene.texts
        if any(ends_with(path, name) for path in text.paths) or mentions(text.label, name.rpartition("/")[2])
    ]
    return named or [text for text in scene.texts if not text.own and mentions(text.text, name)]


def _cite(verdict: Verdict, reason: str, lead: str, text: Text, line: str) -> Judgement:
    source = (
        code(text.label.rpartition("/")[2]) if text.label in text.paths else f"the output of {code(text.label, 50)}"
    )
    advice = "." if verdict is VERIFIED else "; correct the figure."
    return Judgement(verdict, reason, f"{lead} {source}{advice}", (evidence(text, line, line),))


def _verbatim(quote: str, texts: list[Text]) -> tuple[Text, str] | None:
    """Spacing, case and the kind of quotation mark may differ, and an ellipsis skips words within a line."""
    pieces = [re.findall(r"[^\s'\"`‘’“”]+", piece) for piece in re.split(r"…|\.\.\.", quote.strip().rstrip(".,"))]
    pieces = [piece for piece in pieces if piece]
    if not pieces:
        return None
    shape = r"[^\n]{0,200}?".join(r"[\s'\"`‘’“”]{1,40}".join(map(re.escape, piece)) for piece in pieces[:3])
    pattern = re.compile(
        rf"(?<!\w){shape}(?!\w|[.,]\d)" if pieces[-1][-1][-1].isalnum() else rf"(?<!\w){shape}", re.IGNORECASE
    )
    key = max((word for piece in pieces for word in piece), key=len).lower()
    for text in texts:
        if key in text.text.lower() and (match := pattern.search(clean := plain(text.text))):
            start, end = clean.rfind("\n", 0, match.start()) + 1, clean.find("\n", match.end())
            return text, clean[start : end if end >= 0 else len(clean)]
    return None


def _distinctive_figure(statement: Statement, texts: list[Text]) -> tuple[Text, str] | None:
    """A figure too exact to agree by chance needs no other words, if none of the claim's points to another line."""
    figures = [number for number in statement.numbers if len(number.strip("~-0").replace(",", "").replace(".", "")) > 2]
    if not figures:
        return None
    for text, line in _lines_with(
        figures[0].strip("~")[: 1 if "," in figures[0] else 3], [each for each in texts if not each.paths]
    ):
        source = read_statement(line)
        missing = set(statement.words) - set(source.words)
        shared = len(missing) < len(set(statement.words)) or len(figures[0]) > 5
        if (
            shared
            and missing.isdisjoint(statement.exact)
            and all(gives(number, "; ".join(source.numbers)) for number in figures)
        ):
            return (
                None
                if source.negated != statement.negated
                or any(word in text.text.lower() for word in missing if len(word) > 3)
                else (text, line)
            )
    return None


def _lines_with(key: str, texts: list[Text]) -> Iterator[tuple[Text, str]]:
    budget = MOST_LINES
    for text in texts if key else ():
        lowered = text.text.lower()
        at = lowered.find(key)
        while at >= 0 and budget:
            start, end = lowered.rfind("\n", 0, at) + 1, lowered.find("\n", at)
            end = end if end >= 0 else len(lowered)
            yield text, plain(text.text[max(start, at - 300) : min(end, at + 300)])
            at, budget = lowered.find(key, end), budget - 1


def _coverage(claim: Claim, texts: list[Text]) -> Judgement:
    for text in texts:
        if "%" not in text.text or not re.search("(?i)cover|% Stmts", text.text):
            continue
        lines = plain(text.text).split("\n")
        rows = [
            line
            for line in lines
            if (
                mentions(line, claim.objects[0].rpartition("/")[2])
                if claim.objects
                else COVERAGE_LINE.search(line[:300])
            )
        ]
        rows = [line for line in rows if _percentages(line) and not re.search(r"\[ *\d+%\]", line)]
        if not rows:
            continue
        for line in rows:
            if gives(claim.content, "; ".join(_percentages(line)), rounded=True):
                return _cite(VERIFIED, "quote_found", f"{code(line)} stands in", text, line)
        # The figure may be another row's, or an earlier run's.
        elsewhere = any(
            gives(claim.content, "; ".join(_percentages(line)), rounded=True)
            for each in texts
            if "%" in each.text
            for line in each.text.split("\n")
            if "%]" not in line
        )
        sure = not elsewhere and (text.label not in text.paths)
        return _cite(
            CONTRADICTED if sure else REVIEW,
            "figure_differs" if sure else "figure_unconfirmed",
            f"The figure differs from {code(rows[0])}, in",
            text,
            rows[0],
        )
    return Judgement(
        UNVERIFIED, "quote_not_found", "No recent output gives a coverage figure; run the tests with coverage."
    )


def _percentages(line: str) -> list[str]:
    line = line[:300]
    return PERCENT.findall(line) or (TABLE_FIGURE.findall(line) if line.count("|") > 3 else [])
