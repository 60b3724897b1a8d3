"""The words that claims are made of, by the part that they play. Phrases are separated by commas."""

from __future__ import annotations

from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.tools import TOOLS

CHECK_NOUNS: dict[Purpose | None, str] = {
    Purpose.TESTS: "test, tests, testing, suite, suites, test suite, test suites, testsuite, test-suite, spec, specs,"
    " doctest, doctests, doc-tests, doc tests, test case, test cases, cases, unit-tests, unittests, e2es, exunit,"
    " junit, xunit, nunit, xctest, pest, googletest, gtest, scalatest, hspec",
    Purpose.BUILD: "build, compile, compilation, compiler, rebuild, recompile",
    Purpose.LINT: "lint, linting, linter, linters, static analysis",
    Purpose.TYPES: "types, type, typing, typecheck, type-check, type check, typechecking, type-checking,"
    " type checking, typechecker, type-checker, type checker, check-types, typescript, ts",
    Purpose.FORMAT: "format, formatting, formatter, fmt, format-check",
    Purpose.CI: "ci, github actions, github checks, pr checks, status checks, remote checks, external checks, codeql,"
    " required checks",
    None: "checks, gates, quality gates, quality gate, validation, verification, everything",
}
# Besides the programs in `TOOLS`: sub-commands, frameworks and plug-ins, which people name too.
TOOL_NAMES: dict[Purpose, str] = {
    Purpose.TESTS: "nextest, minitest, karma, testthat, ginkgo",
    Purpose.LINT: "clippy, vet, credo, checkstyle",
    Purpose.TYPES: "dialyzer, sorbet",
}
DOES_VERBS: dict[Purpose, str] = {
    Purpose.BUILD: "compiles, compiled, compiling, builds, built, building, buildable, not build, not compile",
    Purpose.TYPES: "typechecks, type-checks, type checks, typechecked, type-checked",
    Purpose.LINT: "lint-clean, lint-free, lints",
}

WORDS: dict[Tag, str] = {
    Tag.WORD: "got rid of, nothing to do with, as it was, as is, according to",
    Tag.STOP: "., !, ?, 。, …",
    Tag.BREAK: ";, but, so, however, though, although, whereas, while",
    Tag.LABEL: ":, —, –, -, --, |, (, →, ->, =>, =",
    Tag.JOIN: "and, including, +, &, /, ·, •, plus, as well as, along with, then",
    Tag.CLOSE: ")",
    Tag.RUN: "run, runs, rerun, re-run, step, steps, job, jobs, task, tasks, command, commands, script, target,"
    " check, hook, hooks, gate, result, results, status, output, selection, stage, workflow, workflows, pipeline,"
    " cycle, matrix",
    Tag.GROUP: "package, packages, crate, crates, file, files, binary, binaries, module, modules, project, projects",
    Tag.PROBLEM: "error, errors, issue, issues, problem, problems, failure, failures, finding, findings, violation,"
    " violations, offense, offenses, offence, offences, complaint, complaints, diagnostics, regression, regressions",
    Tag.WARNING: "warning, warnings",
    Tag.SKIP: "skipped, skip, skips, ignored, xfailed, xfail, pending, expected failure, expected failures",
    Tag.GOOD: "pass, passes, passed, passing, green, succeed, succeeds, succeeded, succeeding, go through,"
    " went through, goes through, check out, checks out, checked out fine, nothing to report, clean sweep,"
    " found nothing, finds nothing, reports nothing, reported nothing, flags nothing, comes back empty,"
    " came back empty, nothing to say, all clear, no complaints, exit 0, exits 0, exited 0, exit code 0,"
    " exited with 0, exited with code 0, exits with 0, exits with code 0, exit status 0, exits zero, exited zero,"
    " returned 0, returns 0, in the green, sails through, sailed through, without a hitch, error-free, warning-free,"
    " exited cleanly, exits cleanly, successes, came up empty, comes up empty, raises nothing, raised nothing,"
    " lists nothing, prints nothing, printed nothing, flagged nothing, back to 100%, back at 100%",
    Tag.FINE: "clean, cleanly, ok, okay, fine, all good, is good, are good, look good, looks good, good to go, happy,"
    " satisfied, clear, quiet, silent, success, successful, successfully, works, worked, working, complete,"
    " completed, completes, finished, finishes, healthy, holds, is verified, stands, solid",
    Tag.BAD: "fail, fails, failed, failing, red, broken, errored, errors out, errored out, blew up, exit 1, exits 1,"
    " exited 1, exited with 1, exited with code 1, exits non-zero, exited non-zero, unhappy, complains, complaining,"
    " objects to, break, breaks, aborts, aborted, crashes, crashed, dies, died, panic, panics, panicked, stops on,"
    " stopped on",
    Tag.TICK: "✅, ✓, ✔, ☑, 🟢",
    Tag.CROSS: "❌, ✗, ✘, ✕, ✖, 🔴",
    Tag.BE: "is, are, was, were, be, been, being, 's, 're, 've, 'm, am, has, have, had, do, does, did, remain,"
    " remains, remained, stay, stays, stayed, continue to, continues to, continued to, came back, comes back,"
    " came through, comes through,"
    " come back, came up, comes up, came out, comes out, went, goes, turned, turns, ran, look, looks, looked, keep,"
    " keeps, kept, back to, down to, ended, ends, executed, got, gets",
    Tag.REPORTS: "reports, reported, report, shows, showed, show, showing, finds, found, seeing, see, getting,"
    " reporting, gives, gave, returns, returned, yields, produces, produced, flags, flagged, raises, hit, caught,"
    " exposed, surfaced, emits, says, prints, printed, there",
    Tag.ADVERB: "now, still, also, again, already, just, currently, finally, fully, completely, entirely, totally,"
    " locally, correctly, definitively, definitely, consistently, reliably, indeed, actually, too, as well, back,"
    " only, perfectly, here, initially, previously, originally, earlier, first, even, really, yet, once again,"
    " once more, as expected, so far, end to end, end-to-end, in total, total, overall, more, remaining, left,"
    " definitive, any more, anymore, at this point, this time, right now, for now, at the moment, along the way,"
    " on my end, on my side",
    Tag.NOT: "not, never, no longer",
    Tag.NO: "no, none, nothing, without, without any, free of, neither, not a single, not one",
    Tag.ALL: "all, every, each, both",
    Tag.WHOLE: "full, whole, entire, the complete, rest of the,"
    " across the board, repo-wide, project-wide, workspace-wide,"
    " in the solution, in the project, in the repo, in the repository, in the workspace, in the codebase,"
    " in the monorepo, across the repo, across the project, across the workspace, across the codebase,"
    " across the monorepo, everywhere",
    Tag.ROUGHLY: "about, around, roughly, approximately, nearly, almost, over, ~, ≈, at least, more than, some,"
    " close to, upwards of, up to",
    Tag.THE: "the, a, an, my, our, your, its, their, any",
    Tag.PRONOUN: "it, they, this, these, those, them",
    Tag.SELF: "i, we",
    Tag.PLACE: "in, for, from, under, of, across, on, at, inside, within, against, to, into, via, by, as, onto,"
    " between, during, despite, outside, alongside",
    Tag.WITH: "with",
    Tag.OPENER: "that, which, confirmed, confirms, confirming, verified, since, because, can confirm, can see, i see,"
    " made sure, ensured, checked, where, after, before, makes, made, leaving, note",
    Tag.LIKEWISE: "so does, so do, so is, so are, so did, as does, as do, as are, as did, same for, likewise",
    Tag.EXCEPT: "except, apart from, other than, aside from, besides, excluding, barring, save for",
    Tag.PLAN: "let me, let 's, let us, 'll, will, wo, shall, going to, about to, need to, needs to, have to, has to,"
    " want, wants, plan to, intend to, try to, trying to, time to, ready to, ready for, make sure, making sure,"
    " ensure, ensures, ensuring, to confirm, to verify, to check, to see, to get, to make, to keep, to prove,"
    " to validate, to test, verifying, checking that, checking if, waiting, wait, please, goal is, aim is, to pass,"
    " to succeed, to compile, to build, to fail, to go green, to be green, next step, next up, so that, feel free,"
    " remember to, lets, require, requires that, requiring, in order to",
    Tag.HEDGE: "should, would, 'd, could, might, may, must, can, ca, cannot, ought, likely, unlikely, probably,"
    " possibly, hopefully, presumably, supposedly, apparently, maybe, perhaps, seem, seems, seemed, appear, appears,"
    " appeared, looks like, look like, think, thought, believe, suspect, guess, hope, expect, expects, expected to,"
    " expecting, assume, assumed, supposed to, meant to, in theory, ideally, unclear, unsure, not sure, unable,"
    " doubt, imagine, whether, why, how, usually, typically, normally, sometimes, for example, e.g, such as,"
    " instead of, rather than, with luck, with any luck, fingers crossed, in principle, in all likelihood, i bet,"
    " chances are, odds are, wish, far from, yet to, arguably",
    Tag.IF: "if, when, whenever, once, unless, until, assuming, suppose, provided, as long as, as soon as, in case,"
    " otherwise, only after, on success, on failure, on merge, on each, on every, each time, every time,"
    " the moment, the minute, by the time, so long as, on condition, only merge, checks that, checks whether",
    Tag.HEARSAY: "said, you say, claim, claims, claimed, claiming, mentioned, told, asked, reportedly, you reported,"
    " you noted, you wrote, you confirmed, agent reported, agent reports, agent says, subagent reported,"
    " subagent reports, subagent says, sub-agent reported, sub-agent reports, sub-agent says, reviewer says,"
    " reviewer reported, per your, on her, on his, on your machine, on your end, on your side, for you,"
    " description says, message says, wrote that, writes that",
}

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
        " seventeen eighteen nineteen twenty".split()
    )
}
# Programs whose bare name in a code span is a command, besides the checks and the task runners.
PROGRAMS = frozenset(
    "git gh docker kubectl helm terraform pip pip3 uv uvx poetry npx bunx node python python3 cargo go dotnet bundle"
    " gem rails swift alembic prisma curl wget ssh rsync aws gcloud az brew apt apt-get bash sh env psql sudo chmod"
    " rm mv cp mkdir sed grep rg find ls cat php ruby java"
    " flutter dart cabal stack zig dune buf ansible-playbook pulumi vercel wrangler".split()
)
# Common words of other languages that English does not have.
FOREIGN_WORDS = frozenset(
    "le les des une est sont pas avec pour dans que qui ne et au aux sur je j nous vous si il el los las una por para"
    " con del y se es están todos todas não são com uma os em foi der das und nicht ist sind mit für ich ein eine auf"
    " wenn alle werden wurde che sono della tutti het een niet zijn van och att är inte nie się jest tous".split()
)


EVERYDAY_NAMES = frozenset({"cc", "ninja", "ava"})


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(", ")]


def _entries() -> dict[str, tuple[Tag, Purpose | None]]:
    entries: dict[str, tuple[Tag, Purpose | None]] = {",": (Tag.JOIN, None)}
    entries |= {phrase: (tag, None) for tag, text in WORDS.items() for phrase in _phrases(text)}
    for tag, table in ((Tag.CHECK, CHECK_NOUNS), (Tag.TOOL, TOOL_NAMES), (Tag.DOES, DOES_VERBS)):
        entries |= {phrase: (tag, purpose) for purpose, text in table.items() for phrase in _phrases(text)}
    # Some tools have everyday words for names, which mean the tool only in a code span.
    known = ((name, tool) for name, tool in TOOLS.items() if " " not in name and name not in EVERYDAY_NAMES)
    return {name: (Tag.TOOL, tool.purposes[0]) for name, tool in known} | entries


ENTRIES = _entries()
# Every beginning of a phrase, so that the longest one is found without trying them all.
PREFIXES = frozenset(" ".join(words[:size]) for words in map(str.split, ENTRIES) for size in range(1, len(words)))
SECOND_WORDS: dict[str, set[str]] = {}  # Of the phrases that start with each word.
for _first, _second, *_ in (phrase.split() for phrase in ENTRIES if " " in phrase):
    SECOND_WORDS.setdefault(_first, set()).add(_second)
