"""A model on loopback that speaks the Anthropic, Responses, chat-completions and Gemini protocols.

`model.script(Say("a"), Use("Bash", {...}), Fail(429))` sets the next replies; the last one repeats.
A step may also be a function from the `Seen` request to a step. `model.requests` is all that was asked.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

INPUT_TOKENS, OUTPUT_TOKENS = 111, 22
ERRORS = {
    401: ("authentication_error", "UNAUTHENTICATED", "Invalid API key"),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED", "Too many requests"),
}


class Say(NamedTuple):
    text: str


class Use(NamedTuple):
    """Call one of the agent's tools."""

    tool: str
    arguments: dict
    namespace: str = ""  # Codex keeps each MCP server's tools in one


class Fail(NamedTuple):
    status: int
    message: str = ""
    retry_after: str = ""


class Raw(NamedTuple):
    """These bytes as the body, whatever the protocol. Chunks are sent as they are produced."""

    chunks: object
    status: int = 200


class Seen(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the request."""
        return "\n".join(_strings(self.body))

    @property
    def prompt(self):
        """Of a request from rdd's own `openai` reviewer."""
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(part["text"] for part in content)

    @property
    def marks(self):
        return marks_in(self.text)

    @property
    def tools(self):
        """The names of the tools on offer."""
        extra = [item for item in self.body.get("input", []) if item.get("type") == "additional_tools"]
        return [name for holder in (self.body, *extra) for name in _tool_names(holder.get("tools") or [])]

    @property
    def results(self):
        """What the model is shown of each tool call so far."""
        return ["\n".join(_strings(result)) for result in _results(self.body)]


def marks_in(text):
    return re.findall(r"(?m)^MARK (\w+)$", text)


def with_marks(reply, marks):
    """As a model that follows its prompt lists them."""
    if not marks or not reply.startswith("{"):
        return reply
    return json.dumps(json.loads(reply) | {"marks": marks})


def _results(value):
    if isinstance(value, list):
        for item in value:
            yield from _results(item)
    elif not isinstance(value, dict):
        return
    elif value.get("type") == "tool_result" or value.get("role") == "tool":
        yield value.get("content")
    elif value.get("type") == "function_call_output":
        yield value["output"]
    elif "functionResponse" in value:
        yield value["functionResponse"]["response"]
    else:
        yield from _results(list(value.values()))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _tool_names(tools):
    for tool in tools:
        if "functionDeclarations" in tool or "tools" in tool:
            yield from _tool_names(tool.get("functionDeclarations") or tool.get("tools") or [])
        elif tool:
            yield tool.get("function", tool).get("name") or tool.get("type") or next(iter(tool))


class MockModel:
    def __init__(self, tls=None):
        self.requests, self._steps, self._lock = [], [Say("ok")], threading.Lock()
        self.before_the_end = lambda: None  # of each streamed reply
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
            self.url = self.url.replace("http", "https")
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *steps):
        self._steps = list(steps)

    def answer(self, seen):
        with self._lock:
            self.requests.append(seen)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        step = step(seen) if callable(step) else step
        return Say(with_marks(step.text, seen.marks)) if isinstance(step, Say) else step

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0]
        speak = next((speak for ending, speak in PROTOCOLS.items() if route.endswith(ending)), None)
        if not speak:
            return self.send_error(404)
        seen = Seen(
            self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(data)
        )
        step = self.server.model.answer(seen)
        if isinstance(step, Raw):
            return self._send(step.status, "application/json", step.chunks)
        if isinstance(step, Fail):
            kind, status, message = ERRORS.get(step.status, ("api_error", "INTERNAL", "Something broke"))
            error = {"type": kind, "status": status, "code": step.status, "message": step.message or message}
            body = _json({"type": "error", "error": error})
            return self._send(step.status, "application/json", [body], step.retry_after)
        reply = speak(step, seen, f"call_{len(self.server.model.requests)}")
        if isinstance(reply, dict):
            return self._send(200, "application/json", [_json(reply)])
        return self._send(200, "text/event-stream", self._stream(reply))

    def _stream(self, events):
        """Text comes in the first half, and the reason why it ends in the second."""
        middle = len(events) // 2
        yield from map(_event, events[:middle])
        self.server.model.before_the_end()
        yield from map(_event, events[middle:])

    def _send(self, status, kind, chunks, retry_after=""):
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.send_header("Content-Type", kind)
        self.end_headers()
        try:
            for chunk in chunks:
                self.wfile.write(chunk)
        except ConnectionError:
            pass

    def log_message(self, *words):
        pass


def _json(value):
    return json.dumps(value).encode()


def _event(event):
    if event == "[DONE]":
        return b"data: [DONE]\n\n"
    name = f"event: {event['type']}\n".encode() if "type" in event else b""
    return name + b"data: " + _json(event) + b"\n\n"


def _anthropic(step, seen, id):
    if isinstance(step, Use):
        block, stop = {"type": "tool_use", "id": id, "name": step.tool, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step.text}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 0}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": seen.body["model"]}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    ]


def _responses(step, seen, id):
    if isinstance(step, Use):
        arguments = json.dumps(step.arguments)
        item = {"type": "function_call", "call_id": id, "name": step.tool, "arguments": arguments}
        if step.namespace:
            item["namespace"] = step.namespace
    else:
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{id}", "content": content}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    return [
        {"type": "response.created", "response": {"id": f"resp_{id}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{id}", "usage": usage}},
    ]


def _chat(step, seen, id):
    if isinstance(step, Use):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": id, "type": "function", "function": function}
        message, stop = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    else:
        message, stop = {"role": "assistant", "content": step.text}, "stop"
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    if not seen.body.get("stream"):
        return {"choices": [{"index": 0, "message": message, "finish_reason": stop}], "usage": usage}
    return [
        {"id": id, "choices": [{"index": 0, "delta": message}]},
        {"id": id, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
        "[DONE]",
    ]


def _gemini(step, seen, id):
    is_call = isinstance(step, Use)
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if is_call else {"text": step.text}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    reply = {"candidates": [candidate], "usageMetadata": usage}
    return [reply] if "stream" in seen.path else reply


PROTOCOLS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    "enerateContent": _gemini,
}
