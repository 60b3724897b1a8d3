"""Copilot chat's hook payloads, whose results are the bare text that the model is shown."""

import re

from fornax_verifiers.model.events import Command, FileRead, State
from fornax_watchers.adapters.fields import Record, mapping, string, text_of
from fornax_watchers.adapters.payloads import Payloads
from fornax_watchers.agents.copilot_chat import tools

_EXIT = re.compile(r"\n*Command exited with code (-?\d{1,10})\s*\Z")
_EDIT_FAILED = re.compile(r"\s*(?:error\b|(?:\w+ ){0,3}failed\b)", re.IGNORECASE)


class ChatPayloads(Payloads):
    def tool_used(self, call: str, tool: str, payload: Record) -> None:
        origin, arguments, text = self.here(), mapping(payload.get("tool_input")), text_of(payload.get("tool_response"))
        if tools.plain_name(tool) == "runinterminal" and (source := string(arguments.get("command"))):
            in_background = arguments.get("isBackground") is True or arguments.get("mode") == "async"
            command = Command(origin, call, origin, source, self.cwd, State.FINISHED, text, truncated=not text)
            if in_background:
                command = command._replace(state=State.BACKGROUND, output="")
            elif ending := _EXIT.search(text, max(0, len(text) - 100)):
                command = command._replace(output=text[: ending.start()], exit_code=int(ending[1]))
            self.events.append(command)
        elif tools.edits_files(tool) and (edits := tools.requested_edits(origin, call, arguments, self.cwd)):
            self.events += [edit._replace(landed=not _EDIT_FAILED.match(text)) for edit in edits]
        elif tools.plain_name(tool) == "readfile":
            self.events.append(FileRead(origin, call, tools.path_of(arguments.get("filePath"), self.cwd), text))
        else:
            self.events.append(tools.other_result(origin, call, tool, arguments, text))
