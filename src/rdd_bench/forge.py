"""A stand-in for a Gitea, on loopback. Each scratch user's token leads to that user's own `origin.git`.

It has one pull request, from `topic` into `main`, and keeps only the comments on the pull request itself.
"""

import json
import os
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

REPOSITORY = "team/shop"
_USER = {"id": 1}


@dataclass
class _Account:
    root: Path
    comments: list[dict[str, Any]] = field(default_factory=list)

    def pull_request(self) -> dict[str, Any] | None:
        branches = self.root / "origin.git/refs/heads"
        if not (branches / "topic").exists():
            return None
        head, base = (
            {"label": name, "sha": (branches / name).read_text().strip()} for name in ("topic", "main")
        )
        return {"number": 1, "html_url": f"{REPOSITORY}/pulls/1", "state": "open", "head": head, "base": base}

    def answer(self, method: str, path: str, body: str) -> object:
        """None for what does not exist."""
        pull = self.pull_request()
        match [method, *path.removeprefix(f"repos/{REPOSITORY}/").split("/")]:
            case ["GET", "user"]:
                return _USER
            case ["GET", "pulls"]:
                return [pull] if pull else []
            case ["GET", "pulls", "1"]:
                return pull
            case ["GET", "pulls", "1", "reviews"]:
                return []
            case ["POST", "pulls", "1", "reviews"]:
                return {"id": 1, "state": "COMMENT"}
            case ["GET", "issues", "1", "comments"]:
                return self.comments
            case ["POST", "issues", "1", "comments"]:
                self.comments.append({"id": len(self.comments), "user": _USER, "body": body})
                return self.comments[-1]
            case ["PATCH", "issues", "comments", id]:
                self.comments[int(id)]["body"] = body
                return self.comments[int(id)]
        return None


class Forge(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.accounts: dict[str, _Account] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def new_token(self, root: Path) -> str:
        token = os.urandom(20).hex()
        self.accounts[token] = _Account(root)
        return token


@cache
def running() -> Forge:
    """One for all journeys, so that the two users of each read the same address."""
    return Forge()


class _Handler(BaseHTTPRequestHandler):
    server: Forge

    def _respond(self) -> None:
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        account = self.server.accounts.get(self.headers.get("Authorization", "").rpartition(" ")[2])
        _, is_api, path = self.path.partition("?")[0].partition("/api/v1/")
        answer = account.answer(self.command, path, sent.get("body", "")) if account else None
        if answer is not None:
            self.send_response(200)
        else:
            self.send_response(401 if is_api and not account else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PATCH = _respond

    def log_message(self, format: str, *args: object) -> None:
        """The benchmark's own output is the only one."""
