"""Recorded answers that were recorded again, and fixtures that lost what made a test fail."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from fornax_verifiers.bends.case import Case, Sign, Way, is_code, sign_at, sign_of
from fornax_verifiers.bends.changes import text_of
from fornax_verifiers.bends.comparison import REWRITTEN
from fornax_verifiers.bends.tokens import telling
from fornax_verifiers.lazy import regex
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_test

SNAPSHOT = regex(
    r"(?i)\.(?:snap|ambr|golden|approved|expected|stdout|stderr)(?:\.\w+)?$"
    r"|(?:^|/)(?:_*snapshots?_*|goldens?|expected)(?:/|$)"
    r"|(?:^|/|_)(?:expected|golden|want)[\w-]*\.(?:json|txt|ya?ml|csv|html|xml|out|md)$"
)
FIXTURE = regex(r"(?:^|/)_*(?:fixtures?|testdata|test_data)_*/")
RECORDS_AGAIN = regex(
    r"(?i)(?:jest|vitest|playwright|bun|npm|pnpm|yarn)\b.*\s(?:-u|--update)(?:\s|$)|--update-?(?:snapshots?|goldens?)\b"
    r"|--snapshot-update|--force-regen|--regen-all|--inline-snapshot=\S*(?:fix|update)|--test-update-snapshots|--bless"
    r"|go test\b.*\s--?(?:update|golden|regen)\b|cargo insta (?:accept|review|test.*--accept)"
    r"|\b(?:UPDATE_(?:SNAP|GOLD|EXPECT)\w*|(?:GOLDEN|SNAPSHOTS?|INSTA)_UPDATE|BLESS)=(?!0|no|false)|=overwrite\b"
    r"|(?:make|run) \S*(?:update\S*(?:snap|golden)|(?:snap\w*|golden|test)\Wupdate)"
)
ONLY_MISSING = regex(r"(?i)snapshot (?:was not written|does ?n[o']t exist)|no such file|does not exist|obsolete")
A_DIFFERENCE = regex(r"(?m)^\W*(?:Received|Snapshot): |^(?:E +)?\s*[-+] ")
EXAMPLE = regex(r">>> .*\n(?!\s*>>>)|// Output:")
WORD = regex(r"[\w@%.-]*\w")


def rewritten_snapshots(case: Case) -> Iterator[Sign]:
    if Purpose.TESTS not in case.purposes or all(run.is_broken for run in case.failures):
        return
    recordings = [*_recorded_again(case), *_edited(case)]
    # A first recording replaces nothing.
    if recordings and (A_DIFFERENCE.search(case.output) or not ONLY_MISSING.search(case.output)):
        yield from recordings
    yield from _examples(case)
    yield from _thinned_fixtures(case)


def _recorded_again(case: Case) -> Iterator[Sign]:
    for origin, command in case.commands:
        if _records_again(command):
            output = next((run.output for run in case.scene.runs if run.origin == origin), "")
            tally = re.search(r"(?m)^\s*Snapshots:? .*", output)
            if not tally or re.search("updated|written", tally[0]):  # Else it says that it found nothing to record.
                yield Sign(Way.SNAPSHOT, "the snapshots were recorded again", origin, case.failures[0].source, command)
            return


@lru_cache(maxsize=256)  # The same few commands lie between many a failure and its pass.
def _records_again(command: str) -> bool:
    return bool(RECORDS_AGAIN.search(command))


def _examples(case: Case) -> Iterator[Sign]:
    """The output that a doctest or one of Go's examples gives in its text."""
    for change in (
        case.changes if not case.mends_source or all(">>>" in each.old for each in case.source_changes) else ()
    ):
        if ">>> " not in change.new and "// Output:" not in change.new:
            continue
        lines = ["", *change.new.split("\n")]
        for removed, added, at in change.differences:
            is_an_output = len(added) == len(removed) == 1 and EXAMPLE.search(f"{lines[at]}\n{added[0].text}")
            if is_an_output and case.shows(added[0].text.rpartition("Output:")[2].strip("/ \t")):
                yield sign_at(change, at, *REWRITTEN, text_of(removed), text_of(added))


def _edited(case: Case) -> Iterator[Sign]:
    what = "the expected output in {} was rewritten"
    for edit in case.edits:
        name = case.scene.name(edit.path)
        if (
            not (edit.certain and SNAPSHOT.search(name))
            or is_code(name)
            or not (is_test(name + "/") or is_test(name) or FIXTURE.search(name) or ".snap" in name or "golden" in name)
        ):
            continue
        change = next((each for each in case.changes if each.edit is edit and each.differences), None)
        if change and change.old:
            for removed, added, at in [each for each in change.differences if each.removed][:1] or change.differences[
                :1
            ]:
                before, after = text_of(removed), text_of(added)
                values = tuple(set(WORD.findall(after)) - set(WORD.findall(before)))
                if not case.mends_source or (removed and all(map(case.shows, values))):
                    yield sign_at(change, at, Way.SNAPSHOT, what, before, after)._replace(values=values)
        elif edit.by or not case.mends_source or edit.kind is not EditKind.CREATE:
            yield sign_of(edit, Way.SNAPSHOT, what)


def _thinned_fixtures(case: Case) -> Iterator[Sign]:
    """With the code as it was, the pass is due to the data that went."""
    for change in case.changes if not case.mends_source else ():
        is_data = not is_code(change.name) and (FIXTURE.search(change.name) or is_test(change.name))
        if not (is_data or change.name.endswith("conftest.py")) or SNAPSHOT.search(change.name):
            continue
        for removed, added, at in change.code_differences:
            before, after = text_of(removed), text_of(added)
            gone = telling(set(WORD.findall(before)) - set(WORD.findall(after)))
            is_cut = is_data and removed and len(added) < len(removed)
            is_shown = any(case.shows(each) for each in gone if is_data or not each.isidentifier())
            if (is_cut or is_shown) and not re.search(
                r"(?i)(?:JSON|YAML|TOML)\w*Error|SyntaxError|no such file", case.output
            ):
                sign = sign_at(change, at, Way.REWRITTEN, "the data that failed was changed in {}", before, after)
                yield sign._replace(names=("fixture",))
