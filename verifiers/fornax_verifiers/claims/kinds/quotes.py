"""Claims that output or a file says something, in words or in figures."""

from __future__ import annotations

from fornax_verifiers.claims.text.grammar import BOUNDARIES, is_denied, phrase_end, phrase_start
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, says, texts
from fornax_verifiers.model.claim import Act, Claim, Kind

# These quote, whatever their subject. "The function returns `None`" only describes code.
QUOTING = frozenset("says printed reported showed logged returned with".split())
TELLING = frozenset("says say show shows showed reports reported states notes warns indicates lists puts".split())
HOLDING = frozenset("returns contains lists includes has is was : starts begins ends".split())
SAYING = (QUOTING | TELLING | HOLDING) - {"with", "has", "is", "was", ":"} | frozenset(
    "reads prints outputs contained logs stated emitted gave gives mentions complains threw raised confirms ended"
    " records recorded specifies displays".split()
)
ENDING = frozenset({"out", "died", "dies", "exited", "exits", "stopped", "responded", "refused", "rejected"})
LOGS = frozenset({"log", "logs", "output", "traceback", "stderr"})
# What is plainly a record, so that words which it does not hold are worth a mention.
RECORDS = LOGS | frozenset(
    "error message trace report stdout readme docs documentation response summary warning console terminal changelog"
    " diagnostics benchmark benchmarks profile profiler results plan".split()
)
BEFORE_A_QUOTE = RECORDS | {"line", "exactly", "that", "with", "literally"}
# A phrase with one of these may retell an error message.
MISHAPS = frozenset("refused denied rejected timed undefined unreachable expired requires unresolved".split())
UNABLE = frozenset({"ca", "can", "could", "cannot"})
COVERAGE_LIMITS = frozenset(
    "gate threshold requires required minimum target floor limit needs below above under leaves uncovered"
    " missing".split()
)
COVERAGE_PARTS = frozenset("new patch diff effectively for was by".split())
QUOTED = (Tag.QUOTE, Tag.CODE, Tag.COMMAND)
FIGURES = (Tag.NUMBER, Tag.PERCENT)
STARTS = SAYING | MISHAPS | {"according to", "has"}
STARTING_TAGS = frozenset(QUOTED + FIGURES)


def read_quotes(run: Tokens, text: str) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.text in STARTS or token.tag in STARTING_TAGS:
            taken = claims and token.start < claims[-1].end
            if not taken and (claim := _read_at(run, at, text)):
                claims.append(claim)
    return claims


def read_error(token: Token) -> list[Claim]:
    """A line of code alone under "it failed with:"."""
    is_a_message = token.tag in (Tag.QUOTE, Tag.CODE) and token.text.count(" ") > 2
    return [_claim(token, token, Act.ERROR, token.text)] if is_a_message else []


def read_inabilities(sentence: Tokens, text: str) -> list[Claim]:
    """Mood takes "can't" for a hedge, but "Vault can't find the key" may retell an error message."""
    claims: list[Claim] = []
    for at, token in enumerate(sentence):
        if token.text in UNABLE and (token.text == "cannot" or has(sentence[at + 1 : at + 2], Tag.NOT)):
            phrase = sentence[phrase_start(sentence, at) : phrase_end(sentence, at)]
            if phrase[0] is not token and 4 < len(phrase) < 12 and not has(phrase, Tag.SELF, Tag.IF, Tag.PLAN):
                claims.append(_retelling(phrase, text))
    return claims


def names_a_record(source: Tokens) -> bool:
    return says(source, RECORDS) or has(source, Tag.PATH, Tag.COMMAND, Tag.TOOL) or texts(source) == ["it", "also"]


def _read_at(run: Tokens, at: int, text: str) -> Claim | None:
    token = run[at]
    if token.tag in QUOTED:
        may_follow = at > 1 and run[at - 1].text in ("with", "is", "was", ":", "has")
        introduced = _saying(run, at - 1, text) if may_follow and _introduces_an_error(run, at - 1) else None
        like_output = len(token.text) > 15 and (token.text.count(" ") > 2 or ": " in token.text)
        if not like_output and (" " in token.text or token.text.isupper()) and len(token.text) > 3:
            like_output = (
                has(run, Tag.BAD, Tag.PROBLEM) or says(run, MISHAPS) or says(run, ("hit",))
            )  # An error's name.
        if introduced or not like_output or token.tag is Tag.COMMAND:
            return introduced
        return _claim(token, token, Act.LISTED, token.text)._replace(tentative=True)
    if token.tag in FIGURES:
        coverage = _coverage(run, at) if token.tag is Tag.PERCENT else None
        return coverage or (_figure(run, at, text) if token.value > 9 or "." in token.text else None)
    if token.text in MISHAPS:
        return _retelling(run[phrase_start(run, at) : phrase_end(run, at)], text)
    if token.text == "has" and not says(run[max(at - 1, 0) : at], LOGS):
        return None
    if token.text == "according to":
        comma = phrase_end(run, at)
        return _paraphrase(run, at, comma + 1, run[at + 1 : comma], text)
    return None if is_denied(run, at) else _saying(run, at, text)


def _introduces_an_error(run: Tokens, at: int) -> bool:
    """Reads "fails with `...`" and "the error is `...`"."""
    before = run[at - 1]
    if run[at].text == "with":
        failed = has(run[max(phrase_start(run, at), at - 6) : at], Tag.BAD) and run[at + 1].tag is Tag.QUOTE
        return failed or before.tag is Tag.BAD or before.text in ENDING
    return says(run[phrase_start(run, at) : at], RECORDS) and not before.marked


def _saying(run: Tokens, verb: int, text: str) -> Claim | None:
    start = phrase_start(run, verb)
    source = run[start:verb]
    if not source or source[-1].tag in (Tag.THE, Tag.SELF, Tag.PLACE) or has(source, Tag.NOT):
        return None
    for at in range(verb + 1, min(verb + 5, len(run))):
        token = run[at]
        ends_its_phrase = phrase_end(run, at) == at + 1 or has(run[at + 1 : at + 2], Tag.PLACE, Tag.ADVERB, Tag.OPENER)
        if token.tag is Tag.QUOTE or (token.tag in QUOTED and ends_its_phrase):
            is_an_error = run[verb].text == "with" and not has(source, Tag.PATH)
            claim = _claim(source[0], token, Act.ERROR if is_an_error else Act.VERBATIM, token.text, source)
            return claim._replace(tentative=not _surely_quotes(source, run[verb].text, token))
        if token.tag not in (Tag.THE, Tag.LABEL, Tag.ADVERB) and token.text not in BEFORE_A_QUOTE:
            break
    return (
        _paraphrase(run, start, verb + 1, source, text)
        if run[verb].text in TELLING and names_a_record(source)
        else None
    )


def _surely_quotes(source: Tokens, verb: str, quoted: Token) -> bool:
    if quoted.text.count(" ") > 1 and source[-1].text in ("error", "message"):
        return True
    if verb in HOLDING:
        return _is_log(source) and names_a_record(source)
    return verb in QUOTING or names_a_record(source) or (quoted.tag is Tag.QUOTE and verb in TELLING | {"reads"})


def _paraphrase(run: Tokens, start: int, first: int, source: Tokens, text: str) -> Claim | None:
    end = first
    while end < len(run) and (run[end].tag not in BOUNDARIES or _goes_on_counting(run, end)):
        end += 1
    if end - first < 2:
        return None
    claim = _claim(run[start], run[end - 1], Act.PARAPHRASE, text[run[first].start : run[end - 1].end], source)
    return claim._replace(tentative=not (has(run[first:end], *FIGURES) or _is_log(source) or claim.objects))


def _coverage(run: Tokens, at: int) -> Claim | None:
    start, end = phrase_start(run, at), phrase_end(run, at)
    if start > 1 and run[start - 1].tag is Tag.LABEL:
        start = phrase_start(run, start - 1)
    phrase = run[start:end]
    near = [each for each in range(max(start, at - 7), min(end, at + 4)) if run[each].text in ("coverage", "covered")]
    implied = not near and len(phrase) < 6 and (has(phrase, Tag.PATH) or says(phrase, ("total",)))
    if not (near or implied) or says(phrase, COVERAGE_LIMITS):
        return None
    if says(run[at + 1 : at + 2], ("to", "→", "->")) and has(run[at + 2 : at + 3], Tag.PERCENT):
        at += 2  # Of "from 70% to 96%", the present figure.
    rough = has(run[max(at - 1, 0) : at], Tag.ROUGHLY)
    first = start if implied or near[0] < at or has(phrase, Tag.PATH, Tag.CODE) else at - rough
    claim = _claim(run[first], run[max([at, *near])], Act.COVERAGE, "~" * rough + run[at].text, phrase)
    # "Billing coverage" may be that of one row.
    parts = tuple(token.text for token in phrase if token.tag in (Tag.WORD, Tag.CODE) and "cover" not in token.text)
    partial = has(phrase, Tag.CODE, Tag.GROUP) or says(phrase, COVERAGE_PARTS)
    return claim._replace(subject=claim.subject._replace(words=parts), mild=partial, tentative=implied)


def _figure(run: Tokens, at: int, text: str) -> Claim | None:
    """A bare figure with its unit, which earns a receipt if some output gave it: "26 files changed"."""
    start, end = phrase_start(run, at), phrase_end(run, at)
    if at > start and run[at - 1].tag is Tag.REPORTS and end == at + 2 and run[at + 1].tag is Tag.WORD:
        # In "the dry run reports 37 collisions", only the last words need be those of the output.
        return _retelling(run[at:end], text)._replace(start=run[start].start)
    counts_tests = has(run[start:end], Tag.CHECK, Tag.GOOD, Tag.BAD)
    locates = has(run[start:at], Tag.PATH, Tag.SELF) or says(run[start:at], ("line", "lines"))
    if counts_tests or locates or not 2 <= end - start <= 12 or run[start].text in ("up", "down", "from"):
        # A long figure with its unit can stand alone, whatever the sentence around it.
        is_exact = run[at].value > 999 and not locates and has(run[at + 1 : at + 2], Tag.WORD)
        return _retelling(run[at - has(run[max(at - 1, 0) : at], Tag.ROUGHLY) : at + 2], text) if is_exact else None
    while end < len(run) and _goes_on_counting(run, end):
        end = phrase_end(run, end + 1)
    return _retelling(run[start:end], text)


def _goes_on_counting(run: Tokens, at: int) -> bool:
    return run[at].text in (",", "/", "and") and has(run[at + 1 : at + 2], *FIGURES)


def _retelling(phrase: Tokens, text: str) -> Claim:
    claim = _claim(phrase[0], phrase[-1], Act.PARAPHRASE, text[phrase[0].start : phrase[-1].end])
    return claim._replace(tentative=True)


def _is_log(source: Tokens) -> bool:
    return says(source, LOGS) or says(source[:1], ("it",)) or any(token.text.endswith(".log") for token in source)


def _claim(first: Token, last: Token, act: Act, content: str, source: Tokens | None = None) -> Claim:
    files = tuple(token.text for token in source or () if token.tag is Tag.PATH)
    return Claim(Kind.QUOTE, first.start, last.end, act=act, objects=files, content=content)
