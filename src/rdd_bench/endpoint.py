"""A stand-in for a model's server, on loopback. Its model finds nothing, and a journey sets its habit."""

import json
import os
import re
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

HABITS = ("well", "wants-key", "cuts", "cuts-like-ollama", "shares-context", "never-stops", "caps-answers")
_KEPT = {"cuts": 20_000, "cuts-like-ollama": 5_000}  # characters of a prompt's end


class _Server:
    """One scratch user's. `folder` gets a file for each run, as for the `command:` model."""

    def __init__(self, folder: Path, habit: str) -> None:
        self.folder, self.habit = folder, habit
        self._context = threading.Lock()

    def answer(self, request: dict[str, Any], has_key: bool) -> tuple[int, object]:
        if self.habit == "wants-key" and not has_key:
            return 401, {"error": {"message": "No key was given."}}
        if self.habit == "shares-context" and not self._had_the_context_alone():
            return 500, {"error": {"message": "Context size has been exceeded."}}
        (self.folder / f"{os.urandom(8).hex()}.run").touch()
        return 200, self._completion(request)

    def _had_the_context_alone(self) -> bool:
        if not self._context.acquire(blocking=False):
            return False
        time.sleep(0.2)
        self._context.release()
        return True

    def _completion(self, request: dict[str, Any]) -> object:
        prompt = request["messages"][-1]["content"]
        prompt = prompt[-_KEPT.get(self.habit, len(prompt)) :]
        marks = re.findall(r"(?m)^MARK (\w+)$", prompt)
        text = json.dumps({"inspected": True, "summary": "Read.", "findings": [], "marks": marks})
        reason, written = "stop", 21
        if self.habit == "never-stops":
            text, reason, written = "It is what it is. " * 500, "length", request.get("max_tokens", 4_096)
        if self.habit == "caps-answers":
            text, reason, written = text[:30], "length", 10
        return {
            "choices": [{"message": {"content": text}, "finish_reason": reason}],
            "usage": {"prompt_tokens": len(prompt) // 3, "completion_tokens": written},
            "system_fingerprint": "fp_ollama" if self.habit == "cuts-like-ollama" else None,
        }


class Endpoints(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.by_name: dict[str, _Server] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def new_address(self, folder: Path, habit: str) -> str:
        name = os.urandom(8).hex()
        self.by_name[name] = _Server(folder, habit)
        return f"http://127.0.0.1:{self.server_port}/{name}/v1"


@cache
def running() -> Endpoints:
    """One for all journeys, so that the two users of each read the same host."""
    return Endpoints()


class _Handler(BaseHTTPRequestHandler):
    server: Endpoints

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server.by_name[self.path.split("/")[1]]
        status, body = server.answer(request, "Authorization" in self.headers)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: object) -> None:
        """The benchmark's own output is the only one."""
