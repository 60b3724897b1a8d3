"""Writes the steps of `tests.transcripts` as Cursor records them: in its database, its transcripts and its hooks."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from tests.transcripts import ROOT
from tests.watchers.copilot_records import target
from tests.watchers.other_agents import START, write_lines

SCHEMA = """
CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE IF NOT EXISTS composerHeaders (composerId TEXT PRIMARY KEY, lastUpdatedAt INTEGER, value TEXT);
"""


def bubble(step, cwd, files):
    if "user" in step or "say" in step:
        return {"type": 1 if "user" in step else 2, "text": step.get("user") or step["say"]}
    status = "started" if step.get("no_result") else "error" if "error" in step else "completed"
    if "run" in step:
        tool, given = "run_terminal_command_v2", {"command": step["run"], "cwd": ""}
        result = {"output": step["output"], "exitCode": step["exit"], "notInterrupted": not step.get("interrupted")}
    elif "read" in step:
        tool, given, result = "read_file_v2", {"targetFile": target(step, cwd)}, {"contents": step["content"]}
    else:
        tool, given, result = "edit_file_v2", {"relativeWorkspacePath": target(step, cwd)}, {}
        for side, text in {"before": step.get("old", ""), "after": step.get("new", step.get("content"))}.items():
            result[f"{side}ContentId"] = key = f"composer.content.{len(files)}"
            files[key] = text.encode()
    call = {"name": tool, "status": status, "params": json.dumps(given)}
    return {
        "type": 2,
        "text": "",
        "toolFormerData": call | {"result": json.dumps(result) if status == "completed" else None},
    }


def write_database(path, steps, cwd=ROOT, name="k1", **state):
    """A step with a `type` is a message as it is."""
    rows, order = {}, []
    for index, step in enumerate(steps):
        moment = datetime.fromtimestamp(START / 1000 + index, UTC).isoformat()
        message = step if "type" in step else bubble(step, cwd, rows)
        rows[f"bubbleId:{name}:{name}-{99 - index}"] = json.dumps(message | {"createdAt": moment})
        order.append({"bubbleId": f"{name}-{99 - index}"})
    rows[f"composerData:{name}"] = json.dumps({"status": "completed", "fullConversationHeadersOnly": order} | state)
    header = {"workspaceIdentifier": {"uri": {"fsPath": cwd}}}
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        database.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", sorted(rows.items()))
        database.execute("REPLACE INTO composerHeaders VALUES (?, ?, ?)", (name, START, json.dumps(header)))


def call(step, cwd):
    if "run" in step:
        return "Shell", {"command": step["run"]}
    given = {"path": target(step, cwd)}
    if "edit" in step:
        return "StrReplace", given | {"old_string": step["old"], "new_string": step["new"]}
    return ("Read", given) if "read" in step else ("Write", given | {"contents": step["content"]})


def write_transcript(path, steps, cwd=ROOT):
    rows = []
    for step in steps:
        blocks = [
            {
                "type": "text",
                "text": f"<user_query>\n{step['user']}\n</user_query>"
                if "user" in step
                else step.get("say", "[REDACTED]"),
            }
        ]
        if not step.keys() & {"user", "say"}:
            tool, given = call(step, cwd)
            blocks.append({"type": "tool_use", "name": tool, "input": given})
        rows.append({"role": "user" if "user" in step else "assistant", "message": {"content": blocks}})
    write_lines(path, [*rows, {"type": "turn_ended", "status": "success"}])


def payload(event, root=ROOT, /, **fields):
    common = {"conversation_id": "k1", "cursor_version": "3.17.8", "workspace_roots": [root], "transcript_path": None}
    return common | {"hook_event_name": event} | fields


def payloads(steps, cwd=ROOT):
    for index, step in enumerate(steps):
        if "user" in step:
            yield payload("beforeSubmitPrompt", cwd, prompt=step["user"])
            continue
        if "say" in step:
            yield payload("afterAgentResponse", cwd, text=step["say"])
            yield payload("stop", cwd, status="completed", loop_count=0)
            continue
        tool, given = call(step, cwd)
        used = {"tool_name": tool, "tool_input": given, "tool_use_id": f"t{index}", "cwd": ""}
        if "error" in step or step.get("interrupted"):
            yield payload("postToolUseFailure", cwd, **used, error_message="No", is_interrupt="run" in step)
        elif "run" in step:
            yield payload("afterShellExecution", cwd, command=step["run"], output=step["output"])
            result = json.dumps({"output": step["output"], "exitCode": step["exit"]})
            yield payload("postToolUse", cwd, **used, tool_output=result)
        else:
            if "edit" in step:
                yield payload("afterFileEdit", cwd, file_path=given["path"], edits=[given])
            yield payload("postToolUse", cwd, **used, tool_output=step.get("content", ""))


def write_payloads(path, steps):
    write_lines(path, payloads(steps))
