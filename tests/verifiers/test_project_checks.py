"""A project names its own check commands in `pyproject.toml` or `.fornax.toml`."""

import pytest

from fornax_lsp.project_settings import load_project
from tests.transcripts import run, say, user
from tests.verifiers.shop import PASS
from tests.verifiers.stories import begin, check

SETTINGS = '[checks]\ntests = ["./bin/gauntlet"]\nlint = "./bin/tidy"\n'
GAUNTLET = run("./bin/gauntlet", "done")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    return tmp_path / "shop"


def test_an_unnamed_script_is_no_check(project):
    check(
        GAUNTLET,
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
        cwd=project,
    )


@pytest.mark.parametrize(
    "name, text", [(".fornax.toml", SETTINGS), ("pyproject.toml", SETTINGS.replace("[checks]", "[tool.fornax.checks]"))]
)
def test_a_named_command_is_judged_by_its_exit_status(project, name, text):
    (project / name).write_text(text)

    check(
        GAUNTLET,
        run("timeout 60 ./bin/tidy --quiet", "no good", 1),
        "Tests pass and lint is clean.",
        "^^^^^^^^^^ VERIFIED run_passed",
        "               ^^^^^^^^^^^^^ CONTRADICTED run_failed",
        cwd=project,
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_saved_on_windows_are_read(project, encoding):
    (project / ".fornax.toml").write_text(SETTINGS, encoding=encoding, newline="\r\n")

    check(
        GAUNTLET,
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
        cwd=project,
    )


def test_the_dedicated_file_wins(project):
    (project / "pyproject.toml").write_text('[tool.fornax.checks]\nlint = "./bin/gauntlet"\n')
    (project / ".fornax.toml").write_text(SETTINGS)

    check(
        GAUNTLET,
        "Tests pass and lint is clean.",
        "^^^^^^^^^^ VERIFIED run_passed",
        "               ^^^^^^^^^^^^^ UNVERIFIED no_run",
        cwd=project,
    )


def test_settings_are_found_above_the_directory_of_the_agent(project):
    (project / ".fornax.toml").write_text(SETTINGS)
    (project / "api").mkdir()
    (project / "api/pyproject.toml").write_text('[project]\nname = "api"\n')

    check(
        GAUNTLET,
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
        cwd=project / "api",
    )


def test_settings_above_the_repository_do_not_apply(project):
    (project.parent / ".fornax.toml").write_text(SETTINGS)

    check(
        GAUNTLET,
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
        cwd=project,
    )


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"[checks\n", "line 1"),
        (b"\xff\xff", "cannot be read"),
        (b'checks = "make"', "must be a table"),
        (b'[checks]\ntest = "make"', "checks.test is ignored"),
        (b"[checks]\ntests = 7", "must be a command"),
        (b'[checks]\ntests = [" "]', "must be a command"),
    ],
)
def test_a_broken_file_is_named_with_its_fault_and_costs_no_verdict(project, content, cause):
    (project / ".fornax.toml").write_bytes(content)

    _, conversation = begin(user("Go."), PASS, say("Tests pass."), cwd=project)

    (notice,) = conversation.notices
    assert ".fornax.toml" in notice and cause in notice
    assert [each.verdict for each in conversation.judge.findings()] == ["VERIFIED"]


def test_one_bad_entry_does_not_cost_the_others(project):
    (project / ".fornax.toml").write_text(SETTINGS + "types = false\n")

    check(
        GAUNTLET,
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
        cwd=project,
    )


@pytest.mark.parametrize(("line", "name"), [('tests =\u00a0"a"', "no-break space"), ("tests = “a”", "quotation mark")])
def test_a_character_that_only_looks_right_is_named(project, line, name):
    (project / ".fornax.toml").write_bytes(f"[checks]\r{line}\r".encode())

    [problem] = load_project(str(project)).problems

    assert "line 2" in problem and name in problem
