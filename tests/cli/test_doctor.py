import json
from pathlib import Path

from fornax_lsp.state_paths import config_file
from fornax_watchers.hook_setup import settings_file
from tests.cli.shell import FALSE_CLAIM, fill_the_disk, run_fornax, told_in
from tests.transcripts import gap


def section(done, title):
    assert done.code == 0
    return next(part for part in done.out.split("\n\n") if part.startswith(title))


def test_a_new_machine_is_told_where_fornax_looked_and_is_left_as_it_was(fornax, scratch_home):
    done = fornax("doctor")

    assert str(Path("~/.claude/projects")) in section(done, "Claude Code")
    assert "opencode.db" in section(done, "opencode")
    assert "fornax demo" in done.out
    assert '"process_spawn"' in section(done, "Experiments")
    assert list(scratch_home.iterdir()) == []


def test_it_lists_transcripts_their_limits_and_what_was_not_understood(fornax, project):
    story = told_in(project, *FALSE_CLAIM, gap())
    with story.path.open("a") as file:
        file.write(json.dumps({"type": "hologram", "sessionId": story.id}) + "\n")

    report = section(fornax("doctor"), "Claude Code")

    for part in ("✓ 1 transcript", "They cannot show", "1 unreadable record", "line 7", "hologram (1)"):
        assert part in report
    assert "`fornax install claude-code`" in report


def test_it_knows_working_hooks_from_broken_ones(fornax):
    fornax("install", "claude-code", "--gate")
    fornax("install", "codex")
    fornax("install", "gemini")
    moved = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/gone/fornax hook --gate"}]}]}}
    Path(settings_file("codex")).write_text(json.dumps(moved))
    Path(settings_file("gemini")).write_text("{")

    done = fornax("doctor")

    assert "with the gate on" in section(done, "Claude Code")
    assert "Run `fornax install codex --gate` again" in section(done, "Codex")
    assert "cannot be parsed" in section(done, "Gemini")


def test_it_names_mistakes_in_the_settings(fornax, project):
    Path(config_file()).parent.mkdir()
    Path(config_file()).write_text('[verify]\nrerun_on_save = "yes"\n')
    (project / ".fornax.toml").write_text("checks.tests = 3\n")

    report = section(fornax("doctor"), "Settings")

    assert "verify.rerun_on_save is 'yes'" in report
    assert "checks.tests is ignored" in report


def test_it_says_what_to_do_without_a_sandbox_or_room_on_the_disk():
    done = run_fornax("doctor", env={"PATH": ""}, preexec_fn=fill_the_disk)

    assert "install bubblewrap" in section(done, "Experiments")
    assert "point FORNAX_HOME elsewhere" in section(done, "Settings")
