"""Proves that the check uses the copy's files, before "no difference" may be said of them."""

from __future__ import annotations

import os
import secrets
from collections.abc import Sequence

from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import inconclusive
from fornax_lsp.experiments.reversals import Reversal
from fornax_lsp.experiments.runs import Run
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_test
from fornax_verifiers.shell.effects import READERS
from fornax_verifiers.shell.script import read_script

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
LIVE = (".py", *SCRIPTS)
CHECKERS = (Purpose.BUILD, Purpose.LINT, Purpose.TYPES, Purpose.FORMAT)
MOST_CANARIES = 12


def prove_used(lab: Lab, reversals: Sequence[Reversal], baseline: Run) -> None:
    """Raises `Halt` unless each file is seen to matter. None vouches for another, however alike they are.

    Notes and tests need no canary while there is other source: a stale build would show in the source as well.
    """
    sources = [reversal for reversal in reversals if is_source(reversal.path)]
    doubted = [source for source in sources if not is_test(source.path)] or sources or list(reversals)
    runs_code = not _only_reads_code(lab.setting.command, baseline)
    live = [reversal for reversal in doubted if runs_code and reversal.current and reversal.path.endswith(LIVE)]
    if len(live) > 1:
        seen = _seen_running(lab, live)
        doubted = [reversal for reversal in doubted if reversal.path not in seen]
    if len(doubted) > MOST_CANARIES:
        raise inconclusive(
            f"The result was the same in both arms, but {len(doubted):,} files would each need a run to prove that the "
            f"check uses them, and the limit is {MOST_CANARIES}. Revert fewer files."
        )
    for reversal in doubted:
        if not _is_used(lab, reversal, baseline, live=runs_code and reversal.path.endswith(LIVE)):
            raise inconclusive(
                f"The result was the same in both arms, but a canary in {reversal.path} went unnoticed, so the check "
                "is not proven to use the copy's file. Either nothing loads it, or the check uses a built, installed "
                "or cached version."
            )


def _seen_running(lab: Lab, reversals: Sequence[Reversal]) -> set[str]:
    """One run for many files: each works as before, and leaves a sign of its own when it has been loaded."""
    token, (path_in_run, token_file) = secrets.token_hex(4), lab.token_file()
    files = {}
    for number, reversal in enumerate(reversals):
        sign = f'console.log("{token}" + "-{number}-");'
        if reversal.path.endswith(".py"):
            sign = f"__import__('io').open({f'{path_in_run}-{number}'!a}, 'w').close()"
        files[reversal.path] = (reversal.current or b"") + f"\n{sign}\n".encode()
    output = lab.run(files, "the canaries").output
    return {
        path
        for number, path in enumerate(files)
        if f"{token}-{number}-" in output or os.path.exists(f"{token_file}-{number}")
    }


def _is_used(lab: Lab, reversal: Reversal, baseline: Run, *, live: bool) -> bool:
    """Where code can run without a build, the canary is `live`: valid code that tells when it runs.

    Damage alone would not do there: a lint step could trip over it while the tests use a stale build.
    """
    halves, (path_in_run, token_file) = (secrets.token_hex(4), secrets.token_hex(4)), lab.token_file()
    if not live:
        canary = f"\n)]}}'\" <fornax canary {halves[0]}\nexit 97\n".encode()
    elif reversal.path.endswith(".py"):
        canary = f"open({path_in_run!a}, 'w').close()\n".encode()
    else:
        # The halves meet only when it runs. What the file exports stays, for the sake of a compiler.
        canary = (reversal.current or b"") + f'\nthrow new Error("{halves[0]}" + "{halves[1]}");\n'.encode()
    run = lab.run({reversal.path: canary}, f"a canary in {reversal.path}")
    if token_file.exists() or "".join(halves) in run.output:
        return True
    got_as_far = bool(run.tests_run) == bool(baseline.tests_run)
    return run.result != baseline.result and (got_as_far or not live)


def _only_reads_code(command: str, baseline: Run) -> bool:
    """A compiler, linter or type checker, with no other program chained to it."""
    programs = [call for call in read_script(command, "") or () if call.program not in READERS]
    return baseline.report.purpose in CHECKERS and len(programs) == 1
