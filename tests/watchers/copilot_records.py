"""Writes the steps of `tests.transcripts` as Copilot CLI and Copilot chat in VS Code record them."""

import json
from datetime import UTC, datetime

from tests.transcripts import ROOT
from tests.watchers.other_agents import START, write_lines


def target(step, cwd=ROOT):
    return f"{cwd}/{step.get('read') or step.get('write') or step['edit']}"


def cli_events(steps, cwd=ROOT):
    events = [("session.start", {"sessionId": "c1", "context": {"cwd": cwd}})]
    for index, step in enumerate(steps):
        if "user" in step or "say" in step:
            events.append(
                (
                    "user.message" if "user" in step else "assistant.message",
                    {"content": step.get("user") or step["say"]},
                )
            )
            continue
        (tool, arguments, text), call = cli_tool(step, cwd), {"toolCallId": f"t{index}"}
        events.append(("tool.execution_start", call | {"toolName": tool, "arguments": arguments}))
        if "error" in step:
            events.append(("tool.execution_complete", call | {"success": False, "error": {"message": step["error"]}}))
        elif not step.get("no_result"):
            events.append(("tool.execution_complete", call | {"success": True, "result": {"content": text}}))
    times = (datetime.fromtimestamp(START / 1000 + second, UTC).isoformat() for second in range(len(events)))
    return [
        {"type": kind, "data": data, "id": time, "timestamp": time}
        for (kind, data), time in zip(events, times, strict=True)
    ]


def cli_tool(step, cwd):
    if "run" in step:
        ending = (
            "command with id: 1 stopped"
            if step.get("interrupted")
            else f"shellId: 1 completed with exit code {step['exit']}"
        )
        return "bash", {"command": step["run"]}, f"{step['output']}\n<{ending}>"
    given = {"path": target(step, cwd)}
    if "read" in step:
        return "view", given, step["content"]
    if "write" in step:
        return "create", given | {"file_text": step["content"]}, "Created file"
    return "edit", given | {"old_str": step["old"], "new_str": step["new"]}, "File updated with changes."


def write_cli_events(path, steps, cwd=ROOT):
    write_lines(path, cli_events(steps, cwd))


def terminal(command, call="t", **details):
    data = {"kind": "terminal", "commandLine": {"original": command}} | details
    return {
        "kind": "toolInvocationSerialized",
        "toolId": "run_in_terminal",
        "toolCallId": call,
        "toolSpecificData": data,
    }


def chat_parts(step, call, cwd):
    """With the arguments that the model gave, and what it was told."""
    if "say" in step:
        return [{"value": step["say"]}], {}, ""
    if "run" in step:
        ending = {"exitCode": 130 if step.get("interrupted") else step["exit"]}
        result = {
            "terminalCommandState": ending,
            "terminalCommandOutput": {"text": step["output"].replace("\n", "\r\n")},
        }
        return [terminal(step["run"], call, **({} if step.get("no_result") else result))], {}, ""
    address, given = {"scheme": "file", "path": target(step, cwd)}, {"filePath": target(step, cwd)}
    used = {"kind": "toolInvocationSerialized", "toolCallId": call, "isConfirmed": {"type": 1}}
    if "read" in step:
        return [used | {"toolId": "copilot_readFile"}], given, step["content"]
    used["toolId"] = "copilot_createFile" if "write" in step else "copilot_replaceString"
    given |= {"content": step["content"]} if "write" in step else {"oldString": step["old"], "newString": step["new"]}
    if "error" in step:
        return [used | {"resultError": step["error"]}], given, step["error"]
    shown = [{"kind": "codeblockUri", "uri": address, "isEdit": True}, {"kind": "textEditGroup", "uri": address}]
    return [used, {"value": "\n```\n"}, {"kind": "undoStop"}, *shown, {"value": "\n```\n"}], given, "Edited"


def chat_requests(steps, cwd=ROOT):
    requests = []
    for index, step in enumerate(steps):
        if "user" in step:
            metadata = {"toolCallRounds": [], "toolCallResults": {}}
            request = {"requestId": f"r{index}", "timestamp": START + 1000 * index, "message": {"text": step["user"]}}
            requests.append(request | {"response": [], "result": {"metadata": metadata}, "modelState": {"value": 1}})
            continue
        parts, arguments, told = chat_parts(step, f"t{index}", cwd)
        requests[-1]["response"] += parts
        call = f"t{index}__vscode-{index}"
        metadata["toolCallRounds"].append({"toolCalls": [{"id": call, "arguments": json.dumps(arguments)}]})
        metadata["toolCallResults"][call] = {"content": [{"value": {"node": {"children": [{"text": told}]}}}]}
    return requests


def chat_log(requests):
    """Each response is saved part by part, and then given its result."""
    changes = [{"kind": 0, "v": {"version": 3, "sessionId": "v1", "requests": []}}]
    for index, request in enumerate(requests):
        begun = {name: value for name, value in request.items() if name != "result"}
        changes.append({"kind": 2, "k": ["requests"], "v": [begun | {"response": [], "modelState": {"value": 0}}]})
        changes += [{"kind": 2, "k": ["requests", index, "response"], "v": [part]} for part in request["response"]]
        changes += [
            {"kind": 1, "k": ["requests", index, name], "v": request[name]} for name in ("result", "modelState")
        ]
    return changes


def write_chat_log(path, steps, cwd=ROOT):
    write_lines(path, chat_log(chat_requests(steps, cwd)))


def write_chat_document(path, steps):
    path.write_text(json.dumps({"version": 3, "sessionId": "v1", "requests": chat_requests(steps)}, indent=2))
