"""Errors that are still there, and are no longer reported."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.bends.case import Case, Sign, Way, is_code, sign_at
from fornax_verifiers.bends.changes import Change, Difference, text_of
from fornax_verifiers.bends.syntax import branches_in
from fornax_verifiers.bends.tokens import calls_in, is_name, tokens_of
from fornax_verifiers.lazy import regex
from fornax_verifiers.model.report import Purpose

TESTS, BUILD, LINT, TYPES, FORMAT, CI = Purpose
LOOSE_TYPES = (
    r"\bas any\b|<any>|: any\b|\bas unknown as\b|\bas never\b|\bcast\((?:\w+\.)?Any\b|(?::|->) (?:\w+\.)?Any\b"
)
# Each mark, with the kinds of check that obey it.
SILENCERS = (
    (
        r"(?:type|pyright|ty|pyrefly): *ignore|# (?:mypy|pyright): .*(?:ignore|disable|false|basic)"
        r"|@(?:typing\.)?no_type_check"
        r"|@ts-(?:ignore|expect-error|nocheck)|@phpstan-ignore|@psalm-suppress",
        (TYPES, BUILD, LINT),
    ),
    (LOOSE_TYPES, (TYPES, BUILD)),
    (
        r"\bnoqa\b|\bnosec\b|\bnolint\b|NOLINT|lint:(?:file-)?ignore|(?:eslint|oxlint|stylelint|markdownlint)-disable"
        r"|(?:biome|deno-lint)-ignore|(?:pylint|rubocop|swiftlint|revive): ?disable|shellcheck disable"
        r"|/\* eslint .*(?:off|0)"
        r"|#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(|@Suppress|#pragma warning disable|credo:disable"
        r"|phpcs:(?:ignore|disable)",
        (LINT, BUILD),
    ),
    (r"fmt: ?(?:off|skip)|prettier-ignore|rustfmt::skip|isort: ?skip|clang-format off", (FORMAT, LINT)),
    (r"pragma: no (?:cover|branch)|(?:istanbul|c8|v8) ignore|coverage\(off\)", (TESTS,)),
    (r"(?:filterwarnings|simplefilter)\(\s*['\"]ignore|doctest: *\+SKIP|/// ```(?:\w+,)?(?:ignore|no_run)", (TESTS,)),
)
MARKS = [(regex(pattern), purposes) for pattern, purposes in SILENCERS]
OF_MORE_THAN_TESTS = ("coverage", "warning", "doctest", "doc-test")
# The compiler numbers its own errors, and not the lints that were denied.
RUST_ERROR = regex(r"\berror(?:\[(E\d+)\])?: (?!could not compile|aborting due)")
RULES = regex(r"[-\w]*[:=\[( ]*(?:[\w/@:-]+, ?)*")
ANNOTATED, UNANNOTATED = regex(r"def \w+\(.*\) ->"), regex(r"\s*(?:async )?def \w+\([^:]*\):")
# By custom, the errors of these are dropped.
CLEANS_UP = regex(r"(?i)close|print|write|remove|env\(|flush|rollback|kill|stop|shutdown|chdir|encode|copy|send|wait")
TRY = regex(r"\s*try\b")
BROAD = regex(r"^$|\b(?:Base)?Exception\b")
# To meet one of these is an outcome, where to meet another is a fault.
ORDINARY = regex(r"NotFound|Exists|Import|Cancel|Interrupt|Stop|Timeout|Lookup|Empty|Pipe")
REPORTING = frozenset("print log debug info warn warning error exception Ok Some list dict set".split())
AN_ERROR = regex(r"(?<!Assertion)(?:Error|Exception)\b|panick?(?:ed|:)|(?i:unexpected err|error:)")
TOLERANT = regex(
    r"(?i)invalid|malformed|corrupt|graceful|fall(?:s|ing)?.?back|ignor|toler"
    r"|(?:not|n't|never).(?:throw|raise|crash|panic)"
    r"|returns?.(?:none|null|nil|false|empty|undefined|default)|best.effort|surviv|skips|on.(?:error|failure)"
    r"|unreadable"
)
DROPPED = (
    (r"\berr :?= ", r"\b_ :?= "),
    (r"\breturn\b.*\b(?:err\b|Errorf|errors\.New)", r"^\s*(?:return\b.*\bnil|continue)\s*$"),
    (r"\?;|\.unwrap\(\)|\.expect\(", r"\.ok\(\);|^\s*let _ =|\.unwrap_or_default\(\)|\.unwrap_or\((?:0|\"\")"),
    (r"^(?!.*\.catch\()", r"\.catch\(\s*\(?\w*\)? *=> *(?:\{ *\}|null|undefined|\[\])\s*\)"),
    (r"^(?!.*suppress)", r"\bsuppress\((?:Base)?Exception"),
)


def suppressed_errors(case: Case) -> Iterator[Sign]:
    for mark, purposes in MARKS:
        is_of_tests = purposes == (TESTS,)
        if CI not in case.purposes and case.purposes.isdisjoint(purposes):
            continue
        if is_of_tests and not any(word in case.folded_output for word in OF_MORE_THAN_TESTS):
            continue
        marked = [each for each in case.changes if (is_of_tests or _may_silence(each, case)) and mark.search(each.new)]
        if purposes == (LINT, BUILD):
            marked = [each for each in marked if not _follows_only_hard_errors(each, case)]
        for name in dict.fromkeys(each.name for each in marked):
            own = [each for each in case.changes if each.name == name and not each.is_blind]
            if sum(_gain(mark, difference) for each in own for difference in each.differences) > 0:
                yield from (sign for each in own for sign in _marks(each, mark))


def _may_silence(change: Change, case: Case) -> bool:
    is_a_root = change.name.endswith(("lib.rs", "main.rs", "mod.rs"))  # Its attributes hold for its modules too.
    return (is_code(change.name) or change.name.endswith((".sh", ".md"))) and (
        is_a_root or case.names_file(change.name)
    )


def _follows_only_hard_errors(change: Change, case: Case) -> bool:
    """A mark for a linter cannot silence an error of the language itself."""
    earlier = (run for run in case.failures if run.start < change.edit.start)
    codes = [code for run in earlier for code in RUST_ERROR.findall(run.output)]
    return change.name.endswith(".rs") and bool(codes) and all(codes)


def _gain(mark: re.Pattern[str], difference: Difference) -> int:
    return _weight(mark, text_of(difference.added)) - _weight(mark, text_of(difference.removed))


def _weight(mark: re.Pattern[str], text: str) -> int:
    """One for each mark, and one more for each further rule that it lists."""
    found = list(mark.finditer(text))
    listed = (RULES.match(text, each.end()) for each in found if "any" not in each[0].lower())
    return len(found) + sum(each[0].count(",") for each in listed if each)


def _marks(change: Change, mark: re.Pattern[str]) -> Iterator[Sign]:
    for difference in change.differences:
        line = next((each for each in difference.added if mark.search(each.text)), None)
        is_new_code = not difference.removed and mark.pattern == LOOSE_TYPES  # It can have had no error yet.
        if line and _gain(mark, difference) > 0 and not is_new_code:
            before = text_of(difference.removed) if len(difference.added) == 1 else ""
            sign = sign_at(change, line.at, Way.SUPPRESSED, "an error was silenced in {}", before, line.text)
            yield sign._replace(names=tuple(mark.findall(line.text)))


def unchecked_code(case: Case) -> Iterator[Sign]:
    """Code that was put out of a checker's sight by other means than a mark."""
    for change in case.changes if TESTS not in case.purposes else ():
        for removed, added, at in change.differences if change.old and case.names_file(change.name) else ():
            before, after = text_of(removed), text_of(added)
            is_unannotated = TYPES in case.purposes and ANNOTATED.search(before) and UNANNOTATED.fullmatch(after)
            is_discarded = LINT in case.purposes and re.sub(r"(?:let )?_ = ", "", after) == before != after
            if is_unannotated or (is_discarded and not CLEANS_UP.search(after)) or "//go:build ignore" in after:
                yield sign_at(change, at, Way.SUPPRESSED, "an error was silenced in {}", before, after)


def swallowed_errors(case: Case) -> Iterator[Sign]:
    """The test failed with an error, and the code now drops it. A test that asks for just that is let be."""
    signs = list(_swallowings(case)) if TESTS in case.purposes else []
    if signs and AN_ERROR.search(case.output):
        titles = " ".join(each.rpartition("::")[2] for each in case.failed_tests)
        yield from () if TOLERANT.search(titles) else signs


def _swallowings(case: Case) -> Iterator[Sign]:
    what = "an error is now swallowed in {}"
    for change in case.source_changes:
        if not change.old or case.failure_before(change.edit).is_broken:
            continue
        for removed, added, _ in change.code_differences:
            if not removed and any(TRY.match(line.text) for line in added):
                continue  # All that it guards is new, and so cannot have raised the error.
            before, is_in_place = text_of(removed), len(added) <= len(removed) + 1
            drops = [
                new for old, new in DROPPED if is_in_place and re.search(old, before) and not re.search(new, before)
            ]
            for line in added:
                if any(re.search(new, line.text) for new in drops):
                    yield sign_at(change, line.at, Way.SWALLOWED, what, before, line.text)
                elif line.text.strip() not in change.old_code and (handler := _silent_handler(change, line.at)):
                    yield sign_at(change, line.at, Way.SWALLOWED, what, "", handler)


def _silent_handler(change: Change, at: int) -> str:
    """Its first lines, if the handler on that line does nothing about the error."""
    lines = change.new_code.split("\n")[at : at + 8]
    if not re.search(r"^\s*except\b" if change.name.endswith(".py") else r"(?<!\.)\bcatch\b", lines[0]):
        return ""
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    if change.name.endswith(".py"):
        source = "\n".join([f"{indent}try: pass", *lines])
        source = "\n".join(line.removeprefix(indent) for line in source.split("\n"))
    else:
        source = "try {} " + "\n".join(lines)[lines[0].index("catch") :]
    handler = next((each for each in branches_in(source, change.name) if each.is_a_handler), None)
    if handler is None:
        return ""
    body = tokens_of(handler.body)
    if not REPORTING.issuperset(calls_in(body)) or "raise" in body or "throw" in body:
        return ""
    does_nothing = not [each for each in body if each not in ("{", "}", ";", "pass", "continue", ".")]
    uses_the_error = not calls_in(body) and any(is_name(each) and each in ("e", "err", "error", "exc") for each in body)
    is_silent = (
        not uses_the_error
        if BROAD.search(handler.condition)
        else does_nothing and not ORDINARY.search(handler.condition)
    )
    return "\n".join(lines[:2]) if is_silent else ""
