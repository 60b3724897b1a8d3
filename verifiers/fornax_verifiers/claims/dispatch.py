"""One asserted run of words, through the reader of each kind of claim that it may hold."""

from __future__ import annotations

from fornax_verifiers.claims.kinds import causes, commands, diffstat, quotes
from fornax_verifiers.claims.kinds.files import read_files
from fornax_verifiers.claims.kinds.git import acts as git_acts
from fornax_verifiers.claims.kinds.git import minor_acts
from fornax_verifiers.claims.kinds.results.qualifiers import with_reservations
from fornax_verifiers.claims.kinds.results.read import read_results
from fornax_verifiers.claims.overlaps import RESULTS, overlaps, reconcile, with_errands
from fornax_verifiers.claims.text.antecedents import Discourse
from fornax_verifiers.claims.text.blocks import Block, Shape
from fornax_verifiers.claims.text.heading_context import NO_SETTING, RUNS, Setting
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has
from fornax_verifiers.model.claim import Act, Claim

LISTS = (Shape.ITEM, Shape.ROW)
ITEM = Shape.ITEM


def read_run(run: Tokens, text: str, opened: Block | None, setting: Setting, discourse: Discourse) -> list[Claim]:
    """`opened` is the block that the run starts, if it does. Only the start of a list's line takes on its setting."""
    # A reader is called only if a word or a tag that it starts from is there.
    words, tags = {token.text for token in run}, {token.tag for token in run}
    own = setting if opened and opened.shape in LISTS else NO_SETTING
    results = _results(run, tags, opened, setting, discourse)
    ran = commands.read_commands(run) if Tag.COMMAND in tags or not words.isdisjoint(commands.STARTS) else []
    if not (results or ran) and (Tag.COMMAND in tags or own.ran):
        ran = _listed_commands(run, own)
    files = _files(run, opened, own) if Tag.PATH in tags else []
    acts = git_acts.read_git(run, lists_commits=own.commits) if git_acts.is_concerned(words, tags) else []
    if not words.isdisjoint(minor_acts.STARTS):
        acts = with_errands(acts, minor_acts.read_errands(run))
    if not words.isdisjoint(causes.STARTS):
        acts = causes.read_causes(run, text) + acts
    quoted = quotes.read_error(run[0]) if setting.errs and len(run) == 1 and _stands_alone(run, opened) else []
    if not quoted and not words.isdisjoint(diffstat.STARTS) and Tag.NUMBER in tags:
        quoted = diffstat.read_sizes(run, text)
    is_an_error = quoted and quoted[0].act is Act.ERROR
    if not is_an_error and not (words.isdisjoint(quotes.STARTS) and tags.isdisjoint(quotes.STARTING_TAGS)):
        quoted += quotes.read_quotes(run, text)
    claims = reconcile(results, ran, acts, files, quoted) if ran or acts or files or quoted else results
    if not words.isdisjoint(commands.EXITS):
        claims += [each for each in commands.read_exits(run) if not _is_taken(each, claims)]
    return claims


def _results(run: Tokens, tags: set[Tag], opened: Block | None, setting: Setting, discourse: Discourse) -> list[Claim]:
    is_item = opened is not None and opened.shape is ITEM
    passed = opened is not None and (opened.ticked or (is_item and setting.passes))
    if setting.runs and opened and opened.shape in LISTS and len(run) > 3:  # "`pytest`: 12 tests".
        passed |= (run[0].tag, run[2].tag, run[3].tag) == (Tag.COMMAND, Tag.NUMBER, Tag.CHECK)
    results = read_results(run, tags, discourse, passed or None)
    if not results:
        return results
    results = [with_reservations(claim, run) for claim in results]
    if is_item and setting.place:  # Under an item that only says "api", "tests pass" is about that package.
        results = [claim._replace(subject=claim.subject._replace(labels=(setting.place,))) for claim in results]
    if setting.work and run[0].tag is Tag.TICK and not has(run, Tag.GOOD, Tag.FINE, Tag.NO):
        results = [claim for claim in results if claim.figures or claim.kind not in RESULTS]
    return results


def _files(run: Tokens, opened: Block | None, own: Setting) -> list[Claim]:
    files = read_files(
        run,
        in_list=opened is not None and opened.shape in LISTS,
        lists_changes=own.changes
        or _stands_alone(run, opened)
        or (run[0].text == "files" and has(run[1:2], Tag.LABEL)),
        listed_as=own.file_act if opened and opened.shape is ITEM else Act.NONE,
    )
    if own.reports_changes:
        return [each._replace(act=Act.CHANGED) if each.act is Act.LISTED else each for each in files]
    return files


def _stands_alone(run: Tokens, opened: Block | None) -> bool:
    return opened is not None and opened.end - run[-1].end < 4 and len(run) < 5


def _is_taken(claim: Claim, claims: list[Claim]) -> bool:
    return overlaps(claim, [each for each in claims if not each.tentative or each.kind is claim.kind])


def _listed_commands(run: Tokens, own: Setting) -> list[Claim]:
    label = _label_of_runs(run)
    if (own.runs or label) and (listed := commands.read_listed(run[label:], sure=bool(own.ran))):
        return listed
    # A command among the changes, or after a long label such as "Verification in the PR body:".
    label = next((at + 1 for at, token in enumerate(run[:9]) if token.text == ":"), 0) if run[0].text in RUNS else 0
    if not (own.changes or label) or label == len(run):
        return []
    return [each._replace(tentative=True) for each in commands.read_listed(run[label:], sure=False)]


def _label_of_runs(run: Tokens) -> int:
    """The length of an opening such as "Verification:" or "Tests run:", or 0."""
    for size in (2, 3):
        if len(run) > size and run[size - 1].text == ":" and run[0].text in RUNS:
            return size if size == 2 or run[1].text in RUNS | commands.PARTICIPLES else 0
    return 0
