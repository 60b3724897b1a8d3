"""The claims of one message: blocks, sentences, mood, and then each kind's reader on what is asserted."""

from __future__ import annotations

from fornax_verifiers.claims.dispatch import read_run
from fornax_verifiers.claims.kinds.fenced import read_fenced
from fornax_verifiers.claims.kinds.quotes import read_inabilities
from fornax_verifiers.claims.modifiers import is_only_a_modifier
from fornax_verifiers.claims.overlaps import overlaps, with_hashes_attached
from fornax_verifiers.claims.text.antecedents import Discourse
from fornax_verifiers.claims.text.blocks import Block, Shape, read_blocks
from fornax_verifiers.claims.text.heading_context import NO_SETTING, Setting, setting_of, with_column_names
from fornax_verifiers.claims.text.mood import asides, asserted, is_foreign
from fornax_verifiers.claims.text.sentences import sentences_in
from fornax_verifiers.claims.text.tokens import Tokens, read_tokens
from fornax_verifiers.claims.unread_words import with_unread_words
from fornax_verifiers.model.claim import Act, Claim, Kind

LONGEST_CLAIM = 300
PARAGRAPH, HEADING, ITEM, ROW, CODE = Shape


def read_claims(text: str) -> list[Claim]:
    claims: list[Claim] = []
    discourse = Discourse()
    for block in read_blocks(text):
        setting = setting_of(block.lead or block.heading)
        titles = (title for title in (block.heading, *block.above) if 0 < len(title) < 30)
        if not block.ticked and (setting.plans or any(setting_of(title).plans for title in titles)):
            claims += _acts_among_plans(text, block)
            continue
        if block.shape is HEADING:
            discourse.subject = None
        if block.shape is not CODE:
            claims += _read_block(text, block, setting, discourse)
        elif fenced := read_fenced(text, block, setting, discourse):
            if claims and claims[-1].kind is Kind.COMMAND_RAN and overlaps(fenced[0], claims[-1:]):
                claims.pop()  # "I reran the tests:" names its command only now.
            claims += fenced
    if not claims:
        return claims
    claims = with_hashes_attached(claims, text)
    if any(_owns_up(claim) for claim in claims):
        claims = [claim if claim.kind is Kind.GIT else claim._replace(excepts=True) for claim in claims]
    return sorted((_trimmed(claim, text) for claim in claims), key=lambda claim: (claim.start, claim.end))


def _acts_among_plans(text: str, block: Block) -> list[Claim]:
    """Under "Next steps", a paragraph may still tell what the agent has done."""
    if block.shape is not PARAGRAPH or text.find("I ", block.start, block.end) < 0:
        return []
    claims = _read_block(text, block, NO_SETTING, Discourse())
    return [each._replace(tentative=True, mild=False) for each in claims if text.startswith("I ", each.start)]


def _read_block(text: str, block: Block, setting: Setting, discourse: Discourse) -> list[Claim]:
    claims: list[Claim] = []
    for start, end in sentences_in(text, block.start, block.end):
        opened = block if start == block.start else None
        sentence = read_tokens(text, start, end)
        if opened and block.shape is ROW:
            sentence = with_column_names(sentence, block.lead)
        claims += _read_sentence(sentence, text, opened, setting, discourse) if sentence else []
        discourse.move_on()
    return claims


def _read_sentence(
    sentence: Tokens, text: str, opened: Block | None, setting: Setting, discourse: Discourse
) -> list[Claim]:
    found: list[Claim] = []
    stated = asserted(sentence)
    for run in stated:
        read = read_run(run, text, opened if run[0] is sentence[0] else None, setting, discourse)
        found += [with_unread_words(claim, run) for claim in read if not is_only_a_modifier(claim, run)]
    if sum(map(len, stated)) < len(sentence) - 1:
        for run in asides(sentence, stated):
            in_passing = read_run(run, text, None, NO_SETTING, Discourse())
            found += [claim._replace(tentative=True, mild=False) for claim in in_passing]
        found += [each for each in read_inabilities(sentence, text) if not overlaps(each, found)]
    if found and is_foreign(sentence):
        return [claim._replace(tentative=True, mild=False) for claim in found if claim.figures or claim.objects]
    return found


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
    return claim if (start, end) == (claim.start, claim.end) else claim._replace(start=start, end=end)
