"""`fornax detail`: the recent turns, each with its findings and its receipt."""

from __future__ import annotations

import argparse
from collections.abc import Mapping

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.markdown import escape
from fornax_lsp.board.receipt import receipt_markdown, receipt_text, tally
from fornax_lsp.board.review import CheckState, Ended, as_recorded
from fornax_lsp.board.review_report import checks_table
from fornax_lsp.cli.finding_text import print_heading, print_problems
from fornax_lsp.cli.load_board import add_paths, open_board, print_standing
from fornax_lsp.cli.selection import NONE_IN_PROJECT
from fornax_lsp.cli.terminal import counted, paint, positive, say
from fornax_verifiers.model.findings import Turn
from fornax_verifiers.text import one_line

_NOTHING = "No claims that can be checked, and no unchecked changes."
_QUIET_TURNS = 200  # How many turns with nothing to report are looked past.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "marks:\n  ✓ verified  ✕ contradicted  ? unverified  ! review  — unavailable  ↻ stale"
    add_paths(parser)
    parser.add_argument(
        "--format", choices=["text", "markdown"], default="text", help="default: text; markdown fits a pull request"
    )
    parser.add_argument(
        "--turns", type=positive, default=10, metavar="N", help="receipts to show for each conversation (default: 10)"
    )


def run(args: argparse.Namespace) -> int:
    with open_board(args.paths, or_latest=True) as (board, exit_code):
        if not board.threads() and not args.paths:
            say(f"Nothing to show: {NONE_IN_PROJECT}.")
        # The newest comes last, beside the shell's prompt.
        for number, thread in enumerate(reversed(board.threads())):
            if number:
                print()
            standings = {standing.finding.id: standing for standing in board.standings(thread)}
            turns = _with_news(thread.conversation().judge.turns(last=args.turns + _QUIET_TURNS))
            if args.format == "markdown":
                _print_markdown(thread, turns[-args.turns :], standings, _checks_of(board, thread))
            else:
                _print_text(thread, turns[-args.turns :], standings)
            if len(turns) > args.turns:
                say("\nEarlier turns are not shown; see --turns.", "dim")
    return exit_code


def _with_news(turns: list[Turn]) -> list[Turn]:
    """A file stays unchecked from turn to turn, and saying so each time would push the findings out of sight."""
    earlier = [(), *(turn.unchecked for turn in turns)]
    return [
        turn
        for turn, unchecked in zip(turns, earlier, strict=False)
        if turn.findings or turn.weakened or set(turn.unchecked).difference(unchecked)
    ]


def _print_text(thread: Thread, turns: list[Turn], standings: Mapping[str, Standing]) -> None:
    print_heading(thread.session.agent, thread.path)
    print_problems(thread.problems)
    for turn in turns:
        title = f"{_title(turn)} › "
        print()
        say(one_line(turn.prompt, 200), indent=len(title), lead=paint(title, "bold", "cyan"))
        print()
        for finding in turn.findings:
            print_standing(standings[finding.id])
            print()
        claims = tally(standings[finding.id].code for finding in turn.findings) or "no claims"
        say(claims, indent=9, lead=paint("Receipt: ", "bold"))
        for note in receipt_text(turn._replace(findings=())):
            say(note, "yellow", indent=9)
    if not turns:
        say(_NOTHING)


def _checks_of(board: Board, thread: Thread) -> list[CheckState]:
    """How its worktree's checks stand, or for a transcript from elsewhere, how its own ended."""
    if thread.root:
        return list(board.review(thread.root).checks)
    judge = thread.conversation().judge
    return [
        as_recorded(each.check, fresh=not any(change.source for change in judge.changes(after=each.check.finished)))
        for each in thread.runs
    ]


def _print_markdown(
    thread: Thread, turns: list[Turn], standings: Mapping[str, Standing], checks: list[CheckState]
) -> None:
    """Others will read this, so it leaves out the user's prompts, the transcript's path, and all that is history."""
    print(f"### Fornax receipt ({thread.session.agent})")
    if checks:
        print(f"\n{checks_table(checks)}")
    left_out = 0
    for turn in turns:
        current = [each for finding in turn.findings if _is_current(each := standings[finding.id], checks)]
        left_out += len(turn.findings) - len(current)
        codes = {standing.finding.id: standing.code for standing in current}
        unchecked = turn.unchecked if turn.unchecked == thread.turns()[-1].unchecked else ()
        now = turn._replace(findings=tuple(standing.finding for standing in current), unchecked=unchecked)
        tried = (shown.result for each in current for shown in each.results if not (shown.stale or shown.result.run))
        rows = [receipt_markdown(now, codes), *(f"- Experiment: {escape(result.summary)}" for result in tried)]
        if any(rows):
            print(f"\n**{_title(turn)}**: {tally(codes.values()) or 'no standing claims'}\n")
            print("\n".join(filter(None, rows)))
    if left_out:
        print(f"\n{counted(left_out, 'superseded or dismissed claim')} left out.")
    if not turns:
        print(f"\n{_NOTHING}")
    if thread.problems:
        print(f"\n{counted(len(thread.problems), 'record')} of the transcript could not be read.")


def _is_current(standing: Standing, checks: list[CheckState]) -> bool:
    """A pass is history too once any check of its kind has failed after it."""
    check, said = standing.finding.check, standing.finding.origin.time
    later = (each for each in checks if check and check.ok and each.purpose is check.purpose and each.time >= said)
    return standing.stands and not any(each.result is Ended.FAILED for each in later)


def _title(turn: Turn) -> str:
    return f"Turn {turn.number}" if turn.number else "Before the first prompt"
