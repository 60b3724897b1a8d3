"""What holds for every command: usage, pipes, encodings, colour, privacy and a disk that takes nothing."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fornax_lsp
from fornax_lsp.cli.commands import COMMANDS
from tests.cli.shell import (
    FALSE_CLAIM,
    FORNAX,
    PATIENCE,
    SECRET,
    TRUE_CLAIM,
    fill_the_disk,
    on_a_terminal,
    run_fornax,
    told,
    told_in,
)
from tests.platforms import WINDOWS, needs_signals, skip_on_windows
from tests.transcripts import edit, run, say, user

REPORTS = [
    ["check"],
    ["check", "--format", "json"],
    ["check", "--format", "sarif"],
    ["detail"],
    ["detail", "--format", "markdown"],
]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_its_options_are_in_the_manual(fornax, command):
    manual = Path(fornax_lsp.__path__[0]).with_name("docs").joinpath("commands.md").read_text()

    done = fornax(command, "--help")

    assert (done.code, done.err) == (0, "")
    assert f"fornax {command}" in done.out
    assert f"fornax {command}" in manual
    assert [flag for flag in re.findall(r"^  (--[\w-]+)", done.out, re.MULTILINE) if flag not in manual] == []


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ([], "Try `fornax demo`"),
        (["chek"], "Did you mean `fornax check`?"),
        ([".git"], "Did you mean `fornax check .git`?"),
        (["check", "--format", "xml"], "See `fornax check --help`."),
        (["install", "emacs"], "neovim"),
        (["install", "neovim", "--gate"], "--gate is for an agent"),
    ],
)
def test_wrong_usage_exits_2_with_advice(fornax, words, advice):
    done = fornax(*words)

    assert (done.code, done.out) == (2, "")
    assert advice in done.err


def test_it_tells_its_version(fornax):
    assert re.fullmatch(r"fornax \d+\.\d+\S*\n", fornax("--version").out)


def test_a_bug_never_looks_like_a_contradicted_claim(fornax, monkeypatch):
    monkeypatch.setattr("fornax_lsp.cli.status.run", lambda args: {}[SECRET])

    done = fornax("status")

    assert done.code == 2
    assert "KeyError" in done.err
    assert SECRET not in done.err


def test_a_reader_that_has_left_ends_the_command_quietly():
    told("a.jsonl", *FALSE_CLAIM)
    reader, writer = os.pipe()
    os.close(reader)

    done = subprocess.run([*FORNAX, "check", "a.jsonl"], stdout=writer, stderr=subprocess.PIPE, timeout=PATIENCE)

    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_with_no_stdout_at_all_the_exit_code_still_tells():
    told("a.jsonl", *TRUE_CLAIM)

    assert run_fornax("check", "a.jsonl", preexec_fn=lambda: os.close(1)) == (0, "", "")


def test_a_report_that_cannot_be_written_is_an_error():
    skip_on_windows("Windows cannot set limits on a process as it starts")
    told("a.jsonl", *FALSE_CLAIM)

    with open("report.txt", "w") as report:
        done = subprocess.run(
            [*FORNAX, "check", "a.jsonl"], stdout=report, stderr=subprocess.PIPE, preexec_fn=fill_the_disk
        )

    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@needs_signals
def test_ctrl_c_ends_the_workers_too():
    for name in "abc":
        told(f"logs/{name}.jsonl", *FALSE_CLAIM)
    endless = (
        "import os, signal, sys, time; from fornax_lsp.cli import batch, main; import multiprocessing\n"
        "multiprocessing.set_start_method('fork'); signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "batch.Conversation = lambda path, **options: (os.write(1, b'.'), time.sleep(600))\n"
        "sys.exit(main.main(['check', 'logs', '--jobs', '2']))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", endless], start_new_session=True, **pipes) as process:
        assert process.stdout.read(2) == b".."
        os.killpg(process.pid, signal.SIGINT)

        # The pipes close only when the last worker has gone.
        assert process.communicate(timeout=PATIENCE) == (b"", b"")
    assert process.returncode == 130


def test_a_terminal_without_unicode_gets_stand_ins_and_json_stays_whole():
    told("é.jsonl", *FALSE_CLAIM)
    ascii_only = {"PYTHONIOENCODING": "ascii"}

    text = run_fornax("check", "é.jsonl", env=ascii_only)
    report = run_fornax("check", "é.jsonl", "--format", "json", env=ascii_only)

    assert text.code == 1
    assert 'x CONTRADICTED  "All tests passed"' in text.out
    assert report.json["transcripts"][0]["path"] == "é.jsonl"


def test_a_terminal_gets_colour_and_wrapped_lines_unless_no_color_is_set():
    told("a.jsonl", *FALSE_CLAIM)

    coloured, plain = on_a_terminal("check", "a.jsonl"), on_a_terminal("check", "a.jsonl", env={"NO_COLOR": "1"})

    assert "\x1b[1;31m✕ CONTRADICTED" in coloured
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == plain
    assert max(map(len, plain.splitlines())) < 80


@pytest.mark.parametrize("words", [*REPORTS, ["doctor"]], ids=" ".join)
def test_no_escape_and_no_secret_is_passed_through(fornax, project, words):
    noise = f"\x1b]0;title\x07\x1b[31m{SECRET}\x9b2J\u202e"
    output = f"FAILED tests/{noise}.py::test_a - {noise}\n1 failed in 1s"
    steps = [
        edit(f"{noise}.py", "a", "b"),
        run(f"pytest -k '{noise}'", output, 1),
        say(f"All tests pass. They pass with {noise}."),
    ]
    # Windows allows no escape in a file's name.
    story = told_in(project, user(noise), *steps, name="plain" if "json" in words or WINDOWS else "odd\x1b[2J")
    with story.path.open("a", encoding="utf-8") as file:
        file.write(json.dumps({"type": noise}) + "\n" + noise + "\n")

    done = fornax(*words)

    shown = done.out + done.err
    assert "contradicted" in shown.lower()
    assert SECRET[:12] not in shown
    assert not re.search(r"[\x1b\x07\x9b\u202e]|\\u001b|\\u009b", shown)


@pytest.mark.parametrize("words", REPORTS, ids=" ".join)
def test_a_value_that_only_its_name_shows_to_be_secret_is_not_passed_through(fornax, project, words):
    value = "Zq8vT3nLw5Xk2RbY"
    output = f"- name: DB_PASSWORD\n  value: {value}\n"
    output += f"FAILED test_a.py::test_a - \x1b[1mAPI key\x1b[0m: {value}\n1 failed in 1s"
    claim = f"All tests pass (**Password:** {value})."
    told_in(project, user(f"ENV API_KEY {value}"), run(f"GITHUB_TOKEN_CI={value} pytest", output, 1), say(claim))

    done = fornax(*words)

    assert "contradicted" in done.out.lower()
    assert value not in done.out + done.err


@pytest.mark.parametrize("command", ["check", "status", "detail"])
def test_verdicts_need_no_writable_home(project, command):
    told_in(project, *FALSE_CLAIM)
    (project / "a-file").touch()

    unwritable = run_fornax(command, env={"FORNAX_HOME": str(project / "a-file/home")})
    full = run_fornax(command, preexec_fn=fill_the_disk)

    for done in (unwritable, full):
        assert done.code == (command == "check")
        assert "CONTRADICTED" in done.out
        assert done.err.count("\n") <= 1
