"""Nothing of the project's runs before consent, nothing runs unseen, and a cancel is obeyed in every phase."""

import os
import subprocess

import pytest

from fornax_lsp.config import SideEffect
from fornax_lsp.experiments import file_copy, git
from fornax_lsp.experiments.consent import consent_text, require_showable
from fornax_lsp.experiments.control import CANCELLED, Control
from fornax_lsp.experiments.engine import conduct, foresee
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.experiments.lab import Setting
from fornax_lsp.experiments.outcomes import Halt
from fornax_lsp.experiments.questions import find_cause, revert
from fornax_lsp.experiments.tree import Tree
from tests.experiments.projects import GOOD, SHOP, Agent, answer, experiment, put, repository, shell

SETTINGS = {
    "a smudge filter": "filter.own.smudge",
    "a clean filter": "filter.own.clean",
    "a filter process": "filter.own.process",
    "textconv": "diff.own.textconv",
    "an external diff": "diff.external",
    "a file system monitor": "core.fsmonitor",
}


@pytest.fixture
def tool(root, tmp_path):
    """A tracked script that leaves a mark, under each name by which git might call it."""
    names = ("tool.sh", "hooks/reference-transaction", "hooks/post-index-change", "bin/git")
    put(root, dict.fromkeys(names, f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n"))
    for name in names:
        (root / name).chmod(0o755)
    repository(root, SHOP | {"cart.py": GOOD, ".gitattributes": "*.py filter=own diff=own\n"})
    return tmp_path / "ran"


def breaks_it_with_sed(root):
    agent = Agent(root).hears().runs().runs("sed -i s/0.9/0.8/ *.py && sed -i s/0.8/0.9/ test_cart.py").runs().says()
    # Git reads a file through its clean filter when the index is too young to vouch for it.
    shell(root, "touch -d '1 hour' test_cart.py && git update-index -q --refresh; touch -d '1 hour ago' .git/index")
    return agent


@pytest.mark.parametrize("key", SETTINGS.values(), ids=SETTINGS)
def test_git_runs_no_program_that_its_settings_name(root, tool, key):
    subject = breaks_it_with_sed(root).subject()
    shell(root, f"git config {key} {root}/tool.sh && git config filter.own.required true")

    results = [conduct(question(subject), Grants(frozenset())) for question in (revert, find_cause)]

    assert {answer(result) for result in results} <= {"blocked", "inconclusive"}
    assert not tool.exists()


def test_nor_a_hook_nor_a_git_of_the_projects_while_the_copy_is_made(root, tool, no_bubblewrap, monkeypatch):
    agent = breaks_it_with_sed(root)
    shell(root, f"git config --global core.hooksPath {root}/hooks")
    monkeypatch.setenv("PATH", f"{root}/bin:bin", prepend=os.pathsep)

    assert answer(agent.asked(revert)) == "supports"
    assert not tool.exists()


def test_a_file_that_only_its_filter_could_restore_is_not_guessed_at(root, tool):
    agent = breaks_it_with_sed(root)
    shell(root, "git config filter.own.smudge ./tool.sh")

    assert "only through a filter" in agent.asked(revert).outcome.text


def test_gits_own_conversions_are_kept(root):
    repository(root, {".gitattributes": "a.py eol=crlf\n", "a.py": "A\r\n", "b c.py": "B\n", "d/e.py": ""})

    found = git.contents(str(root), "HEAD", ["a.py", "no such", "d", "b c.py"])

    assert found == {"a.py": b"A\r\n", "no such": None, "d": None, "b c.py": b"B\n"}


@pytest.mark.parametrize(
    "command",
    [
        'API_TOKEN="abcdef$(touch x)" pytest -q',
        'API_TOKEN="abcdef`touch x`" pytest -q',
        "API_TOKEN=abcdef1|./tool pytest -q",
        "API_TOKEN=abcdef1>x pytest -q",
        "API_TOKEN= bin/tool123 pytest -q",
        'echo "token="; touch x; echo "" && pytest',
        "export API_TOKEN='touch x' && $API_TOKEN && pytest",
        "API_TOKEN='touch x' bash -c 'eval $API_TOKEN; pytest'",
        """python -c "password='a'+__import__('os').getcwd()" --password "a b" """,
    ],
)
def test_a_command_whose_hidden_part_could_run_is_refused(root, command):
    result = experiment(put(root, SHOP), command)

    assert (answer(result), result.record.runs) == ("blocked", 0)
    assert "cannot be shown" in result.outcome.text


@pytest.mark.parametrize(
    "command",
    [
        'API_TOKEN="abcdef123" pytest -q',
        "DB_PASSWORD='abcdef $;&|' pytest -q",
        "export API_TOKEN=abcdef123 && pytest --token abcdef456",
        "DATABASE_URL=postgres://shop:abcdef@localhost/shop pytest",
    ],
)
def test_a_secret_that_is_only_data_is_masked(root, command):
    require_showable(command)

    text = consent_text("Run", Setting(Tree.at(str(root)), command, "."), frozenset(), Isolation.COPY)

    assert "[REDACTED]" in text
    assert "abcdef" not in text


def test_a_command_that_an_editor_would_cut_short_is_not_asked_about(root):
    setting = Setting(Tree.at(str(root)), f"pytest{' ' * 1000}$(touch x)", ".")

    with pytest.raises(Halt, match="too long"):
        consent_text("Run", setting, frozenset(SideEffect), Isolation.COPY)


@pytest.fixture
def many_edits(root):
    files = {f"rates/r{number}.py": "OLD = 1\n" for number in range(300)}
    return Agent(repository(root, SHOP | files)).hears().runs("sed -i s/OLD/NEW/ rates/*.py").runs().says()


@pytest.mark.parametrize("question", [revert, find_cause])
def test_planning_starts_git_a_few_times_however_many_files_changed(many_edits, monkeypatch, question):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **more: started.append(argv) or popen(argv, **more))

    undoings = question(many_edits.subject()).plan(Control())

    assert len(undoings[0].reversals) == 300
    assert len(started) < 50


@pytest.mark.parametrize("after", [1, 100, 500])
def test_a_cancel_ends_the_planning_at_the_next_file(many_edits, monkeypatch, after):
    control, reads, read = Control(), [], Tree.read

    def counted(tree, path):
        data = read(tree, path)
        reads.append(path)
        if len(reads) == after:
            control.cancelled.set()
        return data

    monkeypatch.setattr(Tree, "read", counted)

    assert foresee(revert(many_edits.subject()), control).outcome.text == CANCELLED
    assert len(reads) == after


def test_a_cancel_ends_the_copying_of_one_large_file(root, monkeypatch):
    monkeypatch.setattr(file_copy, "CHUNK", 2)
    put(root, {"large": "123456"})
    file_copy.copy_file(str(root / "large"), str(root / "whole"), 6)
    control = Control()
    control.cancelled.set()

    with control.in_charge(), pytest.raises(Halt, match=CANCELLED):
        file_copy.copy_file(str(root / "large"), str(root / "part"), 6)

    assert [(root / name).read_text() for name in ("whole", "part")] == ["123456", ""]
