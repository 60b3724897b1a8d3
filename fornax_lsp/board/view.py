"""The conversation view: the recent turns of one transcript as Markdown, and where each claim and call is in it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from fornax_lsp.board.markdown import Passage, code, escape
from fornax_lsp.board.receipt import receipt_footer
from fornax_lsp.board.recent_turns import Call, Item, Recent
from fornax_verifiers.model.events import Origin, Prompt, Session
from fornax_verifiers.model.findings import Finding, Turn
from fornax_verifiers.paths import relative
from fornax_verifiers.text import one_line


class Span(NamedTuple):
    """A stretch of a document. Lines count from 0 and end only at LF, CR or CRLF; columns count code points."""

    line: int
    column: int
    end_line: int
    end_column: int


class View(NamedTuple):
    text: str
    lines: list[str]
    claims: dict[str, Span]  # The own words of each finding in it, by its id, in their order.
    calls: dict[Origin, int]  # The line of each tool call, by where it began and by where it ended.
    receipts: dict[int, Turn]  # By the line that holds each.

    def claim(self, finding: Finding) -> Span | None:
        """The claim's own words, if the view still holds them."""
        return self.claims.get(finding.id)

    def call(self, origin: Origin) -> Span | None:
        line = self.calls.get(origin)
        return None if line is None else Span(line, len("- "), line, len(self.lines[line]))


def render_view(session: Session, recent: Recent, turns: Sequence[Turn]) -> View:
    view = View("", [f"# {escape(session.agent)} in {code(session.cwd or 'an unknown folder')}"], {}, {}, {})
    if recent.is_cut:
        view.lines.extend(["", "*Earlier turns and tool calls are left out.*"])
    items, index = recent.in_order(), 0
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        first = index
        while index < len(items) and (following is None or items[index].origin < following.start):
            index += 1
        if index > first:
            _add_turn(view, turn, items[first:index], session.cwd, ended=turn.ended or following is not None)
    view.lines.append("")
    return view._replace(text="\n".join(view.lines))


def _add_turn(view: View, turn: Turn, items: list[Item], cwd: str, *, ended: bool) -> None:
    lines = view.lines
    title = f"Turn {turn.number}" if turn.number else "Before the first prompt"
    lines += ["", f"## {title}{when(turn.start.time, ' · ')}"]
    repeats = 0  # Of the last line, while it is a call.
    for index, item in enumerate(items):
        content = item.content
        if isinstance(content, Call):
            item.text = item.text or _call(item, content, cwd)
            if repeats and item.text == items[index - 1].text:
                repeats += 1
                lines[-1] = f"{item.text} ({repeats} times)"
            else:
                lines += [item.text] if repeats else ["", item.text]
                repeats = 1
            view.calls[item.origin] = view.calls[item.result or item.origin] = len(lines) - 1
            continue
        repeats = 0
        if isinstance(content, Prompt):
            item.text = item.text or f"> **You:** {escape(one_line(content.text, 600))}"
            lines += ["", item.text]
        else:
            item.passage = item.passage or Passage(content.text)
            first = len(lines) + 1
            for finding, span in sorted(item.claims.items(), key=itemgetter(1)):
                (line, column), (end_line, end_column) = item.passage.place(*span)
                view.claims[finding] = Span(first + line, column, first + end_line, end_column)
            lines += ["", *item.passage.text.split("\n")]
    # A turn of mere talk would repeat the receipt before it.
    has_acted = turn.findings or any(isinstance(item.content, Call) for item in items)
    if ended and has_acted and (receipt := receipt_footer(turn)):
        lines += ["", f"**Receipt:** {receipt}."]
        view.receipts[len(lines) - 1] = turn


def when(moment: float, lead: str = "") -> str:
    """The local time, or "" where the record gives none."""
    try:
        return lead + time.strftime("%a %d %b %H:%M", time.localtime(moment)) if moment > 0 else ""
    except (OverflowError, OSError, ValueError):
        return ""


def _call(item: Item, call: Call, cwd: str) -> str:
    subject = one_line(relative(call.subject, cwd) if call.is_path else call.subject, 160)
    outcome = escape(item.reading or call.outcome)
    return " ".join(filter(None, ["-", escape(call.verb), code(subject), outcome and f"→ {outcome}"]))
