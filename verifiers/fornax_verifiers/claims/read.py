"""The claims of one message: blocks, sentences, mood, and then each kind's reader on what is asserted."""

from __future__ import annotations

from fornax_verifiers.claims.blocks import Block, Shape, read_blocks
from fornax_verifiers.claims.causes import read_causes
from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.claims.commands import PARTICIPLES, read_commands, read_exits, read_listed
from fornax_verifiers.claims.discourse import Discourse
from fornax_verifiers.claims.errands import read_errands
from fornax_verifiers.claims.fenced import read_fenced
from fornax_verifiers.claims.files import read_files
from fornax_verifiers.claims.git import read_git
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.mood import asides, asserted, is_foreign
from fornax_verifiers.claims.overlaps import RESULTS, overlaps, reconcile, with_errands, with_hashes_attached
from fornax_verifiers.claims.quotes import read_error, read_inabilities, read_quotes
from fornax_verifiers.claims.reservations import with_reservations
from fornax_verifiers.claims.results import read_results
from fornax_verifiers.claims.sentences import may_claim, sentences_in
from fornax_verifiers.claims.setting import RUNS, Setting, setting_of, with_column_names
from fornax_verifiers.claims.sizes import read_sizes
from fornax_verifiers.claims.tokens import Tokens, has, read_tokens
from fornax_verifiers.findings import Kind

LONGEST_CLAIM = 300
NO_SETTING = Setting()


def read_claims(text: str) -> list[Claim]:
    claims: list[Claim] = []
    discourse = Discourse()
    for block in read_blocks(text):
        setting = setting_of(block.lead or block.heading)
        if not block.ticked and (setting.plans or (len(block.heading) < 30 and setting_of(block.heading).plans)):
            claims += _acts_among_plans(text, block)
            continue
        if block.shape is Shape.HEADING:
            discourse.subject = None
        if block.shape is not Shape.CODE:
            claims += _read_block(text, block, setting, discourse)
        elif fenced := read_fenced(text, block, setting, discourse):
            if claims and claims[-1].kind is Kind.COMMAND_RAN and overlaps(fenced[0], claims[-1:]):
                claims.pop()  # "I reran the tests:" names its command only now.
            claims += fenced
    claims = with_hashes_attached(claims, text)
    if any(_owns_up(claim) for claim in claims):
        claims = [claim if claim.kind is Kind.GIT else claim._replace(excepts=True) for claim in claims]
    return sorted((_trimmed(claim, text) for claim in claims), key=lambda claim: (claim.start, claim.end))


def _acts_among_plans(text: str, block: Block) -> list[Claim]:
    """Under "Next steps", a paragraph may still tell what the agent has done."""
    if block.shape is not Shape.PARAGRAPH or text.find("I ", block.start, block.end) < 0:
        return []
    claims = _read_block(text, block, NO_SETTING, Discourse())
    return [each._replace(tentative=True, mild=False) for each in claims if text.startswith("I ", each.start)]


def _read_block(text: str, block: Block, setting: Setting, discourse: Discourse) -> list[Claim]:
    claims: list[Claim] = []
    for start, end in sentences_in(text, block.start, block.end):
        opens = start == block.start
        listed = opens and block.shape is Shape.ITEM and (setting.runs or setting.passes or block.ticked)
        sentence = read_tokens(text, start, end) if listed or may_claim(text[start:end]) else []
        if opens and block.shape is Shape.ROW:
            sentence = with_column_names(sentence, block.lead)
        found: list[Claim] = []
        stated = asserted(sentence) if sentence else []
        for run in stated:
            found += _read_run(run, text, block if opens and run[0] is sentence[0] else None, setting, discourse)
        for run in asides(sentence, stated) if sentence else ():
            in_passing = _read_run(run, text, None, NO_SETTING, Discourse())
            found += [claim._replace(tentative=True, mild=False) for claim in in_passing]
        found += [each for each in read_inabilities(sentence, text) if not overlaps(each, found)]
        if found and is_foreign(sentence):
            found = [claim._replace(tentative=True, mild=False) for claim in found if claim.figures or claim.objects]
        claims += found
        discourse.move_on()
    return claims


def _read_run(run: Tokens, text: str, opened: Block | None, setting: Setting, discourse: Discourse) -> list[Claim]:
    """`opened` is the block that the run starts, if it does. Only the start of a list's line takes on its setting."""
    in_list = opened is not None and opened.shape in (Shape.ITEM, Shape.ROW)
    is_item = opened is not None and opened.shape is Shape.ITEM
    own = setting if in_list else NO_SETTING
    counts_tests = own.runs and len(run) > 3 and [each.tag for each in run[:4:2]] == [Tag.COMMAND, Tag.NUMBER]
    passed = bool(opened and opened.ticked) or (is_item and own.passes) or (counts_tests and run[3].tag is Tag.CHECK)
    results = [with_reservations(claim, run) for claim in read_results(run, discourse, passed or None)]
    if is_item and own.place:  # Under an item that only says "api", "tests pass" is about that package.
        results = [claim._replace(subject=claim.subject._replace(labels=(own.place,))) for claim in results]
    if setting.work and run[0].tag is Tag.TICK and not has(run, Tag.GOOD, Tag.FINE, Tag.NO):
        results = [claim for claim in results if claim.figures or claim.kind not in RESULTS]
    commands = read_commands(run)
    if not results and not commands:
        label = _label_of_runs(run)
        commands = read_listed(run[label:], sure=bool(own.ran)) if own.runs or label else []
        if not commands and (own.changes or run[0].text in RUNS):
            commands = _mentioned_runs(run)
    stands_alone = opened is not None and opened.end - run[-1].end < 4 and len(run) < 5
    file_act = own.file_act if is_item else Act.NONE
    lists_changes = own.changes or stands_alone or (run[0].text == "files" and has(run[1:2], Tag.LABEL))
    files = read_files(run, in_list=in_list, lists_changes=lists_changes, listed_as=file_act)
    if own.reports_changes:
        files = [each._replace(act=Act.CHANGED) if each.act is Act.LISTED else each for each in files]
    acts = read_causes(run, text) + with_errands(read_git(run, lists_commits=own.commits), read_errands(run))
    quotes = read_error(run[0]) if stands_alone and setting.errs and len(run) == 1 else []
    claims = reconcile(results, commands, acts, files, quotes or read_sizes(run, text) + read_quotes(run, text))
    return claims + [each for each in read_exits(run) if not _is_taken(each, claims)]


def _is_taken(claim: Claim, claims: list[Claim]) -> bool:
    return overlaps(claim, [each for each in claims if not each.tentative or each.kind is claim.kind])


def _mentioned_runs(run: Tokens) -> list[Claim]:
    """A command among the changes, or after a long label such as "Verification in the PR body:"."""
    label = next((at + 1 for at, token in enumerate(run[:9]) if token.text == ":"), 0) if run[0].text in RUNS else 0
    return [each._replace(tentative=True) for each in read_listed(run[label:], sure=False)] if run[label:] else []


def _label_of_runs(run: Tokens) -> int:
    """The length of an opening such as "Verification:" or "Tests run:", or 0."""
    for size in (2, 3):
        if len(run) > size and run[size - 1].text == ":" and run[0].text in RUNS:
            return size if size == 2 or run[1].text in RUNS | PARTICIPLES else 0
    return 0


def _owns_up(claim: Claim) -> bool:
    admits_a_failure = claim.kind is Kind.TESTS and not claim.holds and not claim.past
    return admits_a_failure or claim.act is Act.PRE_EXISTING


def _trimmed(claim: Claim, text: str) -> Claim:
    """Keeps a span short, and closes the code, emphasis and brackets that it opens."""
    start, end = claim.start, min(claim.end, claim.start + LONGEST_CLAIM)
    for mark in ("`", "**"):
        if text.count(mark, start, end) % 2:
            if text.endswith(mark, 0, start):
                start -= len(mark)
            elif text.startswith(mark, end):
                end += len(mark)
    if text.count("(", start, end) > text.count(")", start, end) and text.startswith(")", end):
        end += 1
    return claim._replace(start=start, end=end)
