"""Claims that output or a file says something, in words or in figures."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.claims.grammar import BOUNDARIES, is_denied, phrase_end, phrase_start
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.tokens import Tokens
from fornax_verifiers.findings import Kind

SAYING = frozenset(
    "says say show reads shows showed reports reported prints printed outputs contains contained logs logged states stated"
    " returned returns emitted gave gives lists mentions notes warns complains threw raised confirms indicates"
    " puts ends ended starts begins includes records recorded specifies displays spells".split()
)
# What is plainly a record, so that words which it does not hold are worth a mention.
RECORDS = frozenset(
    "log logs output error message traceback trace report stderr stdout readme docs documentation response summary"
    " warning console terminal changelog diagnostics benchmark benchmarks profile profiler results".split()
)
# A phrase with one of these may retell an error message.
MISHAPS = frozenset("refused denied rejected timed undefined unreachable expired".split())
QUOTED = frozenset({Tag.QUOTE, Tag.CODE, Tag.COMMAND})
FIGURES = frozenset({Tag.NUMBER, Tag.PERCENT})
COVERAGE_LIMITS = frozenset(
    "gate threshold requires required minimum target floor limit needs below above under".split()
)


def read_quotes(run: Tokens, text: str) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if claims and token.start < claims[-1].end:
            continue
        claim = None
        if token.tag is Tag.PERCENT:
            claim = _coverage(run, at)
        elif not token.marked and (token.text in SAYING or _introduces_an_error(run, at)) and not is_denied(run, at):
            claim = _saying(run, at, text)
        elif token.text == "according to" and at + 1 < len(run):
            comma = phrase_end(run, at)
            claim = _paraphrase(run, at, comma + 1, run[at + 1 : comma], text)
        if claim is None and token.tag in FIGURES and (token.value > 9 or "." in token.text):
            claim = _figure(run, at, text)
        elif claim is None and token.text in MISHAPS and not token.marked:
            claim = _in_other_words(run, phrase_start(run, at), phrase_end(run, at), text)
        elif claim is None and token.tag in (Tag.QUOTE, Tag.CODE) and _looks_like_output(token.text):
            claim = Claim(Kind.QUOTE, token.start, token.end, act=Act.LISTED, content=token.text, tentative=True)
        if claim is not None:
            claims.append(claim)
    return claims


def _looks_like_output(words: str) -> bool:
    return len(words) > 15 and (words.count(" ") > 2 or ": " in words)


def _introduces_an_error(run: Tokens, at: int) -> bool:
    """Reads "fails with `...`" and "the error is `...`"."""
    if not at or at + 1 == len(run) or run[at + 1].tag not in QUOTED:
        return False
    before = run[at - 1]
    return (
        run[at].text == "with"
        and (before.tag is Tag.BAD or before.text in ("out", "died", "dies", "exited", "exits", "stopped", "responded"))
    ) or (
        run[at].text in ("is", "was", ":", "has")
        and names_a_record(run[phrase_start(run, at) : at] or [before])
        and before.tag not in (Tag.PATH, Tag.COMMAND, Tag.TOOL)
    )


def _saying(run: Tokens, verb: int, text: str) -> Claim | None:
    start = phrase_start(run, verb)
    source = run[start:verb]
    if not source or source[-1].tag in (Tag.THE, Tag.SELF, Tag.PLACE):
        return None
    for at in range(verb + 1, min(verb + 5, len(run))):
        token = run[at]
        if token.tag in QUOTED:
            whole = (
                token.tag is Tag.QUOTE or phrase_end(run, at) == at + 1 or run[at + 1].tag in (Tag.PLACE, Tag.ADVERB)
            )
            if not whole:
                break
            claim = Claim(
                Kind.QUOTE, source[0].start, token.end, act=Act.VERBATIM, objects=_files(source), content=token.text
            )
            # "The function returns `None`" describes code; only a record, or a verb in the past, quotes.
            quotes = names_a_record(source) or run[verb].text in (
                "with",
                "says",
                "printed",
                "reported",
                "showed",
                "logged",
                "returned",
            )
            quotes |= token.tag is Tag.QUOTE and run[verb].text in ("reports", "shows", "reads", "states", "warns")
            if token.text.count(" ") > 1 and source[-1].text in ("error", "message"):
                return claim
            return claim._replace(
                tentative=not quotes
                or (
                    run[verb].text
                    in ("returns", "contains", "lists", "includes", "has", "is", "was", ":", "starts", "begins", "ends")
                    and not _is_log(source)
                )
            )
        if token.tag not in (Tag.THE, Tag.LABEL, Tag.ADVERB) and token.text not in RECORDS | {
            "line",
            "exactly",
            "that",
            "with",
            "literally",
        }:
            break
    if run[verb].text in (
        "puts",
        "lists",
        "says",
        "say",
        "show",
        "shows",
        "showed",
        "reports",
        "reported",
        "states",
        "notes",
        "warns",
        "indicates",
    ):
        return _paraphrase(run, start, verb + 1, source, text) if names_a_record(source) else None
    return None


def _paraphrase(run: Tokens, start: int, first: int, source: Tokens, text: str) -> Claim | None:
    end = first
    while end < len(run) and (
        run[end].tag not in BOUNDARIES
        or (run[end].text in (",", "and") and end + 1 < len(run) and run[end + 1].tag in FIGURES)
    ):
        end += 1
    if end - first < 2:
        return None
    content = text[run[first].start : run[end - 1].end]
    claim = Claim(
        Kind.QUOTE, run[start].start, run[end - 1].end, act=Act.PARAPHRASE, objects=_files(source), content=content
    )
    return claim._replace(
        tentative=not any(token.tag in FIGURES for token in run[first:end])
        and not _is_log(source)
        and not _files(source)
    )


def _coverage(run: Tokens, at: int) -> Claim | None:
    start, end = phrase_start(run, at), phrase_end(run, at)
    if start > 1 and run[start - 1].tag is Tag.LABEL:
        start = phrase_start(run, start - 1)
    near = [
        index for index in range(max(start, at - 7), min(end, at + 4)) if run[index].text in ("coverage", "covered")
    ]
    if not near or any(token.text in COVERAGE_LIMITS for token in run[start:end]):
        return None
    if at + 2 < len(run) and run[at + 1].text in ("to", "→", "->") and run[at + 2].tag is Tag.PERCENT:
        at += 2  # Of "from 70% to 96%", the present figure.
    files = _files(run[start:end])
    first = start if files or near[0] < at else at - (at > 0 and run[at - 1].tag is Tag.ROUGHLY)
    rough = "~" if run[at - 1].tag is Tag.ROUGHLY else ""
    claim = Claim(
        Kind.QUOTE,
        run[first].start,
        run[max(at, near[-1])].end,
        act=Act.COVERAGE,
        objects=files,
        content=rough + run[at].text,
    )
    partial = any(
        token.tag in (Tag.CODE, Tag.GROUP) or token.text in ("new", "patch", "diff", "effectively", "for", "was", "by")
        for token in run[start:end]
    )
    return claim._replace(mild=partial)


def _figure(run: Tokens, at: int, text: str) -> Claim | None:
    """A bare figure with its unit, which earns a receipt if some output gave it: "26 files changed"."""
    start, end = phrase_start(run, at), phrase_end(run, at)
    if (
        run[start].text in ("up", "down", "from")
        or end - start > 12
        or end - start < 2
        or any(
            token.tag in (Tag.CHECK, Tag.GOOD, Tag.BAD, Tag.PATH, Tag.SELF) or token.text in ("line", "lines")
            for token in run[start:at]
        )
    ):
        return None
    if any(token.tag in (Tag.CHECK, Tag.GOOD, Tag.BAD) for token in run[at:end]):
        return None
    while end + 1 < len(run) and run[end].text in (",", "/") and run[end + 1].tag is Tag.NUMBER:
        end = phrase_end(run, end + 1)
    return _in_other_words(run, start, end, text)


def _in_other_words(run: Tokens, start: int, end: int, text: str) -> Claim:
    first, last = run[start].start, run[end - 1].end
    return Claim(Kind.QUOTE, first, last, act=Act.PARAPHRASE, content=text[first:last], tentative=True)


def _is_log(source: Tokens) -> bool:
    return any(
        token.text in ("log", "logs", "output", "traceback", "stderr") or token.text.endswith(".log")
        for token in source
    ) or any(token.text == "it" for token in source[:1])


def names_a_record(source: Tokens) -> bool:
    return any(token.text in RECORDS or token.tag in (Tag.PATH, Tag.COMMAND, Tag.TOOL) for token in source) or [
        token.text for token in source
    ] == ["it", "also"]


def _files(tokens: Tokens) -> tuple[str, ...]:
    return tuple(token.text for token in tokens if token.tag is Tag.PATH)
