"""Writes the steps of `tests.transcripts` as opencode and Gemini CLI record them, as streams, and as hook payloads."""

import json
import shlex
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from tests.transcripts import ROOT, claude_command, claude_file_tool, claude_records, diff_lines

START = 1_772_366_400_000

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, parent_id text, directory text, time_updated integer);
CREATE TABLE IF NOT EXISTS message (
    id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
CREATE TABLE IF NOT EXISTS part (
    id text PRIMARY KEY, message_id text, session_id text, time_created integer, time_updated integer, data text);
"""


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def unified(step):
    return "\n".join(["--- a", "+++ b", "@@ -1,1 +1,1 @@", *diff_lines(step), ""])


def opencode_messages(steps, session="ses_1", start=START):
    messages = []
    for index, step in enumerate(steps):
        moment, name = start + 1000 * index, f"{session}_{index:04}"
        info = {"id": f"msg_{name}", "role": "user" if "user" in step else "assistant", "time": {"created": moment}}
        if "user" not in step:
            info["time"]["completed"] = moment + 500
            info["finish"] = "stop" if step.get("final") else "tool-calls"
        part = {"type": "text", "text": step.get("user") or step.get("say")}
        if part["text"] is None:
            tool, state = opencode_tool(step)
            part = {"type": "tool", "tool": tool, "callID": f"call_{name}", "state": state}
            state["time"] = {"start": moment + 100, "end": moment + 400}
        messages.append({"info": info, "parts": [part | {"id": f"prt_{name}"}]})
    return messages


def opencode_tool(step):
    done = {"status": "completed"}
    if "run" in step:
        given = {"input": {"command": step["run"]}}
        if step.get("no_result"):
            return "bash", given | {"status": "running"}
        code = None if step.get("interrupted") else step["exit"]
        return "bash", given | done | {"output": step["output"], "metadata": {"exit": code}}
    if "task" in step:
        return "task", done | {"input": {"description": "Check"}, "metadata": {"sessionId": step["task"]}}
    path = f"{ROOT}/{step.get('read') or step.get('write') or step['edit']}"
    if "read" in step:
        return "read", done | {"input": {"filePath": path}, "output": f"<content>\n1: {step['content']}\n</content>"}
    if "write" in step:
        return "write", done | {"input": {"filePath": path, "content": step["content"]}, "metadata": {"exists": False}}
    given = {"input": {"filePath": path, "oldString": step["old"], "newString": step["new"]}}
    if "error" in step:
        return "edit", given | {"status": "error", "error": step["error"]}
    return "edit", given | done | {"metadata": {"diff": unified(step)}}


def write_opencode_export(path, steps):
    path.write_text(
        json.dumps({"info": {"id": "ses_1", "directory": ROOT}, "messages": opencode_messages(steps)}, indent=2)
    )


def store_session(database, messages, session="ses_1", parent=None, directory=ROOT, updated=START):
    """Insert or update rows, as opencode does."""
    database.executescript(SCHEMA)
    with database:
        database.execute("REPLACE INTO session VALUES (?, ?, ?, ?)", (session, parent, directory, updated))
        for message in messages:
            info, created = message["info"], message["info"]["time"]["created"]
            row = (info["id"], session, created, updated, json.dumps(info))
            database.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
            for part in message["parts"]:
                row = (part["id"], info["id"], session, created, updated, json.dumps(part))
                database.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", row)


def write_opencode_database(path, steps):
    with closing(sqlite3.connect(path)) as database:
        store_session(database, opencode_messages(steps))


def gemini_messages(steps):
    messages = []
    for index, step in enumerate(steps):
        moment = datetime.fromtimestamp(START / 1000 + index, UTC).isoformat()
        message = {"id": f"m{index}", "timestamp": moment, "type": "gemini", "content": step.get("say", "")}
        if "user" in step:
            message |= {"type": "user", "content": [{"text": step["user"]}]}
        elif "say" not in step:
            message["toolCalls"] = [gemini_call(step) | {"id": f"c{index}", "timestamp": moment}]
        messages.append(message)
    return messages


def gemini_call(step):
    def call(name, arguments, status="success", display="", **response):
        result = [{"functionResponse": {"response": response}}]
        return {"name": name, "args": arguments, "status": status, "result": result, "resultDisplay": display}

    if "run" in step:
        text = f"Output: {step['output'] or '(empty)'}\n" + (f"Exit Code: {step['exit']}\n" if step["exit"] else "")
        text += "Process Group PGID: 7"
        if step.get("interrupted"):
            text = f"Command was automatically cancelled because it exceeded the timeout.\n{step['output']}"
        status = "scheduled" if step.get("no_result") else "success"
        return call("run_shell_command", {"command": step["run"]}, status, output=text)
    given = {"file_path": f"{ROOT}/{step.get('read') or step.get('write') or step['edit']}"}
    if "read" in step:
        return call("read_file", given, output=step["content"])
    if "write" in step:
        return call("write_file", given | {"content": step["content"]}, output="Successfully created")
    given |= {"old_string": step["old"], "new_string": step["new"]}
    if "error" in step:
        return call("replace", given, "error", error=step["error"])
    return call("replace", given, display={"fileDiff": unified(step)}, output="Successfully modified file")


GEMINI_HEADER = {"sessionId": "g1", "projectHash": "0" * 64, "directories": [ROOT]}


def write_gemini_document(path, steps, header=GEMINI_HEADER):
    path.write_text(json.dumps(header | {"messages": gemini_messages(steps)}, indent=2))


def write_gemini_lines(path, steps, header=GEMINI_HEADER):
    rows = [header]
    for message in gemini_messages(steps):
        for call in message.get("toolCalls", []):
            scheduled = {name: call[name] for name in ("id", "name", "args")} | {"status": "scheduled"}
            rows += [message | {"toolCalls": []}, message | {"toolCalls": [scheduled]}]
        rows += [message, {"$set": {"lastUpdated": message["timestamp"]}}]
    write_lines(path, rows)


def write_claude_stream(path, steps):
    rows = [{"type": "system", "subtype": "init", "cwd": ROOT}]
    for index, step in enumerate(step for step in steps if "user" not in step):
        for row in claude_records(step, f"t{index}", ROOT):
            rows.append({"tool_use_result": row.pop("toolUseResult", None), "parent_tool_use_id": None} | row)
    write_lines(path, [row | {"session_id": "s1"} for row in rows])


def write_codex_stream(path, steps):
    rows = [{"type": "thread.started", "thread_id": "thread-1"}]
    for index, step in enumerate(step for step in steps if "user" not in step):
        if "say" in step:
            item = {"type": "agent_message", "text": step["say"]}
        elif "run" in step or "read" in step:
            command = shlex.join(["/bin/bash", "-lc", step.get("run") or f"cat {step['read']}"])
            item = {"type": "command_execution", "command": command}
            item["aggregated_output"] = step.get("output", step.get("content"))
            item["exit_code"] = None if step.get("interrupted") else step.get("exit", 0)
        else:
            change = {
                "path": f"{ROOT}/{step.get('write') or step['edit']}",
                "kind": "add" if "write" in step else "update",
            }
            item = {"type": "file_change", "changes": [change], "status": "failed" if "error" in step else "completed"}
        rows.append(
            {
                "type": "item.started" if step.get("no_result") else "item.completed",
                "item": item | {"id": f"item_{index}"},
            }
        )
        rows += [{"type": "turn.completed"}] * ("say" in step)
    write_lines(path, rows)


def write_claude_payloads(path, steps):
    write_lines(path, [claude_payload(step, f"t{index}") for index, step in enumerate(steps)])


def payload(event, **fields):
    return {"session_id": "s1", "transcript_path": "/gone/s1.jsonl", "cwd": ROOT, "hook_event_name": event} | fields


def claude_payload(step, call):
    if "user" in step:
        return payload("UserPromptSubmit", prompt=step["user"])
    if "say" in step:
        return payload("Stop", last_assistant_message=step["say"])
    tool, arguments, shown, result = claude_command(step) if "run" in step else claude_file_tool(step, ROOT)
    given = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call}
    if result is None:
        return payload("PostToolUseFailure", **given, error=shown)
    return payload("PostToolUse", **given, tool_response=result)
