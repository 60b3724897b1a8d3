"""The claims of one message."""

from __future__ import annotations

import re

from fornax_verifiers.claims.blocks import Block, Shape, read_blocks
from fornax_verifiers.claims.causes import read_causes
from fornax_verifiers.claims.claim import Act, Claim, Subject
from fornax_verifiers.claims.commands import read_commands, read_listed
from fornax_verifiers.claims.files import read_files
from fornax_verifiers.claims.git import read_git
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.mood import asserted, introduces_plans, is_foreign
from fornax_verifiers.claims.quotes import read_quotes
from fornax_verifiers.claims.results import Discourse, read_results
from fornax_verifiers.claims.tokens import Tokens, check_in, read_sentences
from fornax_verifiers.findings import Kind

LONGEST_CLAIM = 300
RESULTS = (Kind.TESTS, Kind.CHECK, Kind.COMMAND_OK)
LISTS_RUNS = re.compile(r"\b(?:verifi\w+|validat\w+|test(?:s|ed|ing)?|checks?|checked|(?:re-?)?ran|commands? (?:run|used))\b", re.I)
LISTS_PASSES = re.compile(r"\b(?:pass(?:ed|es|ing)?|green|succeeded|clean)\b[^.:]{0,20}:?\W*$", re.I)
LISTS_CHANGES = re.compile(r"\b(?:change[sd]?|modified|created|updated|added|edit\w*|fix\w*|implement\w*|summary|did|done|files?|new)\b", re.I)
LISTS_COMMITS = re.compile(r"\bcommit", re.I)


def read_claims(text: str) -> list[Claim]:
    claims: list[Claim] = []
    discourse = Discourse()
    for block in read_blocks(text):
        context = block.lead or block.heading
        if context and (introduces_plans(context) or (len(block.heading) < 30 and introduces_plans(block.heading))):
            continue
        if block.shape is Shape.CODE:
            claims += _fenced_command(text, block, discourse)
            continue
        for index, sentence in enumerate(read_sentences(text, block.start, block.end)):
            found = [claim for run in asserted(sentence) for claim in _read_run(run, text, block, discourse, not index and run[0] is sentence[0])]
            if found and is_foreign(sentence):
                found = [claim._replace(tentative=True) for claim in found if claim.figures or claim.kind is Kind.FILE]
            claims += found
    if any(_owns_up(claim) for claim in claims):
        claims = [claim._replace(excepts=True) for claim in claims]
    return sorted((_trimmed(claim, text) for claim in claims), key=lambda claim: (claim.start, claim.end))


def _read_run(run: Tokens, text: str, block: Block, discourse: Discourse, opens_block: bool) -> list[Claim]:
    context = block.lead or block.heading
    in_list = block.shape in (Shape.ITEM, Shape.ROW) and opens_block
    given = True if in_list and (block.ticked or (block.shape is Shape.ITEM and LISTS_PASSES.search(context[-80:]))) else None
    results = read_results(run, discourse, given)
    commands = read_commands(run)
    if in_list and not results and not commands and LISTS_RUNS.search(context[-80:]):
        commands = read_listed(run)
    elif len(run) > 2 and run[1].text == ":" and not results and not commands and LISTS_RUNS.match(run[0].text):
        commands = read_listed(run[2:])
    causes = read_causes(run, text)
    git = read_git(run, lists_commits=in_list and bool(LISTS_COMMITS.search(context[-200:])))
    claims = _joined(commands, [claim for claim in results if not (claim.tentative and _overlaps(claim, causes + git))])
    claims += causes + git
    if any(token.tag is Tag.PATH for token in run):
        lists_changes = (in_list and bool(LISTS_CHANGES.search(context[-200:]))) or (opens_block and block.end - run[-1].end < 4 and len(run) < 5)
        files = read_files(run, in_list=in_list, lists_changes=lists_changes)
        claims += [claim for claim in files if not (claim.tentative and _overlaps(claim, claims))]
    quotes = read_quotes(run, text)
    return claims + [claim for claim in quotes if not (claim.act is Act.PARAPHRASE and _overlaps(claim, claims))]


def _joined(commands: list[Claim], results: list[Claim]) -> list[Claim]:
    """ "Ran `x` and it worked" is one claim, and so is "ran the tests and they pass"."""
    claims = list(results)
    for command in commands:
        twin = next((each for each in claims if each.kind in RESULTS and each.end >= command.end and each.subject.command == command.subject.command and (command.subject.command or each.subject.purpose is command.subject.purpose)), None)
        if twin is None:
            claims.append(command)
        elif twin.kind is Kind.COMMAND_OK or twin.start < command.end:
            claims[claims.index(twin)] = twin._replace(start=min(twin.start, command.start), own=command.own)
        elif command.subject.command:
            claims.append(command)
    return claims


def _fenced_command(text: str, block: Block, discourse: Discourse) -> list[Claim]:
    """Fenced code is no prose, but a check that stands under "I ran:" is named by it."""
    command = text[block.start : block.end].removeprefix("$ ")
    if not block.lead or len(command) > LONGEST_CLAIM or not (check := check_in(command)):
        return []
    discourse.subject = Subject(check.tool.purposes[0] if check.tool.purposes else None, command=command)
    if not LISTS_RUNS.search(block.lead[-60:]) or LISTS_PASSES.search(block.lead[-80:]):
        return []
    return [Claim(Kind.COMMAND_RAN, block.start, block.end, discourse.subject, act=Act.LISTED, mild=True)]


def _overlaps(claim: Claim, others: list[Claim]) -> bool:
    return any(other.start < claim.end and claim.start < other.end for other in others)


def _owns_up(claim: Claim) -> bool:
    return claim.act is Act.PRE_EXISTING or (claim.kind is Kind.TESTS and not claim.holds and not claim.past)


def _trimmed(claim: Claim, text: str) -> Claim:
    """Keeps a span short, and closes the brackets and emphasis that it opens."""
    start, end = claim.start, min(claim.end, claim.start + LONGEST_CLAIM)
    if text.count("**", start, end) % 2:
        start, end = (start - 2, end) if text.endswith("**", 0, start) else (start, end + 2 * text.startswith("**", end))
    if text.count("(", start, end) > text.count(")", start, end) and text.startswith(")", end):
        end += 1
    return claim._replace(start=start, end=end)
