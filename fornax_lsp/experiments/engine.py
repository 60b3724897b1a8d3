"""Conducts one experiment: from a question to a result, whatever goes wrong on the way."""

from __future__ import annotations

import errno
import os
import traceback
from collections.abc import Sequence
from datetime import UTC, datetime

from fornax_lsp.config import SideEffect
from fornax_lsp.experiments.consent import require_showable
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.grants import Grants, needed, require
from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.experiments.lab import Record, open_lab
from fornax_lsp.experiments.outcomes import Ending, Halt, Outcome
from fornax_lsp.experiments.questions import Question
from fornax_lsp.experiments.results import Result
from fornax_lsp.experiments.reversals import Undoing
from fornax_verifiers.text import one_line

LONGEST_SUMMARY = 2000


def conduct(
    question: Question, grants: Grants, control: Control | None = None, staging_root: str | None = None
) -> Result:
    """Every fault is an outcome. When this returns, every process is gone, and so is the copy or it soon will be."""
    control, record, isolation = control or Control(), Record(), Isolation.available()
    try:
        control.allow(question.seconds)
        undoings = _prepare(question, control)
        needs = needed(runs=bool(question.setting.command), isolation=isolation)
        require(needs, needs if question.declared is None else question.declared, grants)
        effects = grants.allowed if question.declared is None else question.declared
        record.undoing = undoings[0] if undoings else record.undoing
        with (
            control.in_charge(),
            open_lab(
                question.setting,
                undoings,
                record,
                control,
                isolation=isolation,
                network=SideEffect.NETWORK_CALL in effects,
                write_outside=SideEffect.WRITE_OUTSIDE in effects,
                staging_root=staging_root,
            ) as lab,
        ):
            outcome = question.method(lab, undoings)
    except Exception as error:
        outcome = _outcome_of(error)
    return conclude(question, outcome, record)


def foresee(question: Question, control: Control) -> Result | None:
    """The result of a question that ends before anything is staged, about which the user need not be asked."""
    try:
        _prepare(question, control)
    except Exception as error:
        return conclude(question, _outcome_of(error))
    return None


def conclude(question: Question, outcome: Outcome, record: Record | None = None) -> Result:
    headline = one_line(outcome.headline or f"{outcome.name}: {outcome.text}", 80)
    safe = outcome._replace(text=one_line(outcome.text, LONGEST_SUMMARY), headline=headline)
    now = datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    return Result(question, now, Isolation.available(), safe, record or Record())


def _prepare(question: Question, control: Control) -> Sequence[Undoing]:
    setting = question.setting
    if question.obstacle:
        raise Halt(Ending.UNSUPPORTED, question.obstacle)
    if os.name != "posix":
        raise Halt(Ending.UNSUPPORTED, "Experiments need Linux or macOS. On Windows, run Fornax in WSL.")
    if not os.path.isdir(os.path.join(setting.tree.root, setting.tree.locate(setting.cwd))):
        raise Halt(Ending.FAILED, f"The check's directory, {setting.cwd}, does not exist.")
    require_showable(setting.command)
    control.progress("Working out what to run")
    with control.in_charge():
        return question.plan(control)


def _outcome_of(error: Exception) -> Outcome:
    if isinstance(error, Halt):
        return error.outcome
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        return Outcome(Ending.FAILED, f"{'The disk is full' if full else 'The copy could not be made'}: {error}")
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Outcome(
        Ending.FAILED, f"This is a bug in Fornax: {error!r} at {os.path.basename(place.filename)}:{place.lineno}"
    )
