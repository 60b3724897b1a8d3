"""Recognises each tool's result from the shape of its output, since make, npm and commit hooks hide its name."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from fornax_verifiers.model.report import Report
from fornax_verifiers.output.cues import Index
from fornax_verifiers.output.registry import READERS
from fornax_verifiers.output.streams import Stream, is_numbered, streams_of

_INDEX = Index(READERS)


def read_reports(text: str, hints: Sequence[str] = ()) -> list[Report]:
    """One report for each run of each tool in a plain text, in order of appearance.

    `hints` are the tools that the command line shows, in its order. They decide between tools that print the same.
    A purpose among them ("tests") says what a task runner was asked for.
    """
    readers = _INDEX.readers_for(text, hints)
    # A line number from grep sticks to the line's first word, and may hide a cue.
    if not readers and not is_numbered(text):
        return []
    reports = [report for reader in readers if reader.reads_prefixes for report in reader.read(text, hints)]
    for stream in streams_of(text):
        for reader in readers if stream.text == text else _INDEX.readers_for(stream.text, hints):
            if not reader.reads_prefixes:
                reports += [_placed(report, stream) for report in reader.read(stream.text, hints)]
    return sorted(_not_printed_by_tests(reports, hints), key=lambda report: report.span)


def _placed(report: Report, stream: Stream) -> Report:
    if stream.is_whole:
        return report
    captured = tuple(map(stream.in_output, report.captured))
    return report._replace(label=stream.label, span=stream.in_output(report.span), captured=captured)


def _not_printed_by_tests(reports: list[Report], hints: Sequence[str]) -> list[Report]:
    """A test may print any tool's result. One that the command line names did run, though, perhaps side by side."""
    if not any(report.captured for report in reports):
        return reports
    captured: dict[str, list[tuple[int, int]]] = {}
    for report in reports:
        captured.setdefault(report.label, []).extend(report.captured)
    for spans in captured.values():
        spans.sort()
        spans[:] = zip([start for start, _ in spans], accumulate((end for _, end in spans), max), strict=True)

    def is_inside(report: Report, label: str) -> bool:
        spans = captured.get(label, [])
        index = bisect_right(spans, report.span)
        return index > 0 and report.span[1] <= spans[index - 1][1]

    return [
        report
        for report in reports
        if (report.tool in hints and not report.label) or not (is_inside(report, "") or is_inside(report, report.label))
    ]
