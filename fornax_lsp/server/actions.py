"""What the user can do about a finding. Lenses, code actions, menus and the tree all offer these."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from lsprotocol import types

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.wording import headline, quoted
from fornax_lsp.server.interfaces import CANCEL, RUN_SUITE, Runner
from fornax_verifiers.model.findings import Role
from fornax_verifiers.text import one_line

SHOW_EVIDENCE = "fornax.showEvidence"
SHOW_FAILURE = "fornax.showFailure"
OPEN_CONVERSATION = "fornax.openConversation"
OPEN_REVIEW = "fornax.openReview"
CHOOSE_ACTION = "fornax.chooseAction"
DISMISS, RESTORE = "fornax.dismiss", "fornax.restore"
REPORT_WRONG = "fornax.reportWrongVerdict"
EXPLAIN_TRUST = "fornax.explainTrust"
NOTHING_RUNS = "Untrusted: nothing runs"
UNTRUSTED = "Re-runs and experiments are off, because this workspace is not trusted."


class Group(NamedTuple):
    """One part of a menu."""

    about: str
    state: str
    actions: list[types.Command]


class Actions:
    """Throughout, `path` is the source file that the user is in, or None on the claim."""

    def __init__(self, runner: Runner) -> None:
        self.trusted = True
        self._runner = runner

    def groups(self, standings: Sequence[Standing], path: str | None) -> list[Group]:
        return [Group(quoted(each.finding, 40), headline(each), self.all(each, path)) for each in standings]

    def all(self, standing: Standing, path: str | None) -> list[types.Command]:
        made = [on_finding(standing, "Show the evidence", SHOW_EVIDENCE)]
        failure = next((each for each in standing.finding.depends_on if each.role is Role.FAILURE), None)
        if failure and standing.thread.resolve(failure.path) != path:
            name = one_line(os.path.basename(failure.path), 40)
            made.append(on_finding(standing, f"Go to the failure in {name}", SHOW_FAILURE))
        made += self.cancel(standing) or self.offers(standing, path)
        if path:
            made.append(on_finding(standing, "Open the conversation", OPEN_CONVERSATION))
        if standing.dismissed:
            made.append(on_finding(standing, "Restore", RESTORE))
        elif standing.stands:
            made.append(on_finding(standing, "Dismiss", DISMISS))
        return [*made, on_finding(standing, "This verdict is wrong", REPORT_WRONG)]

    def offers(self, standing: Standing, path: str | None) -> list[types.Command]:
        """What can be run, best first; or why nothing can."""
        if not standing.stands:
            return []
        if not self.trusted and standing.finding.check:
            return [on_finding(standing, NOTHING_RUNS, EXPLAIN_TRUST)]
        offers = self._runner.offers(standing, path)
        return [on_finding(standing, offer.title, offer.command, **offer.arguments) for offer in offers]

    def suite(self, root: str) -> list[types.Command]:
        if not self.trusted:
            return [command(NOTHING_RUNS, EXPLAIN_TRUST)]
        if self._runner.suite_running(root):
            return [command("Cancel the suite", CANCEL, root=root)]
        return [command("Run the whole suite", RUN_SUITE, root=root)]

    def cancel(self, standing: Standing) -> list[types.Command]:
        doing = self._runner.running(standing.finding.id)
        return [on_finding(standing, f"Cancel: {one_line(doing, 60)}", CANCEL)] if doing else []


def flatten(groups: Sequence[Group]) -> list[types.Command]:
    """For a list without headings, where a title that recurs must say what it is about."""
    titles = Counter(action.title for group in groups for action in group.actions)
    return [
        titled(action, f"{action.title} · {group.about}") if titles[action.title] > 1 else action
        for group in groups
        for action in group.actions
    ]


def on_finding(standing: Standing, title: str, name: str, **more: Any) -> types.Command:
    return command(title, name, **more, finding=standing.finding.id)


def titled(action: types.Command, title: str) -> types.Command:
    return command(title, action.command, **argument_of(action))


def argument_of(action: types.Command) -> dict[str, Any]:
    return dict(action.arguments[0] or {}) if action.arguments else {}


def command(title: str, name: str, **argument: Any) -> types.Command:
    # VS Code would draw `$(name)` as an icon.
    return types.Command(title=title.replace("$(", "$ ("), command=name, arguments=[argument])
