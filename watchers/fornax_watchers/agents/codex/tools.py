"""The names of Codex's tools and record types."""

from __future__ import annotations

SHELL_TOOLS = frozenset({"shell", "shell_command", "exec_command", "local_shell", "container.exec"})
# What these return is another agent's prose, or the agent's own, which is no evidence.
TALKING_TOOLS = frozenset({
    "spawn_agent", "wait", "wait_agent", "close_agent", "resume_agent", "send_input", "send_message", "followup_task",
    "list_agents", "interrupt_agent", "update_plan", "request_user_input",
})  # fmt: skip
_READING_TOOLS = frozenset({
    "view_image", "web__run", "web_search", "tool_search", "read_file", "list_dir", "grep_files", "list_mcp_resources",
    "read_mcp_resource", "list_mcp_resource_templates", "load_workspace_dependencies", "write_stdin",
})  # fmt: skip

SILENT_TYPES = frozenset({
    "reasoning", "web_search_call", "ghost_snapshot", "tool_search_call", "tool_search_output", "token_count",
    "token_usage_record", "agent_reasoning", "agent_reasoning_raw_content", "thread_settings_applied",
    "thread_name_updated", "web_search_end", "mcp_tool_call_end", "collab_waiting_end", "collab_close_end",
    "collab_agent_interaction_end", "collab_resume_end", "context_compacted", "thread_rolled_back", "world_state",
    "inter_agent_communication_metadata", "view_image_tool_call", "error", "entered_review_mode", "exited_review_mode",
    "state", "additional_tools", "HookPrompt", "Plan", "Reasoning", "CollabAgentToolCall", "ContextCompaction",
    "WebSearch", "McpToolCall",
})  # fmt: skip


def is_opaque(tool: str) -> bool:
    return tool not in TALKING_TOOLS and tool not in _READING_TOOLS
