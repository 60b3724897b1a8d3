"""Proves that the check uses the copy's files, before "no difference" may be said of them."""

from __future__ import annotations

import json
import posixpath
import secrets
from collections.abc import Sequence

from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import inconclusive, listed
from fornax_lsp.experiments.reversals import Reversal
from fornax_lsp.experiments.runs import Run
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_test
from fornax_verifiers.shell.effects import READERS
from fornax_verifiers.shell.script import read_script

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
CHECKERS = (Purpose.BUILD, Purpose.LINT, Purpose.TYPES, Purpose.FORMAT)
MOST_CANARIES = 12


def prove_used(lab: Lab, reversals: Sequence[Reversal], baseline: Run) -> None:
    """Raises `Halt` unless each kind of file in each folder is seen to matter.

    Files of one kind in one folder reach a check by one route, so one canary speaks for them all. Notes and tests need
    none while there is other source: a stale build would show in the source as well.
    """
    sources = [reversal for reversal in reversals if is_source(reversal.path)]
    flocks: dict[tuple[str, str], list[Reversal]] = {}
    for reversal in [source for source in sources if not is_test(source.path)] or sources or reversals:
        flocks.setdefault((posixpath.dirname(reversal.path), posixpath.splitext(reversal.path)[1]), []).append(reversal)
    if len(flocks) > MOST_CANARIES:
        raise inconclusive(
            f"The result was the same in both arms, but the files lie in more than {MOST_CANARIES} places, "
            "too many to prove that the check uses them. Revert fewer files."
        )
    for (_, suffix), flock in flocks.items():
        if not _is_used(lab, flock, suffix, baseline):
            raise inconclusive(
                f"The result was the same in both arms, but a canary in {listed([item.path for item in flock])} went "
                "unnoticed, so the check is not proven to use the copy's file. Either nothing loads it, or the check "
                "uses a built, installed or cached version."
            )


def _is_used(lab: Lab, flock: Sequence[Reversal], suffix: str, baseline: Run) -> bool:
    """Where code can run without a build, the canary is valid code that tells when it runs.

    Damage alone would not do there: a lint step could trip over it while the tests use a stale build.
    """
    halves, (path_in_run, token_file) = (secrets.token_hex(4), secrets.token_hex(4)), lab.token_file()
    live = suffix in (".py", *SCRIPTS) and not _only_reads_code(lab.setting.command, baseline)

    def canary(reversal: Reversal) -> bytes:
        if not live:
            return f"\n)]}}'\" <fornax canary {halves[0]}\nexit 97\n".encode()
        if suffix == ".py":
            return f"open({json.dumps(path_in_run, ensure_ascii=False)}, 'w').close()\n".encode()
        # The halves meet only when it runs. What the file exports stays, for the sake of a compiler.
        return (reversal.current or b"") + f'\nthrow new Error("{halves[0]}" + "{halves[1]}");\n'.encode()

    run = lab.run({reversal.path: canary(reversal) for reversal in flock}, "a canary")
    if token_file.exists() or "".join(halves) in run.output:
        return True
    got_as_far = bool(run.tests_run) == bool(baseline.tests_run)
    return run.result != baseline.result and (got_as_far or not live)


def _only_reads_code(command: str, baseline: Run) -> bool:
    """A compiler, linter or type checker, with no other program chained to it."""
    programs = [call for call in read_script(command, "") or () if call.program not in READERS]
    return baseline.report.purpose in CHECKERS and len(programs) == 1
