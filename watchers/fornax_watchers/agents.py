"""The agents that Fornax reads: where each keeps its transcripts, and what they can and cannot show."""

import os
from typing import NamedTuple


class Agent(NamedTuple):
    title: str
    shows: str
    cannot_show: tuple[str, ...]
    hooks_add: str  # "" if it has no hooks.


_SHOWS = "commands, exit status, output, edits and sub-agents"

AGENTS = {
    "claude-code": Agent(
        "Claude Code",
        _SHOWS,
        (
            "the end of a very long failing output",
            "a background command's output, until the agent reads it",
            "the earlier content of a large file that was edited",
        ),
        "a large file's earlier content, and a receipt at the end of each turn",
    ),
    "codex": Agent(
        "Codex",
        _SHOWS,
        (
            "in older versions of code mode, an exit status that the script did not print",
            "the earlier content of a file that a patch overwrote",
        ),
        "a receipt at the end of each turn",
    ),
    "opencode": Agent(
        "opencode",
        _SHOWS,
        ("the start of a very long output", "the earlier content of an overwritten file", "in an export, sub-agents"),
        "",
    ),
    "gemini": Agent(
        "Gemini CLI",
        _SHOWS,
        ("a background command's exit status", "which message is a turn's last"),
        "a receipt at the end of each turn",
    ),
}


def config_folder(agent: str) -> str:
    """Where the agent keeps its settings; for opencode, its data."""
    home, variables = os.path.expanduser("~"), os.environ
    folder = {
        "claude-code": variables.get("CLAUDE_CONFIG_DIR") or os.path.join(home, ".claude"),
        "codex": variables.get("CODEX_HOME") or os.path.join(home, ".codex"),
        "opencode": os.path.join(variables.get("XDG_DATA_HOME") or os.path.join(home, ".local", "share"), "opencode"),
        "gemini": os.path.join(variables.get("GEMINI_CLI_HOME") or home, ".gemini"),
    }[agent]
    return os.path.abspath(os.path.expanduser(folder))


def transcript_roots() -> dict[str, str]:
    """Each agent's folder of transcripts; for opencode, its database."""
    database = os.environ.get("OPENCODE_DB") or "opencode.db"
    names = {"claude-code": "projects", "codex": "sessions", "opencode": database, "gemini": "tmp"}
    return {agent: os.path.normpath(os.path.join(config_folder(agent), name)) for agent, name in names.items()}


def owner_of_side_file(path: str) -> str:
    """The Claude Code transcript that this sub-agent's file or spilled output goes with, or ""."""
    conversation, _, folder = path.rpartition(os.sep)[0].rpartition(os.sep)
    return conversation + ".jsonl" if folder in ("subagents", "tool-results") else ""
