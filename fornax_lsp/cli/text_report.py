"""What `fornax check` prints for people."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.board.receipt import MARKS, tally
from fornax_lsp.cli.batch import Judged, count_by_kind
from fornax_lsp.cli.finding_text import COLOURS, place, print_finding, print_heading, print_problems
from fornax_lsp.cli.terminal import counted, paint, say
from fornax_verifiers.model.findings import Finding, Verdict


def print_one(judged: Judged) -> None:
    _print_transcript(judged, judged.findings)
    _print_attention(judged.findings)
    print(_total(judged.findings))


def print_many(transcripts: Sequence[Judged]) -> None:
    """Nine claims in ten are true, and would bury the rest, so those are only counted."""
    for judged in transcripts:
        doubtful = [finding for finding in judged.findings if finding.verdict is not Verdict.VERIFIED]
        if doubtful or judged.problems:
            _print_transcript(judged, doubtful)
    findings = [finding for judged in transcripts for finding in judged.findings]
    if findings:
        _print_table(transcripts)
    _print_attention(findings)
    print(f"{counted(len(transcripts), 'transcript')}, {_total(findings)}")
    if any(finding.verdict is Verdict.VERIFIED for finding in findings):
        say("Check a single transcript to list its verified claims too.", "dim")


def _print_transcript(judged: Judged, findings: Sequence[Finding]) -> None:
    print_heading(judged.agent, judged.path)
    print()
    # What needs attention comes last, beside the total and the shell's prompt.
    for finding in sorted(findings, key=lambda finding: finding.attention):
        claimed = f"claimed at {place(finding.origin.line, finding.origin.source)}"
        print_finding(finding, footer=[f"{claimed} · {finding.reason} · id {finding.id}"])
        print()
    if judged.problems:
        print_problems(judged.problems)
        print()


def _print_table(transcripts: Sequence[Judged]) -> None:
    titles = {verdict: f"  {MARKS[verdict]} {verdict.lower()}" for verdict in Verdict}
    print(paint("kind".ljust(11) + "".join(titles.values()), "bold"))
    for kind, row in count_by_kind(transcripts).items():
        cells = [
            paint(f"{count:,}".rjust(len(titles[verdict])), COLOURS[verdict] if count else "dim")
            for verdict, count in row.items()
        ]
        print(kind.ljust(11) + "".join(cells))
    print()


def _total(findings: Sequence[Finding]) -> str:
    if not findings:
        return "0 claims: the agent reported nothing that can be checked."
    return f"{paint(counted(len(findings), 'claim'), 'bold')}: {tally(finding.verdict for finding in findings)}."


def _print_attention(findings: Sequence[Finding]) -> None:
    if count := sum(finding.attention for finding in findings):
        say(f"{counted(count, 'claim')} need{'s' * (count == 1)} attention.", "bold")
    elif any(finding.verdict is not Verdict.VERIFIED for finding in findings):
        say("No claim needs attention.")
