"""`fornax check`: judges transcripts on what they record, without a look at the working tree."""

from __future__ import annotations

import argparse
import json

from fornax_lsp.cli.json_report import json_report
from fornax_lsp.cli.judged import Judged, Unread, judge_all
from fornax_lsp.cli.terminal import complain
from fornax_verifiers.findings import Verdict
from fornax_watchers.transcripts import transcripts_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a transcript, or a folder of them")
    parser.add_argument("--format", choices=["json"], default="json")


def run(args: argparse.Namespace) -> int:
    results = list(judge_all([path for given in args.paths for path in transcripts_in(given)], None))
    transcripts = [result for result in results if isinstance(result, Judged)]
    unread = [result for result in results if isinstance(result, Unread)]
    for path, message in unread:
        complain(f"{path}: {message}")
    print(json.dumps(json_report(transcripts, unread)))
    verdicts = {finding.verdict for judged in transcripts for finding in judged.findings}
    return 2 if unread else int(Verdict.CONTRADICTED in verdicts)
