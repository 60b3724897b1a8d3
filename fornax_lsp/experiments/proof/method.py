"""The proof as an experiment: from the edits to a state for each change, whatever goes wrong on the way."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.board.proof_text import place, tally
from fornax_lsp.board.proofs import ProvenChange, State, checksums, is_settled
from fornax_lsp.experiments.comparison import require_steady, run_baseline, vouch_for_baseline
from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import Ending, Halt, Outcome, Relation, inconclusive, listed
from fornax_lsp.experiments.proof.changes import Change, Changes, find_changes
from fornax_lsp.experiments.proof.file_use import FileUse
from fornax_lsp.experiments.proof.memory import Memory, take_prints
from fornax_lsp.experiments.proof.probes import Probes
from fornax_lsp.experiments.proof.prover import Answer, Prover, Survey
from fornax_lsp.experiments.proof.selection import Selector
from fornax_lsp.experiments.reversals import Undoing
from fornax_verifiers.text import one_line
from fornax_watchers.decoding import decode_text

MOST_TESTS = 20  # Named for one change.
WAITING = "It has not been tried yet."


def prove(lab: Lab, undoings: Sequence[Undoing]) -> Outcome:
    reversals = undoings[0].reversals
    changes = find_changes(reversals, lab.control.check)
    sheet = _Sheet(lab, changes)
    try:
        prints = take_prints(lab, reversals)
        survey = _survey(lab, changes)
        if survey.reach and survey.baseline.ok:
            sheet.memory = Memory(lab.setting, prints, changes, survey.reach, survey.selector)
        waiting = [change for change in changes.all if not sheet.recall(change)]
        Prover(lab, changes, survey, sheet.settle).prove(waiting)
    except Halt as halt:
        sheet.give_up(halt.outcome.text)
        raise
    finally:
        if sheet.memory:
            sheet.memory.save()
    return _outcome(lab.record.changes, recalled=len(changes.all) - len(waiting))


def _survey(lab: Lab, changes: Changes) -> Survey:
    """The run with probes serves as the baseline, unless it fails: then it is open whether they are to blame."""
    use, (log_in_run, log) = FileUse(lab, changes), lab.token_file()
    probes = Probes(changes, use.witnesses(), log_in_run)
    step = "learning which tests reach which change"
    probed = lab.run(probes.files(), step)
    reach = probes.read(log.read_bytes() if log.exists() else b"")
    if probed.ok:
        lab.record.baseline.append(probed)
    baseline = vouch_for_baseline(lab, probed) if probed.ok else run_baseline(lab)
    if baseline.broken or not (baseline.ok or (baseline.failing and baseline.tests_passed)):
        cause = baseline.load_error if baseline.broken else baseline.summary
        raise inconclusive(f"The check does not get through its tests on the tree as it is: {cause}")
    is_disturbed = probed.result != baseline.result
    if is_disturbed:
        require_steady([probed, lab.run(probes.files(), step)], "the baseline")
        require_steady([baseline, run_baseline(lab)], "the baseline")
    return Survey(baseline, probes, None if is_disturbed else reach, use, Selector(lab.setting.command, lab.files()))


class _Sheet:
    """The answers so far. They go to the record and to whoever is watching as they arrive."""

    def __init__(self, lab: Lab, changes: Changes) -> None:
        self.memory: Memory | None = None
        self._lab = lab
        lines = {path: decode_text(data or b"").split("\n") for path, data in changes.current.items()}
        in_order = sorted(changes.all, key=lambda change: (change.path, change.line))
        self._rows = {change: _waiting(change, lines[change.path]) for change in in_order}
        self._publish()

    def recall(self, change: Change) -> bool:
        if known := self.memory and self.memory.recall(change):
            self._enter(change, Answer(*known))
        return bool(known)

    def settle(self, change: Change, answer: Answer) -> None:
        self._enter(change, answer)
        self._lab.control.progress(f"{place(self._rows[change])} is {answer.state}")

    def _enter(self, change: Change, answer: Answer) -> None:
        tests = tuple(one_line(name, 300) for name in answer.tests[:MOST_TESTS])
        row = self._rows[change]._replace(state=answer.state, tests=tests, reason=one_line(answer.reason, 400))
        self._rows[change] = row
        if self.memory and answer.state is not State.UNKNOWN:
            self.memory.note(change, answer.state, tests)
        self._publish()

    def give_up(self, reason: str) -> None:
        waiting = {change: row for change, row in self._rows.items() if row.reason == WAITING}
        self._rows |= {change: row._replace(reason=one_line(reason, 400)) for change, row in waiting.items()}
        self._lab.record.changes = list(self._rows.values())

    def _publish(self) -> None:
        self._lab.record.changes = list(self._rows.values())
        self._lab.control.on_changes(self._lab.record.changes)


def _waiting(change: Change, lines: list[str]) -> ProvenChange:
    return ProvenChange(
        change.path,
        change.line,
        change.end_line,
        State.UNKNOWN,
        reason=WAITING,
        name=one_line(change.name, 80),
        kind="function" if change.is_function else "hunk",
        checksums=checksums(lines, change.line, change.end_line),
    )


def _outcome(changes: Sequence[ProvenChange], recalled: int) -> Outcome:
    def places(state: State) -> list[str]:
        return [place(change) for change in changes if change.state is state]

    if not is_settled(changes):
        raise inconclusive(f"No change could be settled. {place(changes[0])}: {changes[0].reason}")
    held = len(places(State.TESTED))
    sentences = [f"The tests hold {held:,} of {len(changes):,} change{'s' * (len(changes) != 1)}."]
    leads = {State.UNTESTED: "No test executes", State.EXERCISED: "They pass without", State.UNKNOWN: "Not settled:"}
    sentences += [f"{lead} {listed(places(state))}." for state, lead in leads.items() if places(state)]
    if recalled:
        sentences.append(f"An earlier proof's answer still held for {recalled:,}.")
    return Outcome(
        Ending.COMPLETED, " ".join(sentences), tally(changes), Relation.SUPPORTS if held else Relation.CONTRADICTS
    )
