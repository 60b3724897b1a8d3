"""`fornax experiment`: lists the kinds of experiment, previews a spec, and runs a spec or a question on a finding."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import signal
import sys
import time
from collections.abc import Iterator

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.cli.experiment_text import print_preview, print_result, print_templates
from fornax_lsp.cli.selection import project_root
from fornax_lsp.cli.terminal import Refusal, complain, paint, safe
from fornax_lsp.experiments import requests
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.offers import Action, Edits
from fornax_lsp.experiments.outcomes import Ending
from fornax_lsp.experiments.questions import Since, of_spec
from fornax_lsp.experiments.results import Result
from fornax_lsp.experiments.spec import InvalidSpec, Spec, load_spec
from fornax_lsp.state_paths import state_path
from fornax_lsp.store import Store
from fornax_verifiers.model.findings import Finding
from fornax_watchers.discovery import Found, find_transcripts
from fornax_watchers.transcripts import NotATranscript

QUIET_SECONDS = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("templates", help="list the kinds of intervention, and what each needs")
    preview = actions.add_parser("preview", help="show what a spec would do, without doing any of it")
    preview.add_argument("--spec", required=True, metavar="FILE")
    runner = actions.add_parser("run", help="run a spec, or an experiment on a finding")
    subject = runner.add_mutually_exclusive_group(required=True)
    subject.add_argument("--spec", metavar="FILE", help="the experiment's spec, in JSON")
    subject.add_argument("--finding", metavar="ID", help="a finding's id, as `fornax check` gives it")
    runner.add_argument("--source", metavar="DIR", help="the tree to copy; with --finding, the project (default: here)")
    runner.add_argument("--staging-root", metavar="DIR", help="where to make the copy (default: under FORNAX_HOME)")
    runner.add_argument("--format", choices=["text", "json"], default="text")
    about = runner.add_argument_group("with --finding")
    about.add_argument("--transcript", metavar="PATH", help="where the finding is, if not among this project's")
    ask = about.add_mutually_exclusive_group()
    ask.add_argument("--revert", action="append", metavar="PATH", help="undo the edits to this file; may be repeated")
    ask.add_argument("--edits", choices=[kind.value for kind in Edits], help="undo the agent's edits of this kind")
    ask.add_argument("--find-cause", action="store_true", help="narrow all that changed to the guilty hunk")
    ask.add_argument("--rerun", action="store_true", help="only run the check again")
    ask.add_argument("--prove", action="store_true", help="say for each change whether the tests hold it")
    about.add_argument(
        "--since",
        choices=[since.value for since in Since],
        help="go back to the last prompt that led to edits (as a revert does), or to the start (as a proof does)",
    )


def run(args: argparse.Namespace) -> int:
    if args.action == "templates":
        print_templates()
        return 0
    grants = Grants.configured()
    for problem in grants.problems:
        complain(problem)
    if args.action == "preview":
        print_preview(_spec(args.spec), grants)
        return 0
    _require_good_usage(args)
    result, finding = (_run_spec(args, grants), None) if args.spec is not None else _run_on_finding(args, grants)
    if args.format == "json":
        verdict = {"verdict": finding.verdict, "basis": finding.basis} if finding else {}
        print(json.dumps(result.as_json() | verdict))
    else:
        print_result(result, finding)
    return 0 if result.outcome.name is Ending.COMPLETED else 1


def _require_good_usage(args: argparse.Namespace) -> None:
    if args.spec is not None and args.source is None:
        raise Refusal("--spec needs --source, the tree to copy.")
    if args.spec is not None and any(
        (args.transcript, args.revert, args.edits, args.find_cause, args.rerun, args.prove, args.since)
    ):
        raise Refusal("a spec says itself what to undo, so the options for --finding do not go with it.")
    if args.since and (args.find_cause or args.rerun):
        raise Refusal("--since goes only with a revert or a proof.")
    if args.source is not None and not os.path.isdir(args.source):
        raise Refusal(f"--source {args.source} is not a folder.")


def _spec(path: str) -> Spec:
    try:
        return load_spec(path)
    except InvalidSpec as error:
        raise Refusal(str(error)) from None


def _run_spec(args: argparse.Namespace, grants: Grants) -> Result:
    question = of_spec(_spec(args.spec), args.source)
    with terminal_control(for_people=args.format == "text") as control:
        return conduct(question, grants, control, args.staging_root)


def _run_on_finding(args: argparse.Namespace, grants: Grants) -> tuple[Result, Finding | None]:
    """The result is kept on the finding, so the editor shows it too. That is given back if it now has a verdict."""
    with contextlib.closing(Store(complain)) as store:
        board = Board(store)
        action = Action.ATTRIBUTE if args.find_cause else Action.RERUN if args.rerun else Action.REVERT
        action = Action.PROVE if args.prove else action
        paths = tuple(os.path.abspath(os.path.join(args.source or "", path)) for path in args.revert or ())
        edits, since = args.edits and Edits(args.edits), args.since and Since(args.since)
        errand = requests.Errand(_find(board, args), action, paths, edits, since)
        question = errand.question()
        with requests.lock(errand.identity(question)), terminal_control(for_people=args.format == "text") as control:
            began = board.mark(errand.finding)
            result = conduct(question, grants, control, args.staging_root)
            if stored := requests.as_stored(errand, result, began):
                requests.keep(board, errand, result, stored)
        standing = board.standing(errand.finding)
        settled = standing and any(each.result.verdict and each.result.began == began for each in standing.results)
        return result, standing.finding if standing and settled else None


def _find(board: Board, args: argparse.Namespace) -> Standing:
    project = project_root(args.source or os.curdir)
    candidates = find_transcripts([project], spool=state_path("spool"))
    if args.transcript:
        path = os.path.abspath(args.transcript)
        candidates = [found for found in candidates if found.path == path] or [Found(path, "", "", "", 0.0)]
    for found in candidates:
        try:
            board.read(found)
        except (NotATranscript, OSError) as error:
            if args.transcript:
                raise Refusal(f"{args.transcript}: {error}") from None
        if standing := board.standing(args.finding):
            return standing
        board.forget(found.path)
    place = args.transcript or f"the transcripts of {project}"
    raise Refusal(f"there is no finding {args.finding} in {place}. `fornax check --format json` gives the ids.")


@contextlib.contextmanager
def terminal_control(*, for_people: bool = False) -> Iterator[Control]:
    """Progress on one line of a terminal. Ctrl-C and SIGTERM cancel, so that the copy is still removed.

    A log that is meant `for_people` gets a line for each step, once the experiment has proved slow.
    """
    began = time.monotonic()

    def show(step: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{paint(safe(step)[:70], 'dim', stream=sys.stderr)}", end="", file=sys.stderr, flush=True)
        elif for_people and step and time.monotonic() - began > QUIET_SECONDS:
            print(safe(step), file=sys.stderr, flush=True)

    control = Control(show)
    stops = (signal.SIGINT, signal.SIGTERM)
    earlier = {stop: signal.signal(stop, lambda *_: control.cancelled.set()) for stop in stops}
    try:
        yield control
    finally:
        show("")
        for stop, handler in earlier.items():
            signal.signal(stop, handler)
