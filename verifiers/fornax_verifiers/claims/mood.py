"""Keeps what a sentence asserts, and drops its plans, hedges, conditions, questions, orders and hearsay."""

from __future__ import annotations

import re
from functools import lru_cache

from fornax_verifiers.claims.lexicon import FOREIGN_WORDS, Tag
from fornax_verifiers.claims.quotes import names_a_record
from fornax_verifiers.claims.tokens import Token, Tokens, has

UNASSERTED = frozenset({Tag.PLAN, Tag.HEDGE, Tag.IF, Tag.HEARSAY})
SEPARATORS = frozenset({Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK})
FACTIVE = frozenset({"because", "since"})  # What follows is taken for a fact, whatever came before.
DASHES = frozenset({"—", "–", "-", "--", "|"})
ORDERS = frozenset(
    "run rerun re-run check verify confirm make keep get fix add update use try see open create remove delete commit"
    " push merge build test install review look start stop write edit change do pass move rename apply".split()
)
# These also name things: "Build passes" is no order, and "Build the app" is one.
ALSO_NOUNS = frozenset(
    "run rerun re-run check fix update commit push merge build test install review open change pass".split()
)
SUBORDINATING = frozenset({"where", "which", "that"})
# These open a part of their own, and what came before them stays asserted.
ASIDES = ("to ", "so ", "ready", "instead", "rather", "in order", "e.g", "such", "for example", "how", "why", "whether")
AIMS = frozenset({"to pass", "to succeed", "to compile", "to build", "to fail", "to go green", "to be green"})
PLAN_LABELS = frozenset(
    "goal goals aim plan next todo target expected expectation objective requirement criteria".split()
)
PROBING = frozenset({"confirm", "verify"})  # In their bare form, these always look ahead.
ACTIVITIES = frozenset(
    "running rerunning re-running checking confirming making fixing adding updating committing pushing creating getting"
    " writing starting investigating looking".split()
)
KNOWING = frozenset(
    "verify verified confirm confirmed check checked know certain say saying claim mean means prove proves guarantee"
    " evidence proof true tell seen see established run re-run rerun tested able".split()
)
OFFERS = frozenset({"want", "should", "shall", "would", "can", "ready to", "ready for"})
NOT_YET = re.compile(
    r"\b(?:next|to ?dos?|plan(?:ned)?|steps?|criteria|expected|expect|goals?|requirements?|checklist|options?|how to"
    r"|suggest\w*|recommend\w*|propos\w+|follow-?ups?|remaining work|definition of|usage|examples?|instructions?"
    r"|before \w+ing|to (?:verify|test|confirm|run|reproduce|check|finish)|you (?:can|should|need|may|must)|will|would"
    r"|should|if|when|once|make sure|let me|not (?:run|verified|tested|done)|claims?|claimed|said)\b|['’]ll\b|\?",
    re.IGNORECASE,
)
DONE = re.compile(r"\b(?:taken|did|done|completed?|performed|made|ran|results?|verified|met)\b", re.IGNORECASE)


def asserted(sentence: Tokens) -> list[Tokens]:
    """The unbroken runs of the sentence that state facts."""
    question = sentence[-1].text == "?"
    clauses = _clauses(sentence[:-1] if sentence[-1].tag is Tag.STOP else sentence)
    runs: list[Tokens] = [[]]
    label = [token.text for token in sentence[:4]]
    conditional = ":" in label and not PLAN_LABELS.isdisjoint(label[: label.index(":")])
    for index, clause in enumerate(clauses):
        conditional &= clause[0].text != ";"
        keep = 0 if conditional else _asserted_length(clause)
        if question and index == len(clauses) - 1 and not any(token.text in OFFERS for token in clause[keep:][:3]):
            keep = 0
        # What a log says is a quotation, to be looked up; what a person says is hearsay.
        supposes = clause[0].text in ("had", "were") and has(clause[1:2], Tag.THE, Tag.SELF, Tag.ALL, Tag.PRONOUN)
        cites_someone = clause[0].text == "according to" and not names_a_record(clause[1:5])
        if (
            cites_someone
            or (supposes and has(sentence, Tag.HEDGE))
            or (not index and not keep and clause[0].tag is Tag.IF)
        ):
            keep, conditional = 0, True
        runs[-1] += clause[:keep]
        if keep < len(clause):
            runs.append([])
    return [run for run in runs if run]


@lru_cache(maxsize=64)
def introduces_plans(lead: str) -> bool:
    """Whether a heading or a list's introduction announces things that are yet to be, or are only supposed."""
    last = re.split(r"[.!;] ", lead[-300:])[-1]
    return bool(NOT_YET.search(last)) and not DONE.search(last)


def is_foreign(sentence: Tokens) -> bool:
    """Whether it is in another language, whose negations and hedges we would miss."""
    words = [token.text for token in sentence if token.tag is Tag.WORD]
    signs = sum(1 + (max(word) > "ɏ") for word in words if word in FOREIGN_WORDS or not word.isascii())
    english = sum(
        token.tag in (Tag.SELF, Tag.THE, Tag.BE, Tag.ALL, Tag.WITH) and len(token.text) != 1 or token.text == "i"
        for token in sentence
    )
    return signs > english


def _clauses(tokens: Tokens) -> list[Tokens]:
    clauses: list[Tokens] = [[]]
    for at, token in enumerate(tokens):
        # "So" goes on with a plan ("... so the tests pass"), so it starts no new mood after one.
        starts = token.text in DASHES | FACTIVE or (
            token.tag is Tag.BREAK and (token.text != "so" or not has(clauses[-1], *UNASSERTED))
        )
        # A hedge ends with its clause: "it should work on Windows, and the tests pass here".
        if (
            token.text == "and"
            and clauses[-1]
            and clauses[-1][-1].text == ","
            and has(tokens[at + 1 : at + 2], Tag.THE, Tag.SELF, Tag.ALL)
        ):
            starts = any(each.text in ("should", "may", "might") for each in clauses[-1]) and not has(
                clauses[-1], Tag.IF, Tag.PLAN
            )
        if starts and not token.marked and clauses[-1]:
            clauses.append([])
        clauses[-1].append(token)
    return [clause for clause in clauses if clause]


def _asserted_length(clause: Tokens) -> int:
    """How many of its tokens come before the phrase in which it stops asserting."""
    start = 0  # Of the phrase that we are in.
    opening = True
    for at, token in enumerate(clause):
        tag = token.tag
        if tag in SEPARATORS or (token.text in SUBORDINATING and at):
            start, opening = at, opening or token.text in (":", "so")
        elif (
            tag in UNASSERTED
            or _is_under_way(clause, at)
            or (
                (opening or (token.text in PROBING and clause[at - 1].tag not in (Tag.NUMBER, Tag.THE)))
                and _is_order(clause, at)
            )
            or _denies_knowing(clause, at)
        ):
            if token.text in AIMS and any(each.text in ("got", "managed", "gets") for each in clause[start:at]):
                token.tag = Tag.BAD if token.text == "to fail" else Tag.GOOD  # "Got the tests to pass".
                continue
            if token.text == "when" and [each.text for each in clause[at + 1 : at + 3]] == ["i", "ran"]:
                continue
            # "Added a guard for when it is empty" has reported its act before the condition comes.
            acted = (
                any(each.tag is Tag.WORD and each.text.endswith("ed") for each in clause[start:at][:3])
                and clause[at - 1].tag is not Tag.BE
            )
            aside = (token.text.startswith(ASIDES) and token.text not in AIMS) or (
                acted and any(each.tag is Tag.PATH for each in clause[start:at])
            )
            return at if aside and at > start else start
        elif tag is not Tag.ADVERB and token.text != "next":
            opening = False
    return len(clause)


def _is_under_way(clause: Tokens, at: int) -> bool:
    """As in "I'm rerunning the suite", which announces a result and does not give one."""
    if clause[at].text not in ("'m", "am", "'re", "are") or not at or clause[at - 1].tag is not Tag.SELF:
        return False
    verb = next(
        (token for token in clause[at + 1 : at + 4] if token.tag is not Tag.ADVERB and token.text != "just"), None
    )
    return verb is not None and verb.text.endswith("ing") and verb.text not in ("seeing", "passing")


def _is_order(clause: Tokens, at: int) -> bool:
    word, following = clause[at].text, clause[at + 1] if at + 1 < len(clause) else None
    if clause[at].marked or following is None:
        return False
    if word in ACTIVITIES:
        # "Running the suite gives 42 passed" reports; "Running the suite now" only announces.
        return not any(token.tag is Tag.REPORTS or token.text in ("made", "fixed") for token in clause[at + 1 :])
    if word in ("to", "you"):
        return following.text not in ("remembered", "were", "'re", "are")
    if word not in ALSO_NOUNS:
        return word in ORDERS
    return _starts_an_object(following) and not (word == "commit" and following.marked)


def _starts_an_object(token: Token) -> bool:
    return token.tag in (Tag.THE, Tag.PRONOUN, Tag.COMMAND, Tag.PATH, Tag.CODE, Tag.ALL) or token.text in ("that", "to")


def _denies_knowing(clause: Tokens, at: int) -> bool:
    return clause[at].tag in (Tag.NOT, Tag.NO) and any(token.text in KNOWING for token in clause[at + 1 : at + 3])
