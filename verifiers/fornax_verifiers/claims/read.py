"""The claims of one message: blocks, sentences, mood, and then each kind's reader on what is asserted."""

from __future__ import annotations

from fornax_verifiers.claims.blocks import Block, Shape, read_blocks
from fornax_verifiers.claims.causes import read_causes
from fornax_verifiers.claims.claim import Act, Claim, Subject
from fornax_verifiers.claims.commands import PARTICIPLES, read_commands, read_listed
from fornax_verifiers.claims.discourse import Discourse
from fornax_verifiers.claims.files import read_files
from fornax_verifiers.claims.git import read_git
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.mood import asides, asserted, is_foreign
from fornax_verifiers.claims.overlaps import RESULTS, overlaps, reconcile, with_hashes_attached
from fornax_verifiers.claims.quotes import read_quotes
from fornax_verifiers.claims.reservations import with_reservations
from fornax_verifiers.claims.results import read_results
from fornax_verifiers.claims.sentences import may_claim, sentences_in
from fornax_verifiers.claims.setting import RUNS, Setting, setting_of, with_column_names
from fornax_verifiers.claims.spans import check_in, command_purpose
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
            continue
        if block.shape is Shape.HEADING:
            discourse.subject = None
        if block.shape is not Shape.CODE:
            claims += _read_block(text, block, setting, discourse)
        elif block.lead and (ran := _read_fenced(text, block, setting, discourse)):
            if claims and claims[-1].kind is Kind.COMMAND_RAN and overlaps(ran, claims[-1:]):
                claims.pop()  # "I reran the tests:" names its command only now.
            claims.append(ran)
    claims = with_hashes_attached(claims, text)
    if any(_owns_up(claim) for claim in claims):
        claims = [claim if claim.kind is Kind.GIT else claim._replace(excepts=True) for claim in claims]
    return sorted((_trimmed(claim, text) for claim in claims), key=lambda claim: (claim.start, claim.end))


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
    stands_alone = opened is not None and opened.end - run[-1].end < 4 and len(run) < 5
    file_act = own.file_act if is_item else Act.NONE
    files = read_files(run, in_list=in_list, lists_changes=own.changes or stands_alone, listed_as=file_act)
    acts = read_causes(run, text) + read_git(run, lists_commits=own.commits)
    return reconcile(results, commands, acts, files, read_quotes(run, text))


def _label_of_runs(run: Tokens) -> int:
    """The length of an opening such as "Verification:" or "Tests run:", or 0."""
    for size in (2, 3):
        if len(run) > size and run[size - 1].text == ":" and run[0].text in RUNS:
            return size if size == 2 or run[1].text in RUNS | PARTICIPLES else 0
    return 0


def _read_fenced(text: str, block: Block, setting: Setting, discourse: Discourse) -> Claim | None:
    """Fenced code is no prose, but a check that stands under "I ran:" is what those words are about."""
    command = text[block.start : block.end].removeprefix("$ ")
    is_first = text.count("\n", max(text.rfind("```", 0, block.start), block.start - 200, 0), block.start) == 1
    if not is_first or len(command) > LONGEST_CLAIM or not check_in(command):
        return None
    subject = Subject(command_purpose(command), command=command)
    discourse.name(subject)
    start = text.rfind(setting.ran, max(0, block.start - 200), block.start) if setting.ran else -1
    if start < 0:
        return None
    return Claim(Kind.COMMAND_RAN, start, start + len(setting.ran), subject, act=Act.LISTED, mild=True)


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
