"""The output of a background check that has ended, where the record does not tie the file that was read to its task."""

from __future__ import annotations

from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Result, Run, Text
from fornax_verifiers.ledger.runs import view_through, with_log
from fornax_verifiers.output.read import read_reports
from fornax_verifiers.paths import is_within
from fornax_verifiers.shell.outcomes import View
from fornax_verifiers.text import plain

BETWEEN_FILES = regex(r"(?m)^(?:==> .* <==|---(?: [\w :-]+ ---)?|=== [\w :-]+ ===)$")


def with_its_file(run: Run, runs: list[Run], texts: list[Text]) -> Run:
    """The first task's file that the agent turns to when told of the end is that run's, if no other has a claim."""
    later = (text for text in reversed(texts) if text.origin > run.origin)
    text = next((each for each in later if any(path.endswith(".output") for path in each.paths)), None)
    if text is None:
        return run
    rivals = (each for each in runs if each.purposes[:1] == run.purposes[:1] and each.start != run.start)
    if any(_may_have_written(each, run, text) for each in rivals):
        return run
    view = View.PIECE if is_sifted(text) else run.lost_view or View.PIECE
    if len(set(text.paths)) == 1:
        return with_log(run, text.account, plain(text.text), view)
    # Of several files, it is the only one that shows a check of its kind.
    pieces = BETWEEN_FILES.split(plain(text.text))
    own = [each for each in pieces if any(report.purpose in run.purposes[:1] for report in read_reports(each))]
    return with_log(run, text.account, own[0], view) if len(own) == 1 and len(pieces) > 1 else run


def with_its_spill(run: Run, runs: list[Run], texts: list[Text], root: str) -> Run:
    """The same for a long output, whose file lies outside the project and is read before anything else is run."""
    for text in [each for each in reversed(texts) if each.origin > run.origin][:3]:
        if any(run.origin < each.origin <= text.origin for each in runs):
            break
        if len(set(text.paths)) == 1 and text.paths[0].endswith(".txt") and not is_within(text.paths[0], root):
            shown = with_log(run, text.account, plain(text.text), View.PIECE if is_sifted(text) else View.END)
            if shown.report and shown.report.closed and not text.own:
                return shown
    return run


def _may_have_written(rival: Run, run: Run, text: Text) -> bool:
    if rival.start[0] > text.origin:
        return False
    is_running = rival.result is Result.PENDING or rival.origin > text.origin
    ended_later = rival.lost_view is not None and rival.origin >= run.origin
    return is_running or ended_later or bool(rival.output and rival.output[-200:] in plain(text.text))


def is_sifted(text: Text) -> bool:
    """Whether the file was read through a command that shows only pieces of it."""
    return text.label not in text.paths and view_through(text.label) is View.PIECE
