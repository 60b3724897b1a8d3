"""What every agent's hook payload has in common. The hook imports this, so it imports nothing."""

from __future__ import annotations

STOP_EVENTS = ("Stop", "AfterAgent")
PROMPT_EVENTS = ("UserPromptSubmit", "BeforeAgent")
TOOL_EVENTS = ("PostToolUse", "PostToolUseFailure", "AfterTool")
SPOOL_VERSION = 1


def agent_of(payload: dict[str, object]) -> str:
    """No payload names its agent, but each has traits of its own."""
    transcript = str(payload.get("transcript_path")).replace("\\", "/")
    if payload.get("hook_event_name") in ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool"):
        return "gemini"
    if "/chats/session-" in transcript:
        return "gemini"
    return "codex" if "turn_id" in payload or "/rollout-" in transcript else "claude-code"


def spool_name(agent: str, session_id: str) -> str:
    """The name of a conversation's file in the spool."""
    safe = "".join(c if c.isascii() and (c.isalnum() or c in "-_.") else "_" for c in session_id[:120])
    return f"{agent}-{safe}.jsonl"
