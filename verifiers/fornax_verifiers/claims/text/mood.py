"""Keeps what a sentence asserts, and drops its plans, hedges, conditions, questions, orders and hearsay."""

from __future__ import annotations

from itertools import pairwise, takewhile

from fornax_verifiers.claims.kinds.quotes import names_a_record
from fornax_verifiers.claims.lexicon import ENTRIES, FOREIGN_WORDS, WORDS
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has, has_any, says, texts

UNASSERTED = frozenset({Tag.PLAN, Tag.HEDGE, Tag.IF, Tag.HEARSAY})
STOPPING = UNASSERTED | {Tag.NOT, Tag.NO}
SEPARATORS = frozenset({Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK})
# What follows "because" is taken for a fact, whatever came before.
CLAUSE_MARKS = frozenset({"—", "–", "-", "--", "|", "because", "since"})
SUBORDINATING = frozenset({"where", "which", "that"})
# These open a part of their own, and what came before them stays asserted.
ASIDES = ("to ", "so ", "ready", "instead", "rather", "in order", "e.g", "such", "for example", "how", "why", "whether")
AIMS = frozenset({"to pass", "to succeed", "to compile", "to build", "to fail", "to go green", "to be green"})
PLAN_LABELS = frozenset(
    "goal goals aim plan next todo target expected expectation objective requirement criteria definition".split()
)
ORDERS = frozenset(
    "verify confirm make keep get add use try see create remove delete look start stop write edit do".split()
)
# These also name things: "Build passes" is no order, and "Build the app" is one.
ALSO_NOUNS = frozenset(
    "run rerun re-run check fix update commit push merge build test install review open change pass move rename"
    " apply".split()
)
ACTIVITIES = frozenset(
    "running rerunning re-running checking confirming making fixing adding updating committing pushing creating getting"
    " writing starting investigating looking".split()
)
KNOWING = frozenset(
    "verify verified confirm confirmed check checked know certain say saying claim mean means prove proves guarantee"
    " evidence proof true tell seen see established run re-run rerun tested able".split()
)
OFFERS = frozenset({"want", "should", "shall", "would", "can", "ready to", "ready for"})
ANYWHERE = frozenset({"confirm", "verify", "'m", "am", "'re", "are", "says", "reports"})
ORDERING = ORDERS | ALSO_NOUNS | ACTIVITIES | {"to", "you"}
DIVIDING = CLAUSE_MARKS | {"and", ":", *WORDS[Tag.BREAK].split(", ")}
_STOPPING_WORDS = {phrase for phrase, (tag, _) in ENTRIES.items() if tag in UNASSERTED}
MAY_UNSAY = _STOPPING_WORDS | ORDERING | ANYWHERE | KNOWING | PLAN_LABELS | {"according to"}
TURNING = SEPARATORS | STOPPING | SUBORDINATING | AIMS | ANYWHERE  # Past its opening, only these can change a mood.


def asserted(sentence: Tokens) -> list[Tokens]:
    """The unbroken runs of the sentence that state facts."""
    tokens = sentence[:-1] if sentence[-1].tag is Tag.STOP else sentence
    if sentence[-1].text != "?" and not says(tokens, MAY_UNSAY):
        return [tokens] if tokens else []
    clauses = _clauses(tokens)
    opening = texts(sentence[:9]) if says(sentence[:3], PLAN_LABELS) else []
    supposed = ":" in opening[: 9 if opening[:1] == ["expected"] else 4]
    supposed = supposed and not PLAN_LABELS.isdisjoint(opening[: opening.index(":")])
    runs: list[Tokens] = [[]]
    for clause in clauses:
        supposed = (supposed and clause[0].text != ";") or _governs_the_rest(clause, sentence)
        keep = 0 if supposed else _asserted_length(clause)
        # "Tests pass, want me to commit?" asks only about its offer.
        if sentence[-1].text == "?" and clause is clauses[-1] and not says(clause[keep : keep + 3], OFFERS):
            keep = 0
        runs[-1] += clause[:keep]
        if keep < len(clause):
            runs.append([])
    return [run for run in runs if run]


def asides(sentence: Tokens, stated: list[Tokens]) -> list[Tokens]:
    """Facts that a plan or a hedge mentions in passing: "nothing should be lost (the tree is clean)"."""
    if has(sentence, Tag.IF, Tag.HEARSAY) or sentence[-1].text == "?":
        return []
    taken = {token for run in stated for token in run}
    found: list[Tokens] = []
    for at, token in enumerate(sentence):
        if token.text in ("i", ":", "(", "as") and token not in taken and _opens_an_aside(sentence, at):
            first = at + (token.tag is not Tag.SELF)
            rest = takewhile(lambda each: each.tag not in (Tag.CLOSE, Tag.STOP) and each not in taken, sentence[first:])
            if (aside := list(rest)) and (runs := asserted(aside)) and runs[0][0] is aside[0]:
                found.append(runs[0])
                taken.update(runs[0])
    return found


def _opens_an_aside(sentence: Tokens, at: int) -> bool:
    token, before = sentence[at], sentence[:at]
    if token.text == "i":  # The agent's own act, in the past.
        verb = next((each.text for each in sentence[at + 1 : at + 4] if each.tag not in (Tag.ADVERB, Tag.BE)), "")
        doubted = says(before[-3:], ("think", "believe", "that", "whether", "sure", "after"))
        return not doubted and (verb.endswith("ed") or says(sentence[at + 1 : at + 2], ("ran",)))
    if token.text == ":":
        return has(before, Tag.HEDGE) and has(before, Tag.NOT)
    return token.text == "(" or (token.text == "as" and says(before[-1:], (",", "and")))


def is_foreign(sentence: Tokens) -> bool:
    """Whether it is in another language, whose negations and hedges we would miss."""
    words = texts(sentence)
    if FOREIGN_WORDS.isdisjoint(words) and "".join(words).isascii():
        return False
    words = [token.text for token in sentence if token.tag is Tag.WORD]
    foreign = sum(1 + (max(word) > "ɏ") for word in words if word in FOREIGN_WORDS or not word.isascii())
    grammar = (Tag.SELF, Tag.THE, Tag.BE, Tag.ALL, Tag.WITH)
    return foreign > sum(token.tag in grammar and token.text != "a" for token in sentence)


def _clauses(tokens: Tokens) -> list[Tokens]:
    clauses: list[Tokens] = []
    first = 0
    for at, token in enumerate(tokens):
        if token.text not in DIVIDING or token.marked or at == first:
            continue
        clause = tokens[first:at]
        if token.text in ("so", ":") and _was_unable(clause):
            starts = True  # "I couldn't reach it, so the push failed".
        elif token.text == "so":  # It goes on with a plan: "I'll fix it so the tests pass".
            starts = not has_any(clause, UNASSERTED) and not (says(clause[1:2], ("'m", "am")) and has(clause, Tag.SELF))
        elif token.text == "and":  # A hedge ends with its clause: "it should work there, and the tests pass here".
            new_subject = clause[-1].text == "," and has(tokens[at + 1 : at + 2], Tag.THE, Tag.SELF, Tag.ALL)
            starts = new_subject and says(clause, ("should", "may", "might")) and not has(clause, Tag.IF, Tag.PLAN)
        else:
            starts = token.tag is Tag.BREAK or token.text in CLAUSE_MARKS
        if starts:
            clauses.append(clause)
            first = at
    return [*clauses, tokens[first:]] if tokens else []


def _was_unable(clause: Tokens) -> bool:
    unable = has(clause, Tag.NOT) and any(
        each.text in ("could", "can", "ca") and then.tag is Tag.NOT for each, then in pairwise(clause)
    )
    return unable and not says(clause, KNOWING - {"run"})


def _governs_the_rest(clause: Tokens, sentence: Tokens) -> bool:
    """As a leading condition or a citation does. What a log says is a quotation; what a person says is hearsay."""
    first = clause[0]
    if first.text == "according to":
        return not names_a_record(clause[1:5])
    if first.text in ("had", "were"):
        return has(clause[1:2], Tag.THE, Tag.SELF, Tag.ALL, Tag.PRONOUN) and has(sentence, Tag.HEDGE)
    return first is sentence[0] and first.tag is Tag.IF and not _asserted_length(clause)


def _asserted_length(clause: Tokens) -> int:
    """How many of its tokens come before the phrase in which it stops asserting."""
    start = 0  # Of the phrase that we are in.
    opening = True
    for at, token in enumerate(clause):
        tag, word = token.tag, token.text
        if not (opening or tag in TURNING or word in TURNING):
            continue
        if tag in SEPARATORS or (word in SUBORDINATING and at):
            start, opening = at, opening or word in (":", "so")
        elif word in AIMS and says(clause[start:at], ("got", "managed", "gets")):
            token.tag = Tag.BAD if word == "to fail" else Tag.GOOD  # "Got the tests to pass".
        elif (opening or tag in STOPPING or word in ANYWHERE) and _stops_asserting(clause, start, at, opening):
            if at - 1 > start and clause[at - 1].text == "i" and _is_granted(clause[start : at - 1]):
                return at - 1
            return at if at > start and _is_an_aside(clause[start:at], word) else start
        elif tag is not Tag.ADVERB and word != "next":
            opening = False
    return len(clause)


def _stops_asserting(clause: Tokens, start: int, at: int, opening: bool) -> bool:
    tag, word = clause[at].tag, clause[at].text
    if word == "for you":  # "It fails for you" is hearsay, and "I ran it for you" is not.
        return has(clause[start:at], Tag.GOOD, Tag.BAD, Tag.FINE)
    if word == "once" and at > start + 1 and (at + 1 == len(clause) or clause[at + 1].tag in SEPARATORS):
        return False  # "It timed out once".
    if tag in UNASSERTED:
        return word != "when" or not _narrates(clause[at + 1 : at + 3])
    if tag is Tag.NOT or tag is Tag.NO:
        return says(clause[at + 1 : at + 3], KNOWING)  # "I have not confirmed that it passes".
    if clause[at].marked or not (word in ANYWHERE or (opening and word in ORDERING)):
        return False
    before = clause[max(at - 1, 0) : at]
    if word in ("confirm", "verify"):
        return not has(before, Tag.NUMBER, Tag.THE) and at + 1 < len(clause)
    if word in ("says", "reports"):  # "Mara says the tests pass".
        reports_a_clause = has(clause[at + 1 : at + 2], Tag.THE, Tag.ALL, Tag.CHECK, Tag.OPENER, Tag.PRONOUN)
        reports_a_clause |= word == "says" and has(clause[at + 1 : at + 2], Tag.NUMBER, Tag.WORD)
        return reports_a_clause and has(before, Tag.WORD) and not names_a_record(clause[start:at])
    if has(before, Tag.SELF):  # "I'm rerunning the suite" announces a result, and does not give one.
        verb = next((token.text for token in clause[at + 1 : at + 4] if token.tag is not Tag.ADVERB), "")
        return verb.endswith("ing") and verb not in ("seeing", "passing")
    return opening and _is_order(word, clause[at + 1 :])


def _is_granted(phrase: Tokens) -> bool:
    """In "now the build is green I can go on", the plan starts only with its subject."""
    return says(phrase[:2], ("now", "with", "given")) and has(phrase[-2:], Tag.GOOD, Tag.FINE)


def _narrates(opening: Tokens) -> bool:
    """After "when", "I tried" tells what happened, and sets no condition."""
    return len(opening) == 2 and opening[0].text == "i" and opening[1].text.endswith(("ed", "ran"))


def _is_an_aside(phrase: Tokens, word: str) -> bool:
    """Whether the phrase has said its say before this word: "added a guard to `a.py` for when it is empty"."""
    acted = any(token.tag is Tag.WORD and token.text.endswith("ed") for token in phrase[:3])
    return (word.startswith(ASIDES) and word not in AIMS) or (
        acted and has(phrase, Tag.PATH) and phrase[-1].tag is not Tag.BE
    )


def _is_order(word: str, rest: Tokens) -> bool:
    if not rest:
        return False
    if word in ACTIVITIES:  # "Running the suite gives 42 passed" reports; "Running the suite now" only announces.
        return not has(rest, Tag.REPORTS) and not says(rest, ("made", "fixed"))
    if word in ("to", "you"):
        return rest[0].text not in ("remembered", "were", "'re", "are")
    if word not in ALSO_NOUNS or (word == "commit" and rest[0].marked):
        return word in ORDERS
    return has(rest[:1], Tag.THE, Tag.PRONOUN, Tag.COMMAND, Tag.PATH, Tag.CODE, Tag.ALL) or rest[0].text in (
        "that",
        "to",
    )
