"""Does what an agent would, for real, and records it as Claude Code does. `fornax demo` needs such a transcript."""

from __future__ import annotations

import difflib
import json
import os
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fornax_watchers.decoding import decode_text


class Rehearsal:
    def __init__(self, project: Path, config_folder: Path) -> None:
        """`config_folder` stands where `~/.claude` would, so `environment` makes the transcript findable."""
        self._project = project
        self._session = str(uuid.uuid4())
        self._parent: str | None = None
        self.environment = {"CLAUDE_CONFIG_DIR": str(config_folder)}
        self.transcript = config_folder / "projects" / project.name / f"{self._session}.jsonl"
        self.transcript.parent.mkdir(parents=True)

    def prompt(self, text: str) -> None:
        self._record("user", {"content": text})

    def answer(self, text: str) -> None:
        """The last message of a turn."""
        self._respond({"type": "text", "text": text}, "end_turn")

    def run(self, command: str) -> tuple[str, int]:
        """The command's output and exit status."""
        call = self._call("Bash", {"command": command})
        path = os.pathsep.join(filter(None, [os.environ.get("PATH"), os.defpath]))
        # Python's bytecode cache misses an edit that is made within the same second.
        environment = os.environ | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1", "NO_COLOR": "1"}
        done = subprocess.run(
            command,
            shell=True,
            cwd=self._project,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = decode_text(done.stdout).rstrip()
        if done.returncode:
            failure = f"Exit code {done.returncode}\n{output}"
            self._result(call, failure, f"Error: {failure}", failed=True)
        else:
            self._result(call, output, {"stdout": output, "stderr": "", "interrupted": False})
        return output, done.returncode

    def edit(self, name: str, old: str, new: str) -> None:
        path = self._project / name
        call = self._call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})
        before = decode_text(path.read_bytes())
        after = before.replace(old, new, 1)
        path.write_bytes(after.encode())
        details = {"filePath": str(path), "oldString": old, "newString": new, "originalFile": before}
        self._result(call, f"Updated {path}.", details | {"structuredPatch": _patch(before, after)})

    def _call(self, tool: str, arguments: dict[str, str]) -> str:
        call = f"toolu_{uuid.uuid4().hex}"
        self._respond({"type": "tool_use", "id": call, "name": tool, "input": arguments}, "tool_use")
        return call

    def _result(self, call: str, content: str, details: object, *, failed: bool = False) -> None:
        block = {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": failed}
        self._record("user", {"content": [block]}, toolUseResult=details)

    def _respond(self, block: dict[str, Any], stop_reason: str) -> None:
        self._record("assistant", {"id": f"msg_{uuid.uuid4().hex}", "content": [block], "stop_reason": stop_reason})

    def _record(self, role: str, message: dict[str, Any], **more: object) -> None:
        own_id = str(uuid.uuid4())
        record = {
            "type": role,
            "message": {"role": role, **message},
            "uuid": own_id,
            "parentUuid": self._parent,
            "sessionId": self._session,
            "cwd": str(self._project),
            "timestamp": datetime.now(UTC).isoformat().replace("+00:00", "Z"),
            **more,
        }
        self._parent = own_id
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")


def _patch(before: str, after: str) -> list[dict[str, Any]]:
    old, new = before.splitlines(), after.splitlines()
    hunks = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        lines: list[str] = []
        for change, old_start, old_end, new_start, new_end in group:
            lines += [(" " if change == "equal" else "-") + line for line in old[old_start:old_end]]
            lines += ["+" + line for line in new[new_start:new_end] if change != "equal"]
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        old_range = {"oldStart": old_start + 1, "oldLines": old_end - old_start}
        hunks.append({**old_range, "newStart": new_start + 1, "newLines": new_end - new_start, "lines": lines})
    return hunks
