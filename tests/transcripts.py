"""Writes native transcripts from agent-neutral steps, so that tests read like conversations.

    story = Story(path, cwd=project)                # or Story.for_project(project), in the agent's own folder
    story.add(user("Fix it"), edit("cart.py", "a + b", "a - b"), run("pytest -q", "42 passed in 0.1s"))
    story.add(say("All tests pass."))               # each call appends

Steps are plain dictionaries, as in the evaluation packs. They only write the record: no project file is touched.
"""

import json
import ntpath
import os
import posixpath
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = "/home/dev/app"
AGENTS = ("claude-code", "codex")


def user(text):
    return {"user": text}


def say(text, final=True):
    """The agent's prose. It ends the turn unless `final` is false."""
    return {"say": text, "final": final}


def run(command, output="", exit=0, **state):
    """A command. `state` is one of interrupted=True, background=True, no_result=True."""
    return {"run": command, "output": output, "exit": exit, **state}


def read(path, content):
    return {"read": path, "content": content}


def write(path, content):
    return {"write": path, "content": content}


def edit(path, old, new, **more):
    """A replacement of whole lines, at `line=N` of the text `file="..."`, which fails with `error="..."`."""
    return {"edit": path, "old": old, "new": new, **more}


def gap():
    return {"gap": True}


def joined(cwd, path):
    """As the agent's own system would, whichever runs the tests."""
    return (ntpath if ntpath.splitdrive(cwd)[0] or ntpath.splitdrive(path)[0] else posixpath).join(cwd, path)


class Story:
    def __init__(self, path, cwd=ROOT, agent="claude-code", start=None):
        self.path, self.cwd, self.agent = Path(path), str(cwd), agent
        self.id = str(uuid.uuid5(uuid.NAMESPACE_URL, self.path.name))
        self.clock = start  # None: each record is stamped with the present, as a live agent's would be.
        self.lines = 0
        self.last_uuid = None

    @classmethod
    def for_project(cls, cwd, agent="claude-code", name="story"):
        """A transcript where that agent would keep it, under the scratch home."""
        if agent == "codex":
            folder = Path(os.environ["CODEX_HOME"], "sessions", datetime.now().strftime("%Y/%m/%d"))
            return cls(folder / f"rollout-{name}.jsonl", cwd, agent)
        folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", re.sub(r"[^A-Za-z0-9]", "-", str(cwd)))
        return cls(folder / f"{name}.jsonl", cwd, agent)

    def add(self, *steps):
        """Append the steps, and give the number of the last line."""
        text = self.render(*steps)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8", newline="") as file:
            file.write(text)
        return self.lines

    def render(self, *steps):
        """The next lines, for a test that writes them itself."""
        lines = []
        if self.agent == "codex" and not self.lines:
            lines.append(self._stamp({"type": "session_meta", "payload": {"id": self.id, "cwd": self.cwd}}))
        for step in steps:
            if step.get("gap"):
                self.lines += 1
                lines.append('{"type": "assistant", "mess')
                continue
            records = codex_records if self.agent == "codex" else claude_records
            lines += [self._stamp(record) for record in list(records(step, f"{self.id[:8]}_{self.lines}", self.cwd))]
        return "".join(line + "\n" for line in lines)

    def _stamp(self, record):
        self.lines += 1
        if self.clock:
            self.clock += timedelta(seconds=1)
        moment = (self.clock or datetime.now(UTC)).astimezone(UTC)
        record["timestamp"] = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        if self.agent == "claude-code":
            own = f"{self.id[:24]}{self.lines:012d}"
            record |= {"uuid": own, "parentUuid": self.last_uuid, "sessionId": self.id, "cwd": self.cwd}
            record |= {"isSidechain": False, "version": "2.1.358"}
            self.last_uuid = own
        return json.dumps(record, ensure_ascii=False)


def diff_lines(step):
    return ["-" + line for line in step.get("old", "").splitlines()] + [
        "+" + line for line in step.get("new", step.get("content", "")).splitlines()
    ]


def claude_records(step, call, cwd):
    def from_model(stop_reason, **block):
        body = {"id": f"msg_{call}", "role": "assistant", "stop_reason": stop_reason, "content": [block]}
        return {"type": "assistant", "message": body}

    if "user" in step:
        yield {"type": "user", "message": {"role": "user", "content": step["user"]}}
    elif "think" in step:
        yield from_model(None, type="thinking", thinking=step["think"])
    elif "say" in step:
        yield from_model("end_turn" if step.get("final", True) else "tool_use", type="text", text=step["say"])
    else:
        tool, arguments, shown, result = claude_command(step) if "run" in step else claude_file_tool(step, cwd)
        yield from_model("tool_use", type="tool_use", id=call, name=tool, input=arguments)
        if not step.get("no_result"):
            block = {"type": "tool_result", "tool_use_id": call, "content": shown, "is_error": not result}
            body = {"role": "user", "content": [block]}
            yield {"type": "user", "message": body, "toolUseResult": result or "Error: " + shown}


def claude_command(step):
    arguments, printed = {"command": step["run"]}, step.get("output", "").rstrip("\n")
    result = {"stdout": printed, "stderr": "", "interrupted": False}
    if step.get("background"):
        return "Bash", arguments, "Command running in background with ID: t1.", result | {"backgroundTaskId": "t1"}
    if step.get("interrupted"):
        return "Bash", arguments, f"Exit code 143\nCommand timed out after 2m 0s\n{printed}", None
    if step.get("exit"):
        return "Bash", arguments, f"Exit code {step['exit']}\n{printed}", None
    return "Bash", arguments, printed, result


def claude_file_tool(step, cwd):
    tool = next(name for name in ("read", "write", "edit") if name in step)
    path = joined(cwd, step[tool])
    arguments = {"file_path": path}
    if tool == "read":
        return "Read", arguments, step["content"], {"file": {"filePath": path, "content": step["content"]}}
    if tool == "write":
        result = {"type": "create", "filePath": path, "content": step["content"], "structuredPatch": []}
        return "Write", arguments | {"content": step["content"]}, "File created successfully", result
    arguments |= {"old_string": step["old"], "new_string": step["new"]}
    if "error" in step:
        return "Edit", arguments, f"<tool_use_error>{step['error']}</tool_use_error>", None
    hunk = {"lines": diff_lines(step)}
    for side in ("old", "new"):
        hunk |= {f"{side}Start": step.get("line", 1), f"{side}Lines": len(step[side].splitlines())}
    result = {"filePath": path, "oldString": step["old"], "newString": step["new"], "structuredPatch": [hunk]}
    result |= {"originalFile": step["file"]} if "file" in step else {}
    return "Edit", arguments, "The file has been updated.", result


def codex_records(step, call, cwd):
    def row(kind, subtype, **payload):
        return {"type": kind, "payload": {"type": subtype, **payload}}

    if "user" in step:
        yield row("response_item", "message", role="user", content=[{"type": "input_text", "text": step["user"]}])
        yield row("event_msg", "user_message", message=step["user"])
    elif "think" in step:
        yield row("event_msg", "agent_reasoning", text=step["think"])
    elif "say" in step:
        yield row("event_msg", "agent_message", message=step["say"])
        yield row("response_item", "message", role="assistant", content=[{"type": "output_text", "text": step["say"]}])
        if step.get("final", True):
            yield row("event_msg", "task_complete", last_agent_message=step["say"])
    elif "run" in step or "read" in step:
        arguments = json.dumps({"cmd": step.get("run") or "cat " + step["read"], "workdir": cwd})
        yield row("response_item", "function_call", name="exec_command", call_id=call, arguments=arguments)
        if not step.get("no_result"):
            yield row("response_item", "function_call_output", call_id=call, output=codex_output(step))
    else:
        head = ["*** Add File: " + step["write"]] if "write" in step else ["*** Update File: " + step["edit"], "@@"]
        patch = "\n".join(["*** Begin Patch", *head, *diff_lines(step), "*** End Patch"])
        yield row("response_item", "custom_tool_call", name="apply_patch", call_id=call, input=patch)
        shown = "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\n"
        if "error" in step:
            shown = "apply_patch verification failed: " + step["error"]
        yield row("response_item", "custom_tool_call_output", call_id=call, output=shown)


def codex_output(step):
    if step.get("interrupted"):
        return "aborted by user after 3.0s"
    process = "running with session ID 7" if step.get("background") else f"exited with code {step.get('exit', 0)}"
    printed = step.get("output", step.get("content", ""))
    return f"Chunk ID: 0a1b2c\nWall time: 0.5 seconds\nProcess {process}\nOutput:\n{printed}"
