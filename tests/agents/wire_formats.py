"""One model reply, in each vendor's streaming format."""

import json
from typing import NamedTuple
from uuid import uuid4


class ToolCall(NamedTuple):
    name: str
    arguments: dict | str  # A string for a tool that takes free text.


class Reply(NamedTuple):
    text: str = ""
    call: ToolCall | None = None


def anthropic_stream(reply, request):
    tokens = {"input_tokens": 1, "output_tokens": 1}
    opening = {"id": _fresh("msg"), "type": "message", "role": "assistant", "content": [], "usage": tokens}
    events = [("message_start", {"message": opening | {"model": request["model"]}})]

    def add_block(index, empty, delta):
        events.append(("content_block_start", {"index": index, "content_block": empty}))
        events.append(("content_block_delta", {"index": index, "delta": delta}))
        events.append(("content_block_stop", {"index": index}))

    if reply.text:
        add_block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})
    if call := reply.call:
        use = {"type": "tool_use", "id": _fresh("toolu"), "name": call.name, "input": {}}
        add_block(int(bool(reply.text)), use, {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)})
    ending = {"delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": tokens}
    return _named_events([*events, ("message_delta", ending), ("message_stop", {})])


def openai_stream(reply, request):
    items = []
    if reply.text:
        words = {"role": "assistant", "content": [{"type": "output_text", "text": reply.text}]}
        items.append({"type": "message", "id": _fresh("msg"), "phase": "commentary" if reply.call else "final_answer"})
        items[0] |= words
    if call := reply.call:
        is_free_text = isinstance(call.arguments, str)
        given = {"input": call.arguments} if is_free_text else {"arguments": json.dumps(call.arguments)}
        kind = "custom_tool_call" if is_free_text else "function_call"
        items.append({"type": kind, "call_id": _fresh("call"), "name": call.name} | given)
    response = {"id": _fresh("resp"), "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    done = [("response.output_item.done", {"item": item}) for item in items]
    return _named_events(
        [("response.created", {"response": response}), *done, ("response.completed", {"response": response})]
    )


def gemini_document(reply, request):
    parts = [{"text": reply.text}] * bool(reply.text)
    if call := reply.call:
        parts.append({"functionCall": {"name": call.name, "args": call.arguments}})
    return json.dumps({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]})


def gemini_stream(reply, request):
    return f"data: {gemini_document(reply, request)}\n\n"


def _named_events(events):
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | fields)}\n\n" for name, fields in events)


def _fresh(prefix):
    return f"{prefix}_{uuid4().hex}"
