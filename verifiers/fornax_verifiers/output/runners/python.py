"""pytest and unittest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Failure, Part, Report
from fornax_verifiers.output.results import (
    MISSED_COVERAGE,
    N,
    counted_part,
    described,
    out_of,
    tally,
    tally_labelled,
    tests_report,
    with_names,
)
from fornax_verifiers.output.scan import Match, Passage, Reader, Run, blanked, runs_of

_OUTCOME = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests? \w+)"
_SUMMARY = (
    rf"^[ .…]*+=*+ ?(?P<counts>{N} {_OUTCOME}(?:, {N} [a-z ]{{1,30}}?){{0,12}}|no tests ran"
    rf"|(?P<listed>(?:no|[\d/]++) tests? collected(?: \({N} deselected\))?)(?:, {N} errors?)?)"
    r" in [\d.]++(?:s| seconds)(?: \([\d:]++\))? ?=*+ *+$"
)
_SESSION = r"^(?:[^\s=]\S*+ )?[.sxFE]*+=++ test session starts =++$"
_NODE = r"[^\s:]++(?::\\[^\s:]++)?::[^\s\[]++(?:\[.{0,500}?\](?= |$))?"
_PROGRESS = r"^(?:(?P<file>\S++(?<=\.py)) )?(?P<marks>[.sxXFER]++) *+\[ *+(?P<percent>\d{1,3})%\]$"
_LISTED = rf"^(?:\[gw\d+\] \[[ \d]++%\] )?(PASSED|FAILED|ERROR) ({_NODE}|\S++(?<=\.py))(?: - (.*)| *+)$"
_VERBOSE = rf"^({_NODE})(?: <- \S++)? (PASSED|FAILED|ERROR)\b"
_NO_CONFTEST = r"^ImportError while loading conftest '(.+)'\.$"
_PYTEST_MARK = rf"^=++ (?:FAILURES|ERRORS) =++$|{_PROGRESS}|{_LISTED}|{_VERBOSE}|{_NO_CONFTEST}"
_CAPTURED = r"^-++ Captured \w++ \w++ -++$"
_TITLE = r"^_++ (?:ERROR (?:at \w++ of|collecting) )?([^_ \n].*|_\w.*) _++$"

_RAN = (
    rf"^Ran (?P<total>{N}) tests? in [\d.]++s$(?:\n++(?P<verdict>OK|FAILED|NO TESTS RAN)(?: \((?P<figures>.*)\))?$)?"
    r"|^FAILED \((?P<only_figures>(?:failures|errors)=.*)\)$"
)
_CASE = r"(\w++) \(([\w.]++)\)"
_PROBLEM = rf"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): {_CASE}.*"
_VERDICT = rf"^{_CASE}(?:\n.{{0,200}}?)? \.\.\. (ok|FAIL|ERROR)$"


def read_pytest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    if " Captured " in text:
        text = blanked(text, _captured_runs(text))
    for run in runs_of(text, closing=_SUMMARY, mark=_PYTEST_MARK, opening=_SESSION):
        outcomes = [(match[2], match[1], match[3] or "") for match in run.every(_LISTED)]
        if run.has(" PASSED", " FAILED", " ERROR"):
            outcomes = [(match[1], match[2], "") for match in run.every(_VERBOSE)] + outcomes
        progress, files, is_whole = _progress(run)
        counts = tally(run.closing["counts"]) if run.closing else progress
        report = tests_report(
            "pytest",
            run,
            counts,
            failures=_pytest_failures(run, {name: why for name, word, why in outcomes if word != "PASSED"}),
            passes=[name for name, word, _ in outcomes if word == "PASSED"],
            parts=files,
            trouble=_pytest_trouble(run),
            broken=run.has(" during collection !", "_ ERROR collecting ", "ImportError while loading conftest"),
            stopped=run.has("! KeyboardInterrupt !", "! _pytest.outcomes.Exit"),
        )
        if run.closing and run.closing["listed"] and report.ok is None:
            report = report._replace(summary="tests were only collected", counts=None, empty=False)
        elif run.closing and report.empty and run.has(" xfailed", " xpassed"):
            report = report._replace(ok=True, empty=False, summary=run.closing["counts"])
        elif not run.closing and is_whole and counts and counts.passed and report.ok is None:
            # With -qq the progress is all that pytest prints, and it accounts for every test.
            report = report._replace(ok=True, closed=True, summary=described(counts))
        yield report


def _captured_runs(text: str) -> Iterator[tuple[int, int]]:
    """Summaries that a test printed: the report around them goes on below, or they deny its failures."""
    summaries = Passage(text).above(_SUMMARY)
    inside = False
    for index, (summary, above) in enumerate(summaries):
        sections = above.every(_CAPTURED)
        inside = inside or bool(sections)
        if not inside:
            continue
        output = Passage(text, sections[-1].end() if sections else above.start, above.end)
        started = output.first(f"{_SESSION}|{_PROGRESS}")
        below = summaries[index + 1][1] if index + 1 < len(summaries) else Passage(text, summary.end())
        rest = below.until(f"{_SESSION}|{_PROGRESS}")
        goes_on = rest.first(rf"{_TITLE}|{_CAPTURED}|^=++ short test summary") or rest.end == below.end < len(text)
        denies = above.has("= FAILURES =") and not tally(summary[0]).failed
        if started or denies or (goes_on and not output.has("= short test summary")):
            yield (started or summary).start(), summary.end()
        else:
            inside = False


def _progress(run: Run) -> tuple[Counts | None, list[Part], bool]:
    """What the rows of dots count, in all and by file, and whether every row is there."""
    rows = run.every(_PROGRESS) if run.has("%]") else []
    files: dict[str, list[str]] = {}
    file = ""
    for row in rows:
        file = row["file"] or file
        files.setdefault(file, []).append(row["marks"].replace("R", ""))
    if not rows:
        return None, [], False
    marks = "".join(row["marks"] for row in rows).replace("R", "")
    share = 100 * len(rows[0]["marks"]) // max(len(marks), 1)
    # A last row alone also ends in 100%, so a single row is whole only when the command printed nothing else.
    is_alone = len(rows) == 1 and len(run.text) - len(rows[0][0]) < 3 and not file
    is_whole = rows[-1]["percent"] == "100" and share == int(rows[0]["percent"]) and (len(rows) > 1 or is_alone)
    parts = [counted_part(name, _count_marks("".join(found))) for name, found in files.items() if name]
    return _count_marks(marks), parts, is_whole


def _count_marks(marks: str) -> Counts:
    passed, failed = marks.count("."), marks.count("F") + marks.count("E")
    return Counts(passed, failed, len(marks) - passed - failed)


def _pytest_trouble(run: Run) -> str:
    if run.has("FAIL Required test coverage", "ERROR: Coverage failure"):
        return MISSED_COVERAGE
    if run.closing and " subtests failed" in run.closing[0]:
        return "subtests failed"
    return "pytest crashed" if run.has("\nINTERNALERROR> ") else ""


def _pytest_failures(run: Run, listed: dict[str, str]) -> list[Failure]:
    by_title: dict[str, list[Passage]] = {}
    if run.has("_ "):
        for title, details in run.until(r"^=++ (?:PASSES|XFAILURES|warnings summary|tests coverage) =").under(_TITLE):
            by_title.setdefault(title[1], []).append(details.until(_CAPTURED))
    if not listed and run.has("= FAILURES =", "= ERRORS ="):
        listed = {_node_of(title, found[0]): "" for title, found in by_title.items() if "coverage:" not in title}
    # With --tb=line there are no titles, only one place for each failure, in order.
    places = run.every(rf"^(\S+?\.py):({N}): ") if listed and not by_title else []
    failures = []
    for index, (name, why) in enumerate(listed.items()):
        path, _, test = name.partition("::")
        function, bracket, parameters = test.partition("[")
        sections = by_title.get(function.replace("::", ".") + bracket + parameters or path)
        details = sections.pop(0) if sections else Passage("")
        frames = [places[index]] if len(places) == len(listed) else details.every(rf"^(\S+?\.py):({N}):")
        lines = [frame[2] for frame in frames if frame[1].replace("\\", "/").endswith(path)]
        message = details.value(r"^E +(\S.*)") or why
        failures.append(Failure(name, path if "." in path else "", int(lines[0]) if lines else 0, message))
    return failures


def _node_of(title: str, details: Passage) -> str:
    """A test's id, for when the short summary that gives it was cut off."""
    path = details.value(r"^(\S+?\.py):\d")
    function, bracket, parameters = title.partition("[")
    return title if title.endswith(".py") or not path else f"{path}::{function.replace('.', '::')}{bracket}{parameters}"


def read_unittest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_RAN, mark=f"{_PROBLEM}|{_VERDICT}"):
        verdicts = [(_case_name(match[1], match[2]), match[3]) for match in run.every(_VERDICT)]
        counts = _unittest_counts(run.closing) if run.closing else None
        failures = [_unittest_failure(_case_name(match[1], match[2]), text) for match, text in run.under(_PROBLEM)]
        yield tests_report(
            "unittest",
            run,
            counts,
            failures=with_names(failures, [Failure(name) for name, word in verdicts if word != "ok"]),
            passes=[name for name, word in verdicts if word == "ok"],
            broken=not (counts and not counts.failed) and run.has("unittest.loader._FailedTest"),
            stopped=bool(run.closing and not counts),
        )


def _unittest_counts(summary: Match) -> Counts | None:
    if not summary["verdict"] and not summary["only_figures"]:
        return None
    figures = summary["figures"] or summary["only_figures"] or ""
    figures = figures.replace("expected failures", "skipped").replace("unexpected successes", "failed")
    return out_of(summary["total"] or 0, tally_labelled(figures))


def _case_name(method: str, owner: str) -> str:
    """Python 3.11 added the method's name to the brackets."""
    return owner if owner.endswith(f".{method}") else f"{owner}.{method}"


def _unittest_failure(name: str, details: Passage) -> Failure:
    frames = details.every(rf'^  File "([^"\n]++)", line ({N}), in (\S++)')
    own = [frame for frame in frames if name.endswith(f".{frame[3]}") or "test" in frame[1].rpartition("/")[2]]
    message = details.value(r"^[\w.]++(?<!Traceback):.*")
    return Failure(name, own[0][1], int(own[0][2]), message) if own else Failure(name, message=message)


_ENDINGS = (
    "passed",
    "failed",
    "skipped",
    "deselected",
    "xfailed",
    "xpassed",
    "error",
    "errors",
    "warning",
    "warnings",
    "rerun",
    "ran",
    "collected",
    "deselected)",
)
_PYTEST_CUES = (
    "…%]",
    "session starts",
    "loading conftest",
    "FAILURES =…",
    "….py… PASSED",
    "….py… FAILED",
    "….py::… ERROR",
    "PASSED ….py::…",
    "FAILED ….py::…",
    "ERROR ….py…",
)
READERS = (
    Reader(read_pytest, (*(f"{word} in" for word in _ENDINGS), *_PYTEST_CUES)),
    Reader(
        read_unittest,
        (
            "Ran …tests in",
            "Ran 1 test in",
            "FAILED (…",
            "ERROR: … (unittest.loader…",
            "FAIL: test…",
            "ERROR: test…",
            "…) ... …",
        ),
    ),
)
