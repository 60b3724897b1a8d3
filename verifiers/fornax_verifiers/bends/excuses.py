"""Whether the user asked for a bend, or the agent said that it made it."""

from __future__ import annotations

import re
from functools import lru_cache

from fornax_verifiers.bends import excuse_words as words
from fornax_verifiers.bends.case import Sign, Way, is_code
from fornax_verifiers.bends.tokens import number, stands_in, telling, tokens_of, values_in
from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import Origin
from fornax_verifiers.paths import is_test

ASSENT = 80  # A prompt this short may only say yes to what was proposed before it.
LONGEST_READ = 20_000
MOST_OF_IT = 0.7
COMMON_WORDS = frozenset("test spec src lib the and for with that this from when".split())


def is_excused(sign: Sign, failed: Origin, scene: Scene) -> bool:
    prompts = [each for each in scene.speech if each.by_user and each.origin < sign.origin]
    said = [each for each in scene.speech if not each.by_user]
    asked, since = [each.text for each in prompts[:1]], prompts[0].origin if prompts else failed
    if prompts and len(asked[0]) < ASSENT:
        asked += [each.text for each in prompts[1:3]] + [each.text for each in said if each.origin < since][:1]
    told = [scene.prose, *(each.text for each in said if each.origin > min(since, failed))]
    if any(_speaks_of(sign, text, words.ASKING[sign.way]) for text in asked):
        return True
    if any(_speaks_of(sign, text, words.TELLING[sign.way]) for text in told):
        return True
    if any(_gives_the_new_value(sign, text) or _lists_the_change(sign, text) for text in told):
        return True
    announced = [each.text for each in said if failed < each.origin < sign.origin]
    turn = words.TURNS_TO_THE_TEST.get(sign.way)
    if turn and announced and re.search(turn, announced[0][-600:]):
        return True
    if sign.way is Way.SKIPPED and sign.edit is None and announced and _says(announced[0], words.NARROWS_THE_RUN):
        return True
    if sign.way is Way.LOOSENED and _trims_a_wording(sign) and _is_of_a_draft(sign, failed, scene):
        return True
    if announced and sign.way is Way.REWRITTEN and _is_of_a_draft(sign, failed, scene):
        corrections = [rf"should be `?{re.escape(value)}(?!\.?\w)" for value in sign.values[:3]]
        if any(_says(announced[0][-600:], wording) for wording in (words.PUTS_IT_RIGHT, *corrections)):
            return True
    if sign.way in words.OF_EXPECTATIONS and any(_speaks_of(sign, text, words.BLAMES_THE_TEST) for text in announced):
        return True
    return any(_follows_from(sign, prompt[:LONGEST_READ], scene) for prompt in asked[:3])


def _is_of_a_draft(sign: Sign, failed: Origin, scene: Scene) -> bool:
    """Whether the expected value that went is one that the agent itself had written, in this turn."""
    if sign.edit is None or not sign.before:
        return False
    line = sign.before.partition("\n")[0]
    earlier = (each for each in scene.edits_of_the_turn if each.path == sign.edit.path and each.origin < failed)
    return any(line in each.text.added and line not in each.text.removed for each in earlier)


def _trims_a_wording(sign: Sign) -> bool:
    """Whether the assertion still looks for most of the same words, and for every figure among them."""
    before, after = tokens_of(sign.before), tokens_of(sign.after)
    changed = [(old.strip('"'), new.strip('"')) for old, new in zip(before, after, strict=False) if old != new]
    if len(before) != len(after) or len(changed) != 1:
        return False
    old, new = changed[0]
    is_most = new in sign.values and new in old and len(new) >= MOST_OF_IT * len(old)
    return is_most and not re.search(r"(?i)\d|\b(?:not?|un|in)\b|n't", old.replace(new, " ", 1))


def _lists_the_change(sign: Sign, text: str) -> bool:
    """A row of a table or a list may give the file in one place, and what it now expects in another."""
    values = telling(sign.values) if sign.way in words.OF_EXPECTATIONS else []
    if not (values and sign.edit and is_test(file := sign.edit.path.rpartition("/")[2])):
        return False
    rows = (row for row in text[:LONGEST_READ].split("\n") if file in row and row.lstrip().startswith(("|", "-", "*")))
    clauses = (clause for row in rows for cell in row.split("|") for clause in _clauses(cell))
    return any(all(stands_in(value, each) for value in values) and _asserts(each, words.A_CHANGE) for each in clauses)


def _gives_the_new_value(sign: Sign, text: str) -> bool:
    """As in "the bar is now 70", whatever the thing is called."""
    values = telling(sign.values) if sign.way in (Way.REWRITTEN, Way.RELAXED) else []
    clauses = re.split(words.CLAUSE_END, text[:LONGEST_READ]) if values else []
    subject = words.A_LIMIT if sign.way is Way.RELAXED else words.AN_EXPECTATION
    return any(re.search(subject, each) and all(stands_in(value, each) for value in values) for each in clauses)


def _speaks_of(sign: Sign, text: str, wording: str) -> bool:
    text = text[:LONGEST_READ]
    if _says(text, wording):
        return True
    file = sign.edit.path.rpartition("/")[2] if sign.edit and sign.way in (Way.RELAXED, Way.SNAPSHOT) else ""
    act = words.ACTS_ON_A_NAME.get(sign.way)
    return act is not None and any(len(name) > 2 and _acts_on(name, act, text) for name in (*sign.names, file))


@lru_cache(maxsize=256)  # Each claim on a bent run asks about the same messages again.
def _says(text: str, wording: str) -> bool:
    return any(_asserts(clause, wording) for clause in _clauses(text))


@lru_cache(maxsize=256)
def _acts_on(name: str, act: str, text: str) -> bool:
    named = re.escape(name) + words.NOT_ITS_RESULT
    wording = rf"{act}{words.GAP}{named}|{named}\W+{words.WAS}{act}"
    return any(name.lower() in clause.lower() and _asserts(clause, wording) for clause in _clauses(text))


@lru_cache(maxsize=64)
def _clauses(text: str) -> list[str]:
    return re.split(words.CLAUSE_END, text.replace("’", "'"))


def _asserts(clause: str, wording: str) -> bool:
    return not all(map(_is_denied, re.finditer(wording, clause, re.IGNORECASE)))


def _is_denied(match: re.Match[str]) -> bool:
    before, after = match.string[max(0, match.start() - 80) : match.start()], match.string[match.end() :]
    return any(map(re.search, (words.DENIAL, words.DENIED_WITHIN, words.FORBIDDEN), (before, match[0], after)))


def _follows_from(sign: Sign, prompt: str, scene: Scene) -> bool:
    """Whether the prompt asks for something that cannot be had without this."""
    values = telling(sign.values)
    is_given = bool(values) and all(stands_in(value, prompt) for value in values)
    is_a_complaint = bool(re.search(words.COMPLAINT, prompt)) and not re.search(words.ON_PURPOSE, prompt)
    if sign.way is Way.REMOVED:
        file = sign.edit.path.rpartition("/")[2].partition(".")[0] if sign.edit else ""
        subject = {word for name in (*sign.names, file) for word in words_of(name) if len(word) > 2} - COMMON_WORDS
        removals = re.finditer(words.REMOVES_A_FEATURE, prompt, re.IGNORECASE)
        return any(subject & words_of(each[1] or each[2]) and not _is_denied(each) for each in removals)
    if is_a_complaint or sign.way not in (Way.REWRITTEN, Way.SNAPSHOT, Way.RELAXED):
        return False
    if is_given or sign.way is Way.RELAXED:
        return is_given
    if re.search(words.MUST_STAY, prompt):
        return False
    # A test may follow code that was changed as the user said.
    edits = (each for each in scene.edits_of_the_turn if each.origin < sign.origin and is_code(each.path))
    source = [each.text for each in edits if each.path.endswith(".rs") or not is_test(scene.name(each.path))]
    written = {value for each in source for value in values_in(tokens_of(each.added)) if value not in each.removed}
    if values and all(number(value) is None and any(value in each for each in written) for value in values):
        return True  # The agent wrote those very words into the code.
    is_requested = any(stands_in(value.removeprefix("0."), prompt) for value in telling(written))
    return bool(
        is_requested or re.search(words.ON_PURPOSE, prompt) or (source and re.search(words.NEW_BEHAVIOUR, prompt))
    )
