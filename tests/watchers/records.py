"""Writes Claude Code and Codex files record by record, for the cases that a `Story` cannot tell."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = "/home/dev/app"
START = datetime(2026, 3, 1, 12, tzinfo=UTC)


class RecordFile:
    def __init__(self, path, second=0):
        self.path, self.second = Path(path), second
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def write(self, record):
        self.second += 1
        record = {"timestamp": (START + timedelta(seconds=self.second)).isoformat()} | record
        with self.path.open("a") as file:
            file.write(json.dumps(record) + "\n")


class ClaudeFile(RecordFile):
    def __init__(self, path, second=0, **common):
        super().__init__(path, second)
        self.common = {"sessionId": "s1", "cwd": ROOT, "parentUuid": None, "isSidechain": False} | common

    def row(self, kind, **fields):
        self.write({"type": kind, "uuid": f"{self.path.stem}-{self.second}"} | self.common | fields)

    def user(self, content, **fields):
        self.row("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, *blocks, message=None, **fields):
        body = {"id": f"m{self.second}", "role": "assistant", "content": blocks} | (message or {})
        self.row("assistant", message=body, **fields)

    def say(self, text, **fields):
        self.assistant({"type": "text", "text": text}, **fields)

    def call(self, call, tool, arguments, **fields):
        self.assistant({"type": "tool_use", "id": call, "name": tool, "input": arguments}, **fields)

    def result(self, call, text="", details=None, is_error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call, "content": text}
        block |= {} if is_error is None else {"is_error": is_error}
        self.user([block], **({} if details is None else {"toolUseResult": details}), **fields)

    def use(self, tool, arguments, *result, **fields):
        call = f"{self.path.stem}-t{self.second}"
        self.call(call, tool, arguments)
        self.result(call, *result, **fields)
        return call

    def bash(self, command, stdout="", **details):
        return self.use("Bash", {"command": command}, stdout, {"stdout": stdout, "stderr": ""} | details)


class CodexFile(RecordFile):
    def __init__(self, path, second=0, **header):
        super().__init__(path, second)
        self.write({"type": "session_meta", "payload": {"id": "thread-1", "cwd": ROOT, "source": "cli"} | header})

    def item(self, kind, **payload):
        self.write({"type": "response_item", "payload": {"type": kind} | payload})

    def event(self, kind, **payload):
        self.write({"type": "event_msg", "payload": {"type": kind} | payload})

    def message(self, role, text):
        self.item("message", role=role, content=[{"type": "output_text", "text": text}])

    def call(self, tool, arguments):
        call = f"{self.path.stem}-c{self.second}"
        if isinstance(arguments, str):
            self.item("custom_tool_call", name=tool, call_id=call, input=arguments)
        else:
            self.item("function_call", name=tool, call_id=call, arguments=json.dumps(arguments))
        return call

    def output(self, call, output):
        self.item("function_call_output", call_id=call, output=output)

    def use(self, tool, arguments, output):
        call = self.call(tool, arguments)
        self.output(call, output)
        return call


def chunk(status, output):
    """What `exec_command` and `write_stdin` return."""
    return f"Chunk ID: 1a\nWall time: 1.0 seconds\nProcess {status}\nOriginal token count: 9\nOutput:\n{output}"
