"""A small case about a verdict that the user thinks wrong, for them to read and attach to a bug report."""

from __future__ import annotations

import contextlib
import os
from importlib.metadata import version

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.markdown import code, escape, fenced
from fornax_lsp.server.present_view import PresentView
from fornax_lsp.state_paths import state_folder
from fornax_verifiers.text import one_line

LINES_BEFORE, LINES_AFTER, LONGEST_LINE = 20, 4, 400
PREFACE = """\
Fornax has sent nothing. Secrets and your folders' names are hidden, but this quotes your conversation and your
project's output: read it, and cut what is private, before you attach it to a bug report."""


def save_case(standing: Standing, view: PresentView) -> str:
    """Gives the file. One that exists is left alone, since the user may have written in it. Raises `OSError`."""
    path = os.path.join(state_folder("cases"), f"wrong-verdict-{standing.finding.id}.md")
    with (
        contextlib.suppress(FileExistsError),
        open(path, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file,
    ):
        file.write(_without_folders(_case(standing, view), standing).encode("utf-8", "replace"))
    return path


def _case(standing: Standing, view: PresentView) -> str:
    finding = standing.finding
    facts = {
        "Claim": escape(finding.text),
        "Verdict": f"{finding.verdict}, {finding.basis}, {standing.freshness}" + ", with attention" * finding.attention,
        "Rule": f"{code(finding.verifier)}, {code(finding.reason)}",
        "Rationale": escape(finding.rationale),
        "Agent": escape(standing.thread.session.agent),
        "Fornax": version("fornax-lsp"),
    }
    blocks = ["# A wrong verdict", PREFACE, "## What it should be, and why", "…", "## What Fornax said"]
    blocks += ["\n".join(f"- {name}: {value}" for name, value in facts.items()), "## Its evidence"]
    blocks += [fenced(f"{piece.summary}\n{piece.excerpt}") for piece in finding.evidence] or ["None."]
    if span := view.claim(finding):
        around = view.lines[max(span.line - LINES_BEFORE, 1) : span.end_line + 1 + LINES_AFTER]
        # The user's own prompts are the most private part, and no verdict on a claim quotes them.
        kept = [one_line(line, LONGEST_LINE) for line in around if not line.startswith("> **You:**")]
        blocks += ["## Around the claim", fenced("\n".join(kept))]
    return "\n\n".join(blocks) + "\n"


def _without_folders(text: str, standing: Standing) -> str:
    thread = standing.thread
    for folder, name in ((thread.root, "PROJECT"), (thread.session.cwd, "PROJECT"), (os.path.expanduser("~"), "~")):
        if os.path.dirname(folder) != folder:
            text = text.replace(folder, name)
    return text
