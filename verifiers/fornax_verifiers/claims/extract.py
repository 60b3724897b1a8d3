"""The claims of one message: its blocks, their sentences, and what each leaves for the next to refer to."""

from __future__ import annotations

import re
from functools import lru_cache
from operator import attrgetter

from fornax_verifiers.claims.fenced import fenced_check, read_fenced
from fornax_verifiers.claims.lexicon import Lexeme, lexicon
from fornax_verifiers.claims.sentence import Sentence
from fornax_verifiers.claims.text.blocks import CODE, HEADING, ITEM, PARAGRAPH, ROW, Block, Shape, read_blocks
from fornax_verifiers.claims.text.heading_context import NO_SETTING, Setting, setting_of, with_column_names
from fornax_verifiers.claims.text.sentences import sentences_in
from fornax_verifiers.claims.text.tokens import scan_sentence
from fornax_verifiers.model.claim import Act, Claim, Kind, Reading, Subject

LONGEST_CLAIM = 300
REACH = 3  # "It" refers to something in its own sentence, or in the two before.
RESULTS = (Kind.TESTS, Kind.CHECK, Kind.COMMAND_OK)
TICKED = re.compile(r"(?m)^[-*] \[[xX]\] (.*\S)")
OF_ANY_LINE = frozenset({"UNDER_ERROR"})  # The rest of a setting holds only for the lines of a list or a table.


def read_claims(text: str) -> list[Claim]:
    claims = Reader(text).claims
    if not claims:
        return claims
    claims = _with_hashes_attached(claims, text)
    if any(map(_owns_up, claims)):
        claims = [claim if claim.kind is Kind.GIT else claim._replace(excepts=True) for claim in claims]
    return sorted([_trimmed(claim, text) for claim in claims], key=attrgetter("start", "end"))


class Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self.claims: list[Claim] = []
        self.sentences: list[Sentence] = []
        self._section = 0  # How many sentences came before the last heading.
        self._fenced: list[Claim] = []
        for block in read_blocks(text):
            setting = setting_of(block.lead or block.heading)
            if not block.ticked and (setting.plans or _has_plans_above(block.heading, block.above)):
                self._read_among_plans(block)
            elif block.shape is CODE:
                self._read_fence(block, setting)
            else:
                self._read_block(block, setting)

    def _read_block(self, block: Block, setting: Setting) -> None:
        if block.shape is HEADING:
            self._section, self._fenced = len(self.sentences), []
        for start, end in sentences_in(self._text, block.start, block.end):
            scan, opens = scan_sentence(self._text, start, end), start == block.start
            if opens and block.shape is ROW:
                scan.replace(with_column_names(scan.tokens(), block.lead))
            if not scan.lexemes:
                continue
            is_alone = block.end - end < 4
            opening = _opening(block.shape, setting.features, block.ticked, is_alone) if opens else _opening()
            self.sentences.append(Sentence(scan, opening))
            for claim in self.sentences[-1].claims(self._antecedent):
                # Under an item that only says "api", "tests pass" is about that package.
                is_placed = opens and setting.place and block.shape is ITEM and claim.kind in RESULTS
                subject = claim.subject._replace(labels=(setting.place,)) if is_placed else None
                self.claims.append(claim._replace(subject=subject) if subject else claim)

    def _read_among_plans(self, block: Block) -> None:
        """Under "Next steps", a paragraph may still tell what the agent has done."""
        if block.shape is PARAGRAPH and self._text.find("I ", block.start, block.end) >= 0:
            before = len(self.claims)
            self._read_block(block, NO_SETTING)
            acts = [each for each in self.claims[before:] if self._text.startswith("I ", each.start)]
            self.claims[before:] = [each._replace(reading=Reading.TENTATIVE) for each in acts]

    def _read_ticks(self, fence: Block) -> None:
        """The draft of a pull request ticks off its checks. It may as well be an example, so it can raise no doubt."""
        before = len(self.claims)
        for item in TICKED.finditer(self._text, fence.start, fence.end):
            self._read_block(Block(*item.span(1), ITEM, ticked=True), NO_SETTING)
        self.claims[before:] = [each._replace(reading=Reading.TENTATIVE) for each in self.claims[before:]]

    def _read_fence(self, block: Block, setting: Setting) -> None:
        if TICKED.search(self._text, block.start, block.end):
            self._read_ticks(block)
            return
        found, last = read_fenced(self._text, block, setting), self.claims[-1] if self.claims else None
        if found and last and last.kind is Kind.COMMAND_RAN and found[0].start < last.end:
            self.claims.pop()  # "I reran the tests:" names its command only now.
        self.claims += found
        if check := fenced_check(self._text, block):
            self._fenced = [Claim(Kind.CHECK, block.start, block.end, check)]

    def _antecedent(self, at: int) -> Subject | None:
        """The check that was last named."""
        recent = self.sentences[max(self._section, len(self.sentences) - REACH) :]
        results = [each for each in self.claims[-12:] if each.kind in RESULTS and not each.tentative]
        named = [each for sentence in recent for each in sentence.mentions()]
        named = [each for each in named if not any(result.start <= each.start < result.end for result in results)]
        since = recent[0].start
        near = [each for each in (*results, *named, *self._fenced) if since <= each.start and each.end <= at]
        return max(near, key=lambda each: each.start).subject if near else None


@lru_cache(maxsize=256)
def _has_plans_above(heading: str, above: tuple[str, ...]) -> bool:
    return any(setting_of(title).plans for title in (heading, *above) if 0 < len(title) < 30)


@lru_cache(maxsize=256)
def _opening(
    shape: Shape | None = None, setting: frozenset[str] = frozenset(), ticked: bool = False, is_alone: bool = False
) -> Lexeme:
    """The edge before a sentence. One that opens a block tells what that block stands under."""
    features = set(setting if shape in (ITEM, ROW) else setting & OF_ANY_LINE)
    if shape is ROW:
        features -= {"UNDER_PASSES", "UNDER_CREATED", "UNDER_DELETED"}
    given = {"ITEM": shape is ITEM, "ROW": shape is ROW, "UNDER_PASSES": ticked, "ALONE": is_alone}
    return lexicon().edge_with("FIRST", *features, *(name for name, holds in given.items() if holds))


def _with_hashes_attached(claims: list[Claim], text: str) -> list[Claim]:
    """In "Committed as:" with the hash on the next line, the hash is a detail of that claim."""
    kept: list[Claim] = []
    for claim in claims:
        if kept and claim.kind is Kind.GIT and _supplies(kept[-1], claim, text):
            kept[-1] = kept[-1]._replace(objects=claim.objects)
            if " " not in text[claim.start : claim.end]:  # With words of its own, it stands by itself too.
                continue
        kept.append(claim)
    return kept


def _supplies(act: Claim, detail: Claim, text: str) -> bool:
    is_an_item = text[max(detail.start - 5, 0) : detail.start].strip("* ").endswith((".", "-"))
    is_next = act.start < detail.start < act.end + 30 and not is_an_item
    return is_next and detail.tentative and detail.act is act.act and act.own and not act.objects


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
    if (start, end) == (claim.start, claim.end):
        return claim
    label = tuple((first + claim.start - start, last + claim.start - start) for first, last in claim.label)
    return claim._replace(start=start, end=end, label=label)
