import copy
import json
from pathlib import Path

import pytest

from fornax_watchers.hook_setup import (
    HOOKED_AGENTS,
    installed_commands,
    settings_file,
    stop_reply,
    with_hooks,
    without_hooks,
)

OURS = "'/opt/my tools/fornax' hook"


def group(*commands):
    return {"matcher": "", "hooks": [{"type": "command", "command": command} for command in commands]}


@pytest.mark.parametrize("agent", HOOKED_AGENTS)
@pytest.mark.parametrize(
    "settings",
    [{}, {"model": "x", "hooks": {"Stop": [group("notify", "make lint && /bin/fornax hook")], "enabled": True}}],
)
def test_adding_is_idempotent_and_removing_restores_the_settings(agent, settings):
    untouched = copy.deepcopy(settings)

    added = with_hooks(settings, agent, OURS, OURS + " --gate")

    assert sorted(installed_commands(added)) == [OURS, OURS + " --gate"]
    assert with_hooks(added, agent, OURS, OURS + " --gate") == added
    assert settings == untouched
    assert without_hooks(added) == ({"version": 1, "hooks": {}} if "version" in added else {}) | settings


def test_an_earlier_install_is_replaced_even_inside_the_users_own_group():
    added = with_hooks({"hooks": {"Stop": [group("notify", "/old/fornax hook --gate")]}}, "claude-code", OURS, OURS)

    assert installed_commands(added) == [OURS]
    assert added["hooks"]["Stop"][0] == group("notify")
    assert "PostToolUseFailure" in added["hooks"]


@pytest.mark.parametrize(("hooks", "key"), [([], '"hooks"'), ({"Stop": {}}, '"hooks.Stop"')])
def test_a_strange_shape_is_refused_by_name(hooks, key):
    with pytest.raises(ValueError, match=key):
        with_hooks({"hooks": hooks}, "codex", OURS, OURS)


def test_the_settings_follow_the_agents_variables(scratch_home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(scratch_home / "elsewhere"))

    assert [Path(settings_file(agent)) for agent in HOOKED_AGENTS] == [
        scratch_home / ".claude/settings.json",
        scratch_home / "elsewhere/hooks.json",
        scratch_home / ".copilot/hooks/fornax.json",
        scratch_home / ".cursor/hooks.json",
        scratch_home / ".gemini/settings.json",
    ]


def test_only_feedback_keeps_the_agent_from_stopping():
    assert stop_reply("codex") == ""
    assert json.loads(stop_reply("claude-code", message="2 verified")) == {"systemMessage": "2 verified"}
    assert json.loads(stop_reply("gemini", feedback="No.")) == {"decision": "block", "reason": "No."}


def test_each_agent_is_answered_in_its_own_form():
    def lines(agent):
        return [json.loads(line) for line in stop_reply(agent, message="2 verified", feedback="No.").splitlines()]

    assert lines("copilot") == [{"type": "progress", "message": "2 verified"}, {"decision": "block", "reason": "No."}]
    assert lines("cursor") == [{"followup_message": "No."}]
    assert lines("copilot-chat")[0]["hookSpecificOutput"] == {
        "hookEventName": "Stop",
        "decision": "block",
        "reason": "No.",
    }


def test_cursor_gets_a_version_and_bare_handlers_beside_the_users_own():
    added = with_hooks({"hooks": {"stop": [{"command": "notify"}]}}, "cursor", OURS, OURS + " --gate")

    assert added["version"] == 1
    assert added["hooks"]["stop"] == [{"command": "notify"}, {"type": "command", "command": OURS + " --gate"}]
