"""`fornax check`: judges transcripts on what they record, without a look at the working tree."""

from __future__ import annotations

import argparse
import json
import os

from fornax_lsp.cli.batch import STDIN, Judged, Unread, judge_all, judge_stdin, useful_jobs
from fornax_lsp.cli.selection import NONE_IN_FOLDER, NONE_IN_PROJECT, project_transcripts
from fornax_lsp.cli.terminal import complain, positive, warn
from fornax_verifiers.model.findings import Verdict
from fornax_watchers.transcripts import transcripts_in

_EPILOG = """\
exit codes:
  0  nothing is contradicted
  1  something is, or has the verdict given to --fail-on, or a worse one
  2  wrong usage, or a path that is no transcript (the others are still reported)

examples:
  fornax check
  fornax check ~/.claude/projects
  codex exec --json "Fix the cart" | fornax check -
  fornax check session.jsonl --format sarif --fail-on REVIEW
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a transcript, a folder of them, or - for stdin (default: this project's latest)",
    )
    parser.add_argument("--format", choices=["text", "json", "sarif"], default="text", help="default: text")
    parser.add_argument(
        "--fail-on",
        type=str.upper,
        choices=[verdict.value for verdict in Verdict],
        default=Verdict.CONTRADICTED,
        metavar="VERDICT",
        help="exit 1 on this verdict or a worse one: CONTRADICTED (default), REVIEW, UNVERIFIED, UNAVAILABLE",
    )
    parser.add_argument(
        "--jobs",
        type=positive,
        metavar="N",
        help="processes to read with (default: one for files, one per core for a folder)",
    )


def run(args: argparse.Namespace) -> int:
    paths, unread = _expand(args.paths)
    has_folder = any(map(os.path.isdir, args.paths))
    results = judge_all(paths, args.jobs or (useful_jobs(paths) if has_folder else 1))
    results += [judge_stdin()] if STDIN in args.paths else []
    transcripts = [result for result in results if isinstance(result, Judged)]
    unread += [result for result in results if isinstance(result, Unread)]
    _report(args.format, transcripts, unread, with_summary=has_folder or len(transcripts) > 1)
    for notice in dict.fromkeys(notice for judged in transcripts for notice in judged.notices):
        warn(notice)
    for path, message in unread:
        complain(f"{path}: {message}")
    failing = list(Verdict)[: list(Verdict).index(args.fail_on) + 1]
    failed = any(finding.verdict in failing for judged in transcripts for finding in judged.findings)
    return 2 if unread else int(failed)


def _expand(given: list[str]) -> tuple[list[str], list[Unread]]:
    if not given:
        latest = [found.path for found in project_transcripts()[:1]]
        return latest, [] if latest else [Unread(os.getcwd(), NONE_IN_PROJECT)]
    found = {path: transcripts_in(path) for path in given if path != STDIN}
    paths = list(dict.fromkeys(path for paths in found.values() for path in paths))
    return paths, [Unread(folder, NONE_IN_FOLDER) for folder, paths in found.items() if not paths]


def _report(form: str, transcripts: list[Judged], unread: list[Unread], *, with_summary: bool) -> None:
    if form == "json":
        from fornax_lsp.cli.json_report import json_report

        print(json.dumps(json_report(transcripts, unread), check_circular=False))
    elif form == "sarif":
        from fornax_lsp.cli.sarif_report import sarif_report

        print(json.dumps(sarif_report(transcripts, unread), indent=1))
    elif transcripts:
        from fornax_lsp.cli.text_report import print_many, print_one

        print_many(transcripts) if with_summary else print_one(transcripts[0])
