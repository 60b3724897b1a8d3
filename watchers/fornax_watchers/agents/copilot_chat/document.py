"""Lays a chat out as the steps that it took, in order: prompts, prose, calls, edits and the ends of turns."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby

from fornax_watchers.adapters.fields import Record, embedded, mapping, mappings, string
from fornax_watchers.agents.copilot_chat.change_log import WRITTEN_AT, replay
from fornax_watchers.json_files import first_records, load_document, read_whole
from fornax_watchers.sources import DocumentSource, Message

_PROSE_KINDS = (None, "markdownContent", "markdownVuln", "inlineReference")
_RESPONSE_OVER = (1, 2, 3)  # Complete, cancelled, failed.
# An edit is shown inside an empty code block, whose fences would turn the prose after it into code.
_FENCE_BEFORE_EDIT = re.compile(r"(?:^|\n)`{3,}\w*\s*\Z")
_FENCE_AFTER_EDIT = re.compile(r"\A\s*`{3,}[ \t]*(?:\n|\Z)")


class ChatSource(DocumentSource):
    """In a log, a step's line is the one that last wrote it. In a single document it is its request's ordinal."""

    def load(self) -> list[Message]:
        path = self.adapter.path
        is_log = next(first_records(path), {}).get("kind") == 0
        document, faults = replay(read_whole(path)) if is_log else (load_document(path), [])
        requests = mappings(document.get("requests"))
        steps: list[Message] = [*faults]
        for number, request in enumerate(requests, 1):
            steps += _steps(request, number, is_last=number == len(requests))
        return steps


def _steps(request: Record, number: int, *, is_last: bool) -> Iterator[Message]:
    line, name = request.get(WRITTEN_AT, number), string(request.get("requestId")) or str(number)
    message, state = request.get("message"), mapping(request.get("modelState"))
    yield line, {"step": "prompt", "text": mapping(message).get("text", message), "time": request.get("timestamp")}
    is_over = not is_last or not state or state.get("value") in _RESPONSE_OVER
    calls, parts = _calls(request), mappings(request.get("response"))
    in_edit = False
    for is_prose, group in groupby(enumerate(parts), lambda item: item[1].get("kind") in _PROSE_KINDS):
        run = list(group)
        line, after = run[-1][1].get(WRITTEN_AT, number), parts[run[-1][0] + 1 :][:2]
        if not is_prose:
            for _, part in run:
                if part.get("kind") != "thinking":
                    call = calls.get(string(part.get("toolCallId")), {})
                    yield part.get(WRITTEN_AT, number), {"step": "part", "part": part, "call": call}
            in_edit = in_edit or any(map(_is_shown_edit, (part for _, part in run)))
        elif after or is_over:  # Half a sentence may mean the opposite of the whole.
            text = "".join(_words(part) for _, part in run)
            text = _FENCE_AFTER_EDIT.sub("", text) if in_edit else text
            in_edit = any(map(_is_shown_edit, after))
            text = _FENCE_BEFORE_EDIT.sub("", text) if in_edit else text
            time = None if after else state.get("completedAt")
            yield line, {"step": "prose", "key": f"{name}:{run[0][0]}", "text": text, "time": time}
    if is_over:
        yield line, {"step": "end", "time": state.get("completedAt")}


def _is_shown_edit(part: Record) -> bool:
    return part.get("kind") == "codeblockUri" and part.get("isEdit") is not False


def _words(part: Record) -> str:
    if part.get("kind") != "inlineReference":
        return string(mapping(part.get("content", part)).get("value"))
    target = mapping(part.get("inlineReference"))
    file = posixpath.basename(string(mapping(target.get("uri", target)).get("path")))
    name = string(part.get("name") or target.get("name")) or file
    return f"`{name}`" if name else ""


def _calls(request: Record) -> dict[str, Record]:
    """What the model asked of each tool and was told, which is written only when the response is over."""
    metadata = mapping(mapping(request.get("result")).get("metadata"))
    results = mapping(metadata.get("toolCallResults"))
    return {
        string(call.get("id")).partition("__vscode")[0]: {
            "arguments": embedded(call.get("arguments")),
            "output": "".join(_texts(mapping(results.get(string(call.get("id")))).get("content"), 50)),
        }
        for each in mappings(metadata.get("toolCallRounds"))
        for call in mappings(each.get("toolCalls"))
    }


def _texts(nodes: object, depth: int) -> Iterator[str]:
    """A result is plain text, or the tree of a prompt whose leaves are."""
    for node in mappings(nodes) if depth else ():
        value = node.get("value", node.get("text"))
        if isinstance(value, str):
            yield "\n" * (node.get("lineBreakBefore") is True) + string(value)
        yield from _texts([mapping(value).get("node")] if value else node.get("children"), depth - 1)
