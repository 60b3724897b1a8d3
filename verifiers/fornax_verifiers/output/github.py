"""What `gh` says about CI: `pr checks`, `run view`, `run watch`, `run list`, and their JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fornax_verifiers.model.report import Counts, Part, Purpose, Report
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.results import described, parts_report
from fornax_verifiers.output.scan import Match, Passage, Reader
from fornax_verifiers.text import plain

_PASSED = "pass|success|✓"
_FAILED = "fail|failure|error|timed_out|startup_failure|x"
_SKIPPED = "skipping|skipped|neutral|-"
# A cancelled job has no result either.
_UNSETTLED = r"pending|queued|in_progress|waiting|requested|expected|cancel|cancelled|action_required|stale|\*"
_STATE = f"{_PASSED}|{_FAILED}|{_SKIPPED}|{_UNSETTLED}"
_WORD = r"(?i:success|failure|timed_out|skipped|neutral|pending|queued|in_progress|cancelled)"

_ROWS = (
    r"^(?P<name>[^\t\n]++)\t(?P<state>pass|fail|pending|skipping)\t(?:\d\w*+)?(?:\t.*)?$",
    r"^(?P<state>[✓X*-])  (?P<name>\S++(?: \S++)*+)  .*https://\S++$",
    r"^(?P<state>[✓X*-]) (?P<name>.+?)(?: in \d\w++)? \(ID \d++\)$",
)
_RUN_HEADING = r"^(?P<state>[✓X*-]) \S++ (?P<name>.+?)(?: \S*#\d++)? · \d++$"
_RUN_ENDED = r"^(?:[✓X] )?Run (?P<name>.+) \(\d++\) (?:has already )?completed with '(?P<state>\w++)'$"
_RUN_LIST = (
    r"^(?P<status>completed|in_progress|queued|waiting|pending|requested)\t(?P<conclusion>\w*+)\t"
    r"(?P<title>[^\t\n]*+)\t(?P<name>[^\t\n]*+)\t(?P<branch>[^\t\n]*+)\t.*"
)
# What agents make of the JSON with --jq.
_FORMATTED = rf"^(?P<name>\w[^\t\n:]{{0,100}}?):?[ \t]++(?:(?i:completed)[ \t/]++)?(?P<state>{_WORD})[ \t]*+$"
_STATE_FIRST = rf"^(?:(?i:completed)[ \t/]++)?(?P<state>{_WORD}|pass|fail)(?:(?::? ++|\t)(?P<name>[^\d\s].{{0,100}}))?$"
_COUNTABLE = f"{_WORD}|pass|fail|skipping"
_COUNTED = rf"^ *+(?:(?P<state>{_COUNTABLE}):? (?P<count>\d{{1,3}})|(?P<first>\d{{1,3}}) (?P<then>{_COUNTABLE}))$"
_MOST_STATES = 20
_DOCUMENT = r"^[\[{](?:\n(?:[ \t].*+\n)++[\]}]|.*)"


class _Job(NamedTuple):
    name: str
    state: str
    span: tuple[int, int]


def read_github(text: str, hints: Sequence[str]) -> Iterator[Report]:
    whole = Passage(text)
    jobs = sorted(_rows(whole, *_ROWS), key=lambda job: job.span)
    runs = sorted(_rows(whole, _RUN_HEADING, _RUN_ENDED), key=lambda job: job.span)
    if not jobs:
        jobs = runs or _newest_runs(whole.every(_RUN_LIST)) or list(_from_json(whole, "gh" in hints))
    if not jobs and "gh" in hints:
        jobs = _counted(whole) or _rows(whole, _FORMATTED) or _state_first(whole)
    if not jobs:
        return
    # Watching prints the table again and again, and the last word on each job stands.
    states = {job.name: job.state.lower() for job in jobs} | dict.fromkeys(_failed_namesakes(jobs, text), "stale")
    parts = [
        Part(name, True if _is(_PASSED, state) else False if _is(_FAILED, state) else None)
        for name, state in states.items()
    ]
    unsettled = sum(not _is(f"{_PASSED}|{_FAILED}|{_SKIPPED}", state) for state in states.values())
    report = parts_report("gh", Purpose.CI, parts, (jobs[max(len(jobs) - len(states), 0)].span[0], jobs[-1].span[1]))
    if runs and report.ok and not _is(_PASSED, runs[-1].state):
        # The run knows of jobs that have not started, or whose rows were cut off.
        failed = _is(_FAILED, runs[-1].state)
        summary = "the run failed" if failed else "the run has no result yet"
        report = report._replace(ok=False if failed else None, closed=failed, summary=summary)
    if unsettled and report.counts:
        counts = report.counts._replace(skipped=report.counts.skipped - unsettled)
        summary = ", ".join(filter(None, [described(counts), f"{unsettled} without a result"]))
        report = report._replace(ok=None if report.ok else report.ok, closed=False, counts=counts, summary=summary)
    if report.ok and report.counts and not report.counts.skipped:
        # People count the jobs of GitHub Actions apart from the checks of other services.
        own = len({job[1] for job in whole.every(r"/actions/runs/\d++/job/(\d++)")})
        if 0 < own < report.counts.passed:
            report = report._replace(other_counts=(Counts(own), Counts(report.counts.passed - own)))
    yield report


def _failed_namesakes(jobs: list[_Job], text: str) -> list[str]:
    """Two workflows may each have a job of one name. If one failed, the other's pass may or may not be its re-run."""
    last = {job.name: job for job in jobs}
    failed = (job for job in jobs if job.state == "fail" and last[job.name].state == "pass")
    return [job.name for job in failed if _link_of(job, text) != _link_of(last[job.name], text)]


def _link_of(job: _Job, text: str) -> list[str]:
    return text[slice(*job.span)].split("\t")[3:4]


def _is(states: str, state: str) -> bool:
    return pattern(states).fullmatch(state.lower()) is not None


def _rows(whole: Passage, *sources: str) -> list[_Job]:
    return [_Job(row["name"], row["state"], row.span()) for source in sources for row in whole.every(source)]


def _state_first(whole: Passage) -> list[_Job]:
    return [_Job(row["name"] or "run", row["state"], row.span()) for row in whole.every(_STATE_FIRST)]


def _counted(whole: Passage) -> list[_Job]:
    """How many jobs are in each state, as `uniq -c` or a `group_by` tells it."""
    counted = whole.every(_COUNTED)
    rows = [(row["state"] or row["then"], int(row["count"] or row["first"]), row.span()) for row in counted]
    if len(rows) > _MOST_STATES or len(whole.every(r"^ *+\d++ \S++$")) > sum(bool(row["first"]) for row in counted):
        return []  # It counts something else, or some rows were cut at the wrong column.
    return [_Job(f"{state} {number + 1}", state, span) for state, count, span in rows for number in range(count)]


def _newest_runs(rows: list[Match]) -> list[_Job]:
    """The list goes back in time, and only the newest commit's runs say how CI stands."""
    newest: dict[str, _Job] = {}
    for row in rows:
        if row.group("title", "branch") == rows[0].group("title", "branch"):
            newest.setdefault(row["name"], _Job(row["name"], row["conclusion"] or row["status"], row.span()))
    return list(newest.values())


def _from_json(whole: Passage, is_hinted: bool) -> Iterator[_Job]:
    if not whole.has('"conclusion"', '"bucket"', '"statusCheckRollup"') and not (is_hinted and whole.has('"state"')):
        return
    states: dict[str, _Job] = {}
    for document in whole.every(_DOCUMENT):
        try:
            checks = list(_checks(_without_older_runs(json.loads(document[0]))))
        except (ValueError, RecursionError):
            continue
        for is_run, name, state in checks:
            earlier = states.get(name)
            # Two runs of one workflow that disagree: nothing here says which is the later.
            is_doubtful = earlier and earlier.state != state and (earlier.span == document.span() or is_run)
            states[name] = _Job(name, "stale" if is_doubtful else state, document.span())
    yield from sorted(states.values(), key=lambda job: job.span)


def _without_older_runs(value: object) -> object:
    """In a list of runs that gives their dates or ids, the latest of each workflow stands."""
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return value
    key = next((key for key in ("createdAt", "databaseId") if all(key in each for each in value)), None)
    if key is None or len({str(each.get("headBranch")) for each in value}) > 1:
        return value
    if not all(each.get("workflowName") or each.get("name") for each in value):
        return value
    dated = sorted(value, key=lambda each: (len(str(each[key])), str(each[key])))
    return list({str(each.get("workflowName") or each.get("name")): each for each in dated}.values())


def _checks(value: object) -> Iterator[tuple[bool, str, str]]:
    """Each check in a JSON value: whether it is one of a list of runs, its name and its state."""
    if isinstance(value, list):
        for item in value:
            yield from _checks(item)
    elif isinstance(value, dict):
        state = next((value[key] for key in ("conclusion", "bucket", "state", "status") if value.get(key)), None)
        if isinstance(state, str) and _is(_STATE, state) and not value.get("jobs"):
            name = value.get("name") or value.get("context") or value.get("workflowName") or "run"
            yield "databaseId" in value, plain(str(name)), state.lower()
        else:
            # A review has a state too, and a pending one is no check.
            yield from _checks([item for key, item in value.items() if key not in ("reviews", "latestReviews")])


READERS = (
    Reader(
        read_github,
        ("\tpass\t", "\tfail\t", "\tpending\t", "(ID …", "completed with '…", "completed\t", '…"conclusion"…'),
        ("gh",),
    ),
)
