"""The review as a page of an editor: with links, and with a row of lenses above each item."""

from __future__ import annotations

from lsprotocol import types

from fornax_lsp.board.markdown import code, escape, link
from fornax_lsp.board.proof_text import markdown_table, tally
from fornax_lsp.board.review import Review
from fornax_lsp.board.review_report import NO_CHECKS, changed_title, check_facts, check_mark, check_name, review_line
from fornax_lsp.board.view import when
from fornax_lsp.server.actions import UNTRUSTED, Actions
from fornax_lsp.server.lenses import entry_row
from fornax_lsp.server.links import Links, href
from fornax_lsp.server.marks import Marker
from fornax_lsp.server.reviews import Entry, Reviews
from fornax_verifiers.text import one_line

FILES_LISTED = 100
WORKING = "An agent is at work here, so this may change."

Rows = dict[int, list[types.Command]]


def review_page(review: Review, reviews: Reviews, marker: Marker, actions: Actions) -> tuple[str, Rows]:
    """Its text, and the lenses of its lines."""
    known = {
        failure.name: location
        for check in review.checks
        for failure in check.failures
        if failure.name and (location := reviews.file(review, failure.path, failure.line))
    }
    links = Links(marker.documents, review.root, known=known)
    lines = [f"# {review_line(review)}", "", code(review.root)]
    rows = {2: actions.suite(review.root)}
    for note in filter(None, (WORKING * review.working, UNTRUSTED * (not actions.trusted))):
        lines += ["", note]

    def add_section(title: str, entries: list[Entry], *, is_open: bool = False) -> None:
        lines.extend(["", f"## {title}", ""] if entries else ())
        for entry in entries:
            rows[len(lines)] = entry_row(entry, actions)
            lines.append(f"- {f'{entry.point.mark} ' * is_open}{links.add_to(escape(entry.point.message))}")
            below = [f"*{escape(entry.point.step)}*"] * is_open + _places(entry, marker)
            lines.extend([f"  {' · '.join(below)}"] * bool(below))

    add_section("Open", reviews.open(review), is_open=True)
    checks = [
        f"- {check_mark(check)} {code(one_line(check_name(check), 60))}: {escape(', '.join(check_facts(check)))}"
        for check in review.checks
    ]
    lines += ["", "## Checks", "", *(checks or [NO_CHECKS])]
    if review.experiments:
        lines += ["", "## Experiments", ""]
        lines += [f"- {links.add_to(escape(each.summary or each.headline))}" for each in review.experiments]
    if review.proof:
        lines += ["", f"## Proof: {tally(review.proof)}", "", *links.add_to(markdown_table(review.proof)).split("\n")]
    add_section("Changed openly", reviews.disclosed(review))
    lines += ["", f"## {escape(changed_title(review))}", ""]
    lines += [f"- {links.add_to(code(name))}" for name in review.changed[:FILES_LISTED]]
    lines += [f"- and {len(review.changed) - FILES_LISTED:,} more"] * (len(review.changed) > FILES_LISTED)
    add_section("Dismissed", reviews.dismissed(review))
    return "\n".join(lines).rstrip("\n") + "\n", rows


def _places(entry: Entry, marker: Marker) -> list[str]:
    item, parts = entry.point.items[0], []
    if standing := entry.standing:
        said = escape(standing.thread.session.agent) + when(standing.finding.origin.time, ", ")
        parts.append(link(said, href(marker.claim(standing))))
    if entry.location and entry.label != item.path:
        parts.append(link(code(f"{item.path}:{item.line}"), href(entry.location)))
    return parts
