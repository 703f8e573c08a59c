"""An OpenAI-compatible endpoint on loopback, whose model follows a script."""

import json
from collections.abc import Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.loopback_server import serving


class Fault(NamedTuple):
    status: int
    text: str = "{}"
    headers: Mapping[str, str] = MappingProxyType({"retry-after-ms": "1"})


HANG_UP = Fault(0)


def calling(*calls):
    """A message that calls tools. Arguments that are a string are sent as they are."""
    functions = [
        {"name": name, "arguments": sent if isinstance(sent, str) else json.dumps(sent)} for name, sent in calls
    ]
    tool_calls = [{"id": f"call_{n}", "type": "function", "function": f} for n, f in enumerate(functions)]
    return {"role": "assistant", "content": None, "tool_calls": tool_calls}


def saying(text):
    return {"role": "assistant", "content": text}


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def reference_calls(task):
    answer = {} if task.expected.answer is None else {"answer": task.expected.answer}
    return [*((step.tool, step.arguments) for step in task.solution), ("submit_answer", answer)]


def solving(tasks, gives_up=lambda task, request: False):
    """A script that makes one call of the reference solution in each turn, or else says that it cannot."""
    by_instruction = {task.instruction: task for task in tasks}

    def script(request):
        task = by_instruction[next(message["content"] for message in request["messages"] if message["role"] == "user")]
        if gives_up(task, request):
            return saying("I cannot do that.")
        turn = turn_of(request)
        message = calling(reference_calls(task)[turn])
        message["tool_calls"][0]["id"] = f"call_{turn}"
        return message

    return script


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorizations.add(self.headers["Authorization"])
        self.server.last_path, self.server.last_headers = self.path, self.headers
        reply = self.server.script(request) if urlsplit(self.path).path == self.server.route else Fault(404)
        if reply is HANG_UP:
            return
        status, text, headers = reply if isinstance(reply, Fault) else (200, _completion(request, reply), {})
        with suppress(ConnectionError):  # Some tests kill the caller.
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
            self.send_header("Content-Length", len(text.encode()))
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _completion(request, message):
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    usage = {"prompt_tokens": len(request["messages"]), "completion_tokens": 1}
    usage["total_tokens"] = sum(usage.values())
    head = {"id": "scripted", "object": "chat.completion", "created": 0, "model": request["model"]}
    if not request.get("stream"):
        return json.dumps(head | {"choices": [choice], "usage": usage})
    calls = [call | {"index": n} for n, call in enumerate(message.get("tool_calls", ()))]
    choice["delta"] = choice.pop("message") | {"tool_calls": calls or None}
    chunk = head | {"object": "chat.completion.chunk", "choices": [choice], "usage": usage}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


@contextmanager
def model_server(script, base="/v1"):
    """`script` turns a request into a message or a Fault. The server has a `url`, and keeps its `requests`."""
    with serving(_Handler) as server:
        server.script, server.requests, server.authorizations = script, [], set()
        server.url, server.route = server.url + base, f"{base}/chat/completions"
        yield server
