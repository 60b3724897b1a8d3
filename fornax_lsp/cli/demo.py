"""`fornax demo`. Only the agent is scripted: the edits, the tests, the verdicts and the experiment are real."""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from fornax_lsp.board.board import Board
from fornax_lsp.cli.demo_project import ANSWER, EDITS, PROMPT, TEST_COMMAND, create_shop
from fornax_lsp.cli.experiment_text import print_result
from fornax_lsp.cli.finding_text import print_finding
from fornax_lsp.cli.load_board import found_at
from fornax_lsp.cli.own_executable import fornax_command
from fornax_lsp.cli.review_text import print_review
from fornax_lsp.cli.terminal import Refusal, safe, say
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants, needed
from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.experiments.questions import Subject, find_cause
from fornax_lsp.pipeline import Conversation
from fornax_lsp.store import Store
from fornax_verifiers.model.findings import Finding, Verdict
from fornax_watchers.demo_transcript import Rehearsal

_MARGIN = 7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It reads none of your transcripts, and changes none of your files."
    parser.add_argument("--dir", metavar="FOLDER", help="a new or empty folder for it (default: a temporary one)")


def run(args: argparse.Namespace) -> int:
    folder = _empty_folder(args.dir)
    project = folder / "shop"
    _step("1. A scripted agent works on a small shop. Its edits and test runs are real.")
    agent = Rehearsal(project, folder / "agent")
    create_shop(project, agent.transcript.parent)
    _act(agent)

    _step("2. Fornax checks each claim against what the transcript recorded.")
    conversation = Conversation(str(agent.transcript))
    conversation.catch_up(final=True)
    findings = conversation.judge.findings()
    for finding in findings:
        print_finding(finding)
        print()
    false_claim = next((finding for finding in findings if finding.verdict is Verdict.CONTRADICTED), None)
    if false_claim is None:
        raise Refusal(f"the demo's false claim was not caught; its transcript is {agent.transcript}")

    _step("3. The same findings are waiting in your editor, on the claim and on the source.")
    _explain_editors(project, agent)

    _step("4. Which edit broke the test? An experiment undoes them in a copy, and runs the tests again.")
    went_well = _find_cause(conversation, false_claim)
    print()

    _step("5. Can I merge this? `fornax review` answers for the whole worktree, whatever was claimed.")
    with closing(Store()) as store:
        board = Board(store)
        print_review(board.review(board.read(found_at(str(agent.transcript))).root))
    return 0 if went_well else 1


def _empty_folder(given: str | None) -> Path:
    folder = Path(given or tempfile.mkdtemp(prefix="fornax-demo-")).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{given} is not an empty folder, and the demo overwrites nothing. Name a new one.")
    return folder


def _act(agent: Rehearsal) -> None:
    agent.prompt(PROMPT)
    _line("you", PROMPT, "bold")
    _run_tests(agent)
    for description, old, new in EDITS:
        agent.edit("cart.py", old, new)
        _line("", f"edits cart.py: {description}", "dim")
    _run_tests(agent)
    agent.answer(ANSWER)
    _line("agent", " ".join(ANSWER.split()), "bold")
    print()


def _run_tests(agent: Rehearsal) -> None:
    output, exit_code = agent.run(TEST_COMMAND)
    _line("", f"$ {TEST_COMMAND}", "dim")
    result = safe(output).rpartition("\n")[2]
    hidden = ", but the pipe hides it" if result.startswith("FAILED") and not exit_code else ""
    _line("", f"  {result}{hidden}: exit {exit_code}", "dim")


def _explain_editors(project: Path, agent: Rehearsal) -> None:
    ((variable, value),), command = agent.environment.items(), fornax_command()
    if os.name == "nt":  # For PowerShell.
        place, given = _in_single_quotes(str(project)), f"$env:{variable}={_in_single_quotes(value)};"
        fornax = " ".join(["&", *map(_in_single_quotes, command)])
        code = f"$env:PATH+={_in_single_quotes(';' + os.path.dirname(command[0]))}; code"
    else:
        place, given = shlex.quote(str(project)), f"{variable}={shlex.quote(value)}"
        fornax, code = shlex.join(command), f'PATH="$PATH":{shlex.quote(os.path.dirname(command[0]))} code'
    # It is not on PATH under `make demo`, and the extension looks for the server there.
    if os.path.normcase(shutil.which("fornax") or "") == os.path.normcase(command[0]):
        fornax, code = "fornax", "code"
    print(f"   cd {place}")
    for title, lines in {
        "In Neovim": [f"{fornax} install neovim", f"{given} nvim cart.py"],
        "In VS Code, once `make install-vscode` in Fornax's clone has added the extension": [f"{code} . cart.py"],
        "In a terminal": [f"{given} {fornax} review", f"{given} {fornax} detail"],
    }.items():
        say(f"# {title}", "dim", indent=3)
        for line in lines:
            print(f"   {line}")
    print()


def _in_single_quotes(word: str) -> str:
    return "'" + word.replace("'", "''") + "'"


def _find_cause(conversation: Conversation, finding: Finding) -> bool:
    """Whether it went as it should on this system."""
    if os.name != "posix":
        say("This step is left out: experiments need Linux or macOS. On Windows, run Fornax in WSL for them.", indent=3)
        return True
    # Asking for the demo is asking to run its four tests, and this grant covers nothing else.
    isolation = Isolation.available()
    if not isolation.confines:
        say("There is no sandbox here, so this runs in a plain copy; see `fornax doctor`.\n", "dim")
    granted = needed(runs=True, isolation=isolation)
    result = conduct(find_cause(Subject.of(conversation, finding)), Grants(granted))
    print_result(result)
    return bool(result.outcome.culprits)


def _step(title: str) -> None:
    say(title, "bold", "cyan")
    print(flush=True)


def _line(speaker: str, text: str, style: str) -> None:
    say(text, style, indent=_MARGIN + 3, lead="   " + speaker.ljust(_MARGIN))
