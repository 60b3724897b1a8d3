"""What every agent's hook payload has in common. The hook imports this, so it imports nothing."""

from __future__ import annotations

STOP_EVENTS = ("Stop", "AfterAgent", "stop")
PROMPT_EVENTS = ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt")
TOOL_EVENTS = ("PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse", "postToolUseFailure")
SPOOL_VERSION = 1
# Some agents record a stop hook's feedback as if the user had typed it, so ours is known by its first words.
FEEDBACK_OPENING = "Fornax checked"


def event_of(payload: dict[str, object]) -> str:
    return text_in(payload, "hook_event_name", "hookEventName")


def conversation_of(payload: dict[str, object]) -> str:
    """Copilot CLI gives a sub-agent a session of its own, whose acts are its parent's."""
    own = text_in(payload, "conversation_id", "session_id", "sessionId")
    return (own == payload.get("agent_id") and text_in(payload, "parent_agent_id")) or own


def text_in(payload: dict[str, object], *names: str) -> str:
    """The first of these fields that holds any."""
    return next((value for name in names if isinstance(value := payload.get(name), str) and value), "")


def spool_name(agent: str, session_id: str) -> str:
    """The name of a conversation's file in the spool."""
    safe = "".join(c if c.isascii() and (c.isalnum() or c in "-_.") else "_" for c in session_id[:120])
    return f"{agent}-{safe}.jsonl"
