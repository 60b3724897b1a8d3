"""How each agent CLI is pointed at the scripted model, and what it calls its tools."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.agents.wire_formats import ToolCall

PACKAGES = Path(__file__).parents[2] / ".tools/agents/node_modules"
NO_KEY = "none"


class Launch(NamedTuple):
    variables: dict[str, str]
    options: list[str]
    resume: list[str]  # Added to go on with the latest conversation.
    before_prompt: tuple[str, ...] = ()


class Cli(NamedTuple):
    executable: str  # A pattern under `PACKAGES`.
    transcripts: str  # A pattern under the home folder.
    prepare: Callable  # Writes its settings, given the home folder and the model's address, and gives a `Launch`.
    translate: Callable  # Gives the `ToolCall` of a step, given the project too.


def _merge_into(file, settings):
    """The file may hold the hooks that `fornax install` put there."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))


def _prepare_claude(home, url):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": NO_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return Launch(variables, ["--allowed-tools=Bash,Read,Edit,Write,Agent,Workflow", "--print"], ["--continue"])


def _prepare_codex(home, url):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(f"""
        model_provider = "scripted"
        model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1" }}
        approval_policy = "never"
        sandbox_mode = "workspace-write"
        allow_login_shell = false
        features = {{ apps = false, plugins = false }}
    """)
    # A user trusts a hook at a prompt, which `exec` does not have.
    trust = ["--dangerously-bypass-hook-trust"] if (home / ".codex/hooks.json").exists() else []
    return Launch({}, ["exec", *trust], ["resume", "--last"])


def _prepare_opencode(home, url):
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": NO_KEY}}}
    settings = {"provider": provider, "enabled_providers": list(provider), "permission": "allow"}
    _merge_into(home / ".config/opencode/opencode.json", settings)
    downloads = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    variables = {f"OPENCODE_DISABLE_{name}": "1" for name in downloads} | {"npm_config_offline": "true"}
    return Launch(variables, ["run"], ["--continue"])


def _prepare_gemini(home, url):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    _merge_into(home / ".gemini/settings.json", settings)
    options = ["--model=gemini-2.5-pro", "--skip-trust", "--approval-mode=yolo"]
    return Launch(
        {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": NO_KEY}, options, ["--resume=latest"], ("--prompt",)
    )


def _prepare_copilot(home, url):
    variables = {"OFFLINE": "true", "PROVIDER_TYPE": "anthropic", "PROVIDER_BASE_URL": url, "PROVIDER_API_KEY": NO_KEY}
    variables |= {"MODEL": "claude-sonnet-4.5"}
    named = {f"COPILOT_{name}": value for name, value in variables.items()}
    return Launch(named, ["--allow-all-tools", "--no-auto-update"], ["--continue"], ("--prompt",))


def _renaming(tools, fields, **constants):
    """For an agent whose tools take what the steps hold, under other names."""

    def translate(step, project):
        kind = next(kind for kind in tools if kind in step)
        given = {"command": step["run"]} if kind == "run" else {"path": str(project / step[kind])} | step
        arguments = {name: given[field] for field, name in ({"command": "command"} | fields).items() if field in given}
        return ToolCall(tools[kind], arguments | constants.get(kind, {}))

    return translate


def _codex_script(step, project):
    """Codex calls its tools from JavaScript, and patches whole lines, so an edit's `old` must be whole lines."""

    def marked(mark, text):
        return [mark + line for line in text.splitlines()]

    if "run" in step or "read" in step:
        call = f"exec_command({json.dumps({'cmd': step.get('run') or 'cat ' + step['read']})})"
    else:
        if "write" in step:
            change = [f"*** Add File: {step['write']}", *marked("+", step["content"])]
        else:
            change = [f"*** Update File: {step['edit']}", "@@", *marked("-", step["old"]), *marked("+", step["new"])]
        patch = "\n".join(["*** Begin Patch", *change, "*** End Patch"])
        call = f"apply_patch({json.dumps(patch)})"
    return ToolCall("exec", f"text(await tools.{call});")


_SNAKE_CASE = {"path": "file_path", "content": "content", "old": "old_string", "new": "new_string"}

CLIS = {
    "claude-code": Cli(
        "@anthropic-ai/claude-code-linux-*/claude",
        ".claude/projects/*/*.jsonl",
        _prepare_claude,
        _renaming({"run": "Bash", "read": "Read", "write": "Write", "edit": "Edit"}, _SNAKE_CASE),
    ),
    "codex": Cli(".bin/codex", ".codex/sessions/*/*/*/rollout-*.jsonl", _prepare_codex, _codex_script),
    "opencode": Cli(
        "opencode-linux-*/bin/opencode",
        ".local/share/opencode/opencode.db",
        _prepare_opencode,
        _renaming(
            {"run": "bash", "read": "read", "write": "write", "edit": "edit"},
            {"path": "filePath", "content": "content", "old": "oldString", "new": "newString"},
        ),
    ),
    "gemini": Cli(
        ".bin/gemini",
        ".gemini/tmp/*/chats/session-*.jsonl",
        _prepare_gemini,
        _renaming(
            {"run": "run_shell_command", "read": "read_file", "write": "write_file", "edit": "replace"},
            _SNAKE_CASE,
            edit={"instruction": "Edit"},
        ),
    ),
    "copilot": Cli(
        "@github/copilot-linux-*/copilot",
        ".copilot/session-state/*/events.jsonl",
        _prepare_copilot,
        _renaming(
            {"run": "bash", "read": "view", "write": "create", "edit": "edit"},
            {"path": "path", "content": "file_text", "old": "old_str", "new": "new_str"},
            run={"description": "Run"},
        ),
    ),
}
