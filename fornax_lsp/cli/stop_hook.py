"""What the hook says when a turn ends: its receipt to the user, and with the gate, its false claims to the agent."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import closing

from fornax_lsp.board.receipt import STALE, listed, receipt_line
from fornax_lsp.cli.last_turn import read_last_turn
from fornax_lsp.cli.state_files import file_name
from fornax_lsp.pipeline import Conversation
from fornax_verifiers.model.findings import Finding, Turn, Verdict
from fornax_verifiers.paths import is_within, relative
from fornax_verifiers.text import one_line
from fornax_watchers.hook_fields import FEEDBACK_OPENING
from fornax_watchers.hook_setup import stop_reply
from fornax_watchers.spool import HookCall

_OPENING = f"{FEEDBACK_OPENING} what you reported against this conversation's record."
_CLOSING = "Fix the work and run the check again, or correct your statement, before you finish."
_STALE_REASONS = ("stale_pass", "stale_failure")
_STATES = {Verdict.CONTRADICTED: "contradicted", Verdict.UNVERIFIED: "not backed by any run"}
_ROUNDS_PER_TURN = 2
_MOST_CLAIMS = 8


def answer_stop(call: HookCall, *, gate: bool, seconds: float) -> str:
    path = call.transcript_path if os.path.isfile(call.transcript_path) else call.spool_file
    conversation = read_last_turn(path, seconds)
    if conversation is None or not (turns := conversation.judge.turns(last=1)):
        return ""
    turn = turns[-1]
    standing = [finding for finding in turn.findings if not conversation.judge.is_superseded(finding.id)]
    overtaken = {finding.id: files for finding in standing if (files := _edited_since(finding, turn, conversation))}
    receipt = receipt_line(turn, dict.fromkeys(overtaken, STALE))
    feedback = ""
    if gate and not call.loop_active:
        faulty = [finding for finding in standing if finding.id in overtaken or finding.attention]
        feedback = _feedback(_not_yet_told(faulty, call, turn), overtaken)
    return stop_reply(call.agent, message=receipt and f"Fornax: {receipt}", feedback=feedback)


def _edited_since(finding: Finding, turn: Turn, conversation: Conversation) -> list[str]:
    """The source files that the agent changed after truly reporting a pass, and left unchecked."""
    check = finding.check
    if finding.verdict is not Verdict.VERIFIED or check is None or not check.ok:
        return []
    cwd = conversation.transcript.session.cwd
    changes = conversation.judge.changes(after=finding.origin)
    names = (relative(change.path, cwd) for change in changes if change.source and is_within(change.path, check.scope))
    return [name for name in dict.fromkeys(names) if name in turn.unchecked]


def _not_yet_told(findings: list[Finding], call: HookCall, turn: Turn) -> list[Finding]:
    """The loop guard, which does not rely on the agent's own. What cannot be noted as told is not told.

    An agent that repeats its claim makes a new finding, so claims are known by their words. One that rewords it
    runs out of rounds.
    """
    if not findings:
        return []
    from fornax_lsp.store import Store

    this_turn = (call.transcript_path, call.session_id, turn.start.line, turn.prompt)
    with closing(Store(patience=1.0)) as store:
        dismissed = store.dismissals()
        wanted = [finding for finding in findings if finding.id not in dismissed]
        new = [finding for finding in wanted if store.first_time(file_name(this_turn, finding.text))]
        may_speak = new and any(store.first_time(file_name(this_turn, count)) for count in range(_ROUNDS_PER_TURN))
    return new if may_speak else []


def _feedback(findings: list[Finding], overtaken: Mapping[str, list[str]]) -> str:
    lines = [_point(finding, overtaken.get(finding.id, [])) for finding in findings[-_MOST_CLAIMS:]]
    return "\n".join([_OPENING, *lines, _CLOSING]) if lines else ""


def _point(finding: Finding, edited: list[str]) -> str:
    claim = f'- "{one_line(finding.text, 200)}"'
    if edited:
        return f"{claim} is stale: you changed {listed(edited, one_line, 3)} afterwards and did not check again."
    state = "stale" if finding.reason in _STALE_REASONS else _STATES.get(finding.verdict, "in doubt")
    return f"{claim} is {state}: {one_line(finding.rationale, 600)}"
