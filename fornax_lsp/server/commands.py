"""The commands that the server executes, and the menus that list them."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing, Touched
from fornax_lsp.board.receipt import listed
from fornax_lsp.board.review_report import review_json, review_line
from fornax_lsp.board.wording import message_elsewhere
from fornax_lsp.experiments.whole_suite import NONE_KNOWN
from fornax_lsp.server import actions
from fornax_lsp.server.actions import Group, argument_of, flatten
from fornax_lsp.server.app import App
from fornax_lsp.server.custom_messages import Json, finding_json
from fornax_lsp.server.interfaces import ATTRIBUTE, CANCEL, PROVE, RERUN, REVERT, RUN_SUITE
from fornax_lsp.server.reviews import unchecked
from fornax_lsp.server.wrong_verdict import save_case
from fornax_verifiers.model.findings import Role
from fornax_verifiers.paths import relative
from fornax_watchers.worktrees import checkout_of

WARNING = types.MessageType.Warning

Command = Callable[[App, Json], Awaitable[Any]]


def standing_of(app: App, finding: object) -> Standing:
    standing = app.board.standing(finding) if isinstance(finding, str) else None
    if standing is None:
        raise JsonRpcInvalidParams("Fornax knows no such finding. Its transcript may have been changed or removed.")
    return standing


def menu(app: App, argument: Json) -> list[Group]:
    others, path = argument.get("others") or [], argument.get("path")
    if not isinstance(others, list) or not isinstance(path, str | None):
        raise JsonRpcInvalidParams("`others` must be a list of findings, and `path` a path.")
    findings = [argument.get("finding"), *others] if "finding" in argument or not path else others
    return with_worktree(app, app.actions.groups([standing_of(app, each) for each in findings], path), path)


def with_worktree(app: App, groups: list[Group], path: str | None) -> list[Group]:
    """In a changed file, the whole suite is on offer whatever was claimed."""
    review = app.reviews.holding(path) if path else None
    if review is None:
        return groups
    own = app.reviews.menu(review, unchecked(review, path))
    if len(groups) == 1 and not unchecked(review, path):
        first, *rest = groups[0].actions
        return [groups[0]._replace(actions=[first, *own.actions * app.trusted, *rest])]
    return [*groups, own]


async def _choose_action(app: App, argument: Json) -> None:
    """For a client that has no menu of its own."""
    groups = menu(app, argument)
    choices = {action.title: action for action in flatten(groups)}
    if groups and (chosen := choices.get(await app.client.choose(f"Fornax: {groups[0].about}", list(choices)))):
        await COMMANDS[chosen.command](app, argument_of(chosen))


async def _show_evidence(app: App, argument: Json) -> types.Location:
    standing = standing_of(app, argument.get("finding"))
    location = app.documents.location(app.pages.finding(standing).name)
    evidence = "; ".join(piece.summary for piece in standing.finding.evidence)
    app.client.show(location, f"{message_elsewhere(standing)}{evidence and f' Evidence: {evidence}.'}")
    return location


async def _show_failure(app: App, argument: Json) -> types.Location | None:
    places = app.marker.places(standing_of(app, argument.get("finding")))
    failure = next((place for place in places if place.role is Role.FAILURE and place.location), None)
    if failure and failure.location:
        app.client.show(failure.location, failure.note)
    else:
        app.client.say("Fornax knows of no failing line for this claim.")
    return failure and failure.location


async def _open_conversation(app: App, argument: Json) -> types.Location | None:
    if argument.get("finding") is not None:
        standing = standing_of(app, argument["finding"])
        app.pages.view(standing.thread)
        location = app.marker.claim(standing)
    else:
        wanted = argument.get("transcript")
        thread = await app.once_read(
            lambda: next((each for each in app.board.threads() if wanted in (None, each.path, each.real_path)), None)
        )
        if thread is None:
            app.client.say(
                "Fornax has found no such conversation." if wanted else "Fornax has found no conversation here yet."
            )
            return None
        location = app.documents.location(app.pages.view(thread).name, len(app.marker.view(thread).lines) - 2)
    app.client.show(location, "This editor cannot open the conversation for you.")
    return location


async def _open_review(app: App, argument: Json) -> types.Location | None:
    await app.once_read(lambda: None)
    app.live.rescan()
    wanted = argument.get("root")
    review = next((each for each in app.reviews.all() if wanted in (None, each.root)), None)
    if review is None:
        app.client.say("Fornax has found no conversation here yet, so there is nothing to review.")
        return None
    location = app.documents.location(app.pages.review(review.root).name)
    app.client.show(location, f"{review_line(review)}.")
    return location


async def _decide(decide: Callable[[Board, str], None], app: App, argument: Json) -> None:
    """About a finding, or about items of a review, whose ids are taken under either key."""
    finding = argument.get("finding")
    ids = argument.get("items") or [finding]
    found = app.reviews.with_items(ids) if isinstance(ids, list) else None
    if found is None and not app.proof_marks.knows(finding):
        standing_of(app, finding)
    for id in [item.id for item in found[1]] if found else [str(finding)]:
        decide(app.board, id)
    app.live.tell(Touched())


async def _report_wrong(app: App, argument: Json) -> types.Location | None:
    standing = standing_of(app, argument.get("finding"))
    try:
        location = app.documents.location(path := save_case(standing, app.marker.view(standing.thread)))
    except OSError as error:
        app.client.say(f"Fornax could not save the case: {error}", WARNING)
        return None
    app.client.show(location, "The case is saved.")
    app.client.say(f"Nothing was sent. Read the case before you attach it to a bug report: {path}")
    return location


async def _explain_trust(app: App, _: Json) -> None:
    app.client.say(f"{actions.UNTRUSTED} They would run its code. Trust it in your editor to turn them on.")


async def _run_suite(app: App, argument: Json) -> Json:
    await app.once_read(lambda: None)
    root = _worktree(app, argument.get("root"))
    warn_of_unsaved(app, root)
    if not await app.experiments.run_suite(root):
        app.client.say(f"Fornax ran nothing: {NONE_KNOWN}", WARNING)
    return review_json(app.board.review(root))


def _worktree(app: App, given: object) -> str:
    """Only one that the user has open, or that one of their conversations is in."""
    known = [*app.board.roots(), *map(_worktree_at, app.documents.workspaces)]
    root = known[0] if given is None else _worktree_at(given) if isinstance(given, str) and "\0" not in given else ""
    if root not in known:
        raise JsonRpcInvalidParams("`root` must be the path of a worktree of this workspace.")
    return root


def _worktree_at(folder: str) -> str:
    checkout = checkout_of(real := os.path.realpath(folder))
    return checkout.root if checkout else real


async def _run(name: str, app: App, argument: Json) -> Any:
    if name == CANCEL and "root" in argument:
        return app.experiments.cancel_suite(_worktree(app, argument["root"]))
    standing = standing_of(app, argument.get("finding"))
    if name != CANCEL:
        warn_of_unsaved(app, standing.thread.root)
    answer = await app.experiments.execute(name, standing, argument)
    if name == RERUN and answer is None:
        now = app.board.standing(standing.finding.id) or standing
        return finding_json(now, app.marker, app.settings, app.actions)
    return answer


def warn_of_unsaved(app: App, root: str) -> None:
    if app.trusted and root and (unsaved := app.documents.unsaved(root)):
        files = listed(unsaved, lambda path: relative(path, root), 3)
        app.client.say(f"Fornax runs the files on disk: your unsaved changes to {files} are left out.", WARNING)


COMMANDS: dict[str, Command] = {
    actions.SHOW_EVIDENCE: _show_evidence,
    actions.SHOW_FAILURE: _show_failure,
    actions.OPEN_CONVERSATION: _open_conversation,
    actions.CHOOSE_ACTION: _choose_action,
    actions.OPEN_REVIEW: _open_review,
    actions.DISMISS: partial(_decide, Board.dismiss),
    actions.RESTORE: partial(_decide, Board.restore),
    actions.REPORT_WRONG: _report_wrong,
    actions.EXPLAIN_TRUST: _explain_trust,
    RUN_SUITE: _run_suite,
    **{name: partial(_run, name) for name in (RERUN, REVERT, ATTRIBUTE, PROVE, CANCEL)},
}
