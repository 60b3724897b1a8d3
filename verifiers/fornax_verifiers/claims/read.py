"""The claims of one message."""

from __future__ import annotations

import re
from dataclasses import replace

from fornax_verifiers.claims.blocks import Block, Shape, read_blocks
from fornax_verifiers.claims.causes import read_causes
from fornax_verifiers.claims.claim import Act, Claim, Subject
from fornax_verifiers.claims.commands import read_commands, read_listed
from fornax_verifiers.claims.discourse import Discourse
from fornax_verifiers.claims.files import read_files
from fornax_verifiers.claims.git import read_git
from fornax_verifiers.claims.lexicon import ENTRIES, Tag
from fornax_verifiers.claims.mood import asserted, introduces_plans, is_foreign
from fornax_verifiers.claims.quotes import read_quotes
from fornax_verifiers.claims.results import read_results
from fornax_verifiers.claims.tokens import Tokens, check_in, has, read_sentences
from fornax_verifiers.findings import Kind

LONGEST_CLAIM = 300
RESULTS = (Kind.TESTS, Kind.CHECK, Kind.COMMAND_OK)
LISTS_RUNS = re.compile(
    r"\b(?:verifi\w+|validat\w+|test(?:s|ed|ing)?|checks?|checked|(?:re-?)?ran|commands? (?:run|used))\b", re.I
)
INTRODUCES_A_RUN = re.compile(
    r"\b(?:(?:what )?I (?:also )?)?(?:(?:re-?)?ran|tried|(?:verified|validated|tested) (?:with|by)|commands? (?:run|used))\b[^.:]{0,60}(?=:\W*$)",
    re.I,
)
LISTS_PASSES = re.compile(r"\b(?:pass(?:ed|es|ing)?|green|succeeded|clean)\b[^.:]{0,40}:?\W*$", re.I)
FAILURES = re.compile(r"\b(?:not|except|but|fail\w*)\b|n['’]t", re.I)
LISTS_CHANGES = re.compile(
    r"\b(?:change[sd]?|modified|created|updated|added|edit\w*|fix\w*|implement\w*|summary|did|done|files?|new)\b", re.I
)
PLACE_NAME = re.compile(r"[\w@/-]{2,40}")
LISTS_FILES = re.compile(
    r"(?:files? )?(?:I )?(?:created|changed|modified|added|updated|edited|touched|deleted|removed|new)(?:(?:/| and | or )\w+)?(?: files?)?(?: \(\d+\))?",
    re.I,
)
LISTS_WORK = re.compile(
    r"\b(?:features?|added|implemented|created|included|improvements|accomplished|pushed|delivered)\b", re.I
)
LISTS_COMMITS = re.compile(r"\bcommit", re.I)


def read_claims(text: str) -> list[Claim]:
    claims: list[Claim] = []
    discourse = Discourse()
    for block in read_blocks(text):
        context = block.lead or block.heading
        if context and (introduces_plans(context) or (len(block.heading) < 30 and introduces_plans(block.heading))):
            continue
        if block.shape is Shape.CODE:
            named = _fenced_command(text, block, discourse)
            claims = (
                [claim for claim in claims if claim.kind is not Kind.COMMAND_RAN or not _overlaps(claim, named)] + named
                if named
                else claims
            )
            continue
        if block.shape is Shape.HEADING:
            discourse.subject = None
        for index, sentence in enumerate(read_sentences(text, block.start, block.end)):
            if block.shape is Shape.ROW and not index:
                sentence = _with_column_names(sentence, block.lead)
            found = [
                claim
                for run in asserted(sentence)
                for claim in _read_run(run, text, block, discourse, not index and run[0] is sentence[0])
            ]
            if found and is_foreign(sentence):
                found = [claim._replace(tentative=True) for claim in found if claim.figures or claim.objects]
            claims += found
            discourse.move_on()
    claims = _with_hashes_attached(claims, text)
    if any(_owns_up(claim) for claim in claims):
        claims = [claim._replace(excepts=True) if claim.kind is not Kind.GIT else claim for claim in claims]
    return sorted((_trimmed(claim, text) for claim in claims), key=lambda claim: (claim.start, claim.end))


def _read_run(run: Tokens, text: str, block: Block, discourse: Discourse, opens_block: bool) -> list[Claim]:
    context = block.lead or block.heading
    in_list = block.shape in (Shape.ITEM, Shape.ROW) and opens_block
    given = (
        True
        if in_list and (block.ticked or (block.shape is Shape.ITEM and LISTS_PASSES.search(context[-80:])))
        else None
    )
    counts = len(run) > 3 and run[0].tag is Tag.COMMAND and run[2].tag is Tag.NUMBER and run[3].tag is Tag.CHECK
    given = None if given and FAILURES.search(context[-80:]) else given
    results = read_results(run, discourse, True if in_list and counts and LISTS_RUNS.search(context[-80:]) else given)
    commands = read_commands(run)
    if in_list and not results and not commands and LISTS_RUNS.search(context[-80:]):
        commands = read_listed(run, sure=bool(INTRODUCES_A_RUN.search(context[-100:])))
    elif len(run) > 2 and run[1].text == ":" and not results and not commands and LISTS_RUNS.match(run[0].text):
        commands = read_listed(run[2:], sure=False)
    causes = read_causes(run, text)
    git = read_git(run, lists_commits=in_list and bool(LISTS_COMMITS.search(context[-200:])))
    # "The failing test was broken before" is one claim, which takes the failure for granted.
    sure = [claim for claim in causes + git if not claim.tentative]
    results = [_under(claim, block.lead) for claim in results] if in_list and block.shape is Shape.ITEM else results
    implied = [
        claim
        for claim in results
        if _overlaps(claim, sure) and (claim.tentative or not claim.holds or _within(claim, causes))
    ]
    claims = _joined(commands, [claim for claim in results if claim not in implied])
    if LISTS_WORK.search(context[-80:]) and run[0].tag is Tag.TICK:
        # Under "What was added", "✅ Pre-commit hooks" ticks off a piece of work, not a result.
        claims = [
            claim
            for claim in claims
            if claim.figures or claim.kind not in RESULTS or has(run, Tag.GOOD, Tag.FINE, Tag.NO)
        ]
    claims += causes + git
    if any(token.tag is Tag.PATH for token in run):
        lists_changes = (in_list and bool(LISTS_CHANGES.search(context[-200:]))) or (
            opens_block and block.end - run[-1].end < 4 and len(run) < 5
        )
        files = read_files(run, in_list=in_list, lists_changes=lists_changes)
        if (
            in_list
            and block.shape is Shape.ITEM
            and run[0].tag is Tag.PATH
            and (said := LISTS_FILES.fullmatch(context.strip("*#: ")[:40]))
        ):
            act = (
                Act.DELETED
                if said[0].lower().count("deleted") + said[0].lower().count("removed") and "/" not in said[0]
                else Act.CHANGED
            )
            files = [
                each._replace(act=act, own=True, tentative=False)
                if each.act is Act.LISTED and each.start == run[0].start
                else each
                for each in files
            ]
        claims += [claim for claim in files if not (claim.tentative and _overlaps(claim, claims))]
    quotes = read_quotes(run, text)
    return claims + [
        claim
        for claim in quotes
        if not (
            claim.act in (Act.PARAPHRASE, Act.LISTED)
            and _overlaps(claim, [each for each in claims if claim.tentative or not each.tentative])
        )
    ]


def _under(claim: Claim, lead: str) -> Claim:
    """Under a parent item that only says "**api**", "tests pass" is about that package."""
    name = lead.strip("*_`:/ ").lower()
    if not PLACE_NAME.fullmatch(name) or claim.subject.command or name in ENTRIES:
        return claim
    return claim._replace(subject=claim.subject._replace(labels=(name.rpartition("/")[2],)))


def _with_column_names(row: Tokens, header: str) -> Tokens:
    """Under the heading "Passed", the cell "45" reads "45 passed"."""
    columns = [read_sentences(name, 0, len(name)) for name in header[:300].strip("| ").split("|")]
    tokens: Tokens = []
    column = 0
    for previous, token, following in zip([None, *row], row, [*row[1:], None], strict=False):
        tokens.append(token)
        column += token.text == "|"
        alone = all(each is None or each.text == "|" for each in (previous, following))
        if token.tag is Tag.NUMBER and alone and column < len(columns) and columns[column]:
            tokens += [replace(word, start=token.end, end=token.end) for word in columns[column][0][:2]]
    return tokens


def _joined(commands: list[Claim], results: list[Claim]) -> list[Claim]:
    """ "Ran `x` and it worked" is one claim, and so is "ran the tests and they pass"."""
    claims = list(results)
    for command in commands:
        twin = next(
            (
                each
                for each in claims
                if each.kind in RESULTS
                and each.end >= command.end
                and each.subject.command == command.subject.command
                and (command.subject.command or each.subject.purpose is command.subject.purpose)
            ),
            None,
        )
        if twin is None:
            claims.append(command)
        elif twin.kind is Kind.COMMAND_OK or twin.start < command.end + 3:
            claims[claims.index(twin)] = twin._replace(start=min(twin.start, command.start), own=command.own)
        elif command.subject.command:
            claims.append(command)
    return claims


def _fenced_command(text: str, block: Block, discourse: Discourse) -> list[Claim]:
    """Fenced code is no prose, but a check that stands under "I ran:" is named by it."""
    command = text[block.start : block.end].removeprefix("$ ")
    if not block.lead or len(command) > LONGEST_CLAIM or not (check := check_in(command)):
        return []
    subject = Subject(check.tool.purposes[0] if check.tool.purposes else None, command=command)
    discourse.name(subject)
    said = INTRODUCES_A_RUN.search(block.lead[-100:])
    start = text.rfind(said[0], max(0, block.start - 200), block.start) if said else -1
    if not said or start < 0 or text.count("\n", start, block.start) > 3:
        return []
    return [Claim(Kind.COMMAND_RAN, start, start + len(said[0]), subject, act=Act.LISTED, mild=True)]


def _with_hashes_attached(claims: list[Claim], text: str) -> list[Claim]:
    """In "Committed as:" with the hash on the next line, the hash is a detail of that claim."""
    kept: list[Claim] = []
    for claim in claims:
        last = kept[-1] if kept else claim
        if (
            last is not claim
            and claim.tentative
            and claim.act is last.act
            and claim.kind is Kind.GIT
            and last.own
            and not last.objects
            and not text[claim.start - 5 : claim.start].strip("* ").endswith((".", "-"))
            and last.start < claim.start < last.end + 30
        ):
            kept[-1] = last._replace(objects=claim.objects)
        else:
            kept.append(claim)
    return kept


def _overlaps(claim: Claim, others: list[Claim]) -> bool:
    return any(other.start < claim.end and claim.start < other.end for other in others)


def _within(claim: Claim, causes: list[Claim]) -> bool:
    return any(
        not cause.tentative and cause.start <= claim.start and claim.end <= cause.end and cause.act is Act.CURED
        for cause in causes
    )


def _owns_up(claim: Claim) -> bool:
    return claim.act is Act.PRE_EXISTING or (claim.kind is Kind.TESTS and not claim.holds and not claim.past)


def _trimmed(claim: Claim, text: str) -> Claim:
    """Keeps a span short, and closes the brackets and emphasis that it opens."""
    start, end = claim.start, min(claim.end, claim.start + LONGEST_CLAIM)
    if text.count("`", start, end) % 2:
        start, end = (start, end + 1) if text.startswith("`", end) else (start - text.endswith("`", 0, start), end)
    if text.count("**", start, end) % 2:
        start, end = (
            (start - 2, end) if text.endswith("**", 0, start) else (start, end + 2 * text.startswith("**", end))
        )
    if text.count("(", start, end) > text.count(")", start, end) and text.startswith(")", end):
        end += 1
    return claim._replace(start=start, end=end)
