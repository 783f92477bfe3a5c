"""GitHub and GitLab on loopback, written from their API references.

Each serves one pull request, number 7, whose commits and diff are those of a real bare repository.
"""

import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "a-token-for-the-mock"
PAGE = 2  # so that every list has pages


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    body: dict
    authorization: str


class Server:
    """Records each request, and answers what `respond` returns: a status, a body and perhaps headers."""

    def __init__(self):
        self.requests = []
        self.planned = []  # (method, the end of a path, answer): each is given once, in place of the true one
        server = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url = urlsplit(self.path)
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
                authorization = self.headers.get("Authorization", "")
                request = Request(self.command, url.path, dict(parse_qsl(url.query)), body, authorization)
                server.requests.append(request)
                status, reply, *headers = server.take_planned(request) or server.respond(request)
                data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **dict(*headers)}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PUT = do_PATCH = answer

            def log_message(self, *arguments):
                pass

        self.http = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = self.linked_url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def take_planned(self, request):
        for plan in self.planned:
            if plan[0] == request.method and request.path.endswith(plan[1]):
                self.planned.remove(plan)
                return plan[2]
        return None

    def respond(self, request):
        return 404, {"message": "Not Found"}

    @property
    def writes(self):
        return [one for one in self.requests if one.method != "GET" and not one.path.endswith("graphql")]


class Forge(Server):
    def __init__(self, origin):
        super().__init__()
        self.origin = origin
        self.comments = []  # each has id, author, body, and `position` where it is inline
        self.is_open = True
        self.may_write = True

    def git(self, *words):
        done = subprocess.run(["git", "--git-dir", self.origin, *words], capture_output=True, check=True)
        return done.stdout.decode().strip()

    def diff_lines(self, path):
        """(old number, new number) of each line that the diff shows. None where a side lacks the line."""
        shown, old, new = [], None, None
        for line in self.git("diff", "--no-ext-diff", "-U3", "main...topic", "--", path).split("\n"):
            hunk = re.match(r"@@ -(\d+)\S* \+(\d+)", line)
            if hunk:
                old, new = int(hunk[1]), int(hunk[2])
            elif old is not None and line[:1] in "+- ":
                shown.append((None if line[:1] == "+" else old, None if line[:1] == "-" else new))
                old, new = old + (line[:1] != "+"), new + (line[:1] != "-")
        return shown

    def add(self, author, body, position=None):
        comment = {"id": len(self.comments) + 1, "author": author, "body": body, "position": position}
        self.comments.append(comment | {"resolved": False})
        return self.comments[-1]

    def own(self, inline):
        return [one for one in self.comments if one["author"] == self.me and bool(one["position"]) == inline]

    def page(self, request, items):
        number = int(request.query.get("page", 1))
        following = f"{self.linked_url}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if len(items) > number * PAGE else {}
        return 200, items[(number - 1) * PAGE : number * PAGE], headers

    def respond(self, request):
        for method, pattern, handler in self.routes():
            match = re.fullmatch(pattern, request.path)
            if match and method == request.method:
                if request.authorization != f"Bearer {TOKEN}":
                    return 401, {"message": f"Bad credentials: {request.authorization}"}
                if request in self.writes and not self.may_write:
                    return 403, {"message": "Resource not accessible by integration"}
                return handler(request, *match.groups())
        return super().respond(request)


class GitHub(Forge):
    """As GitHub Enterprise serves it, to a workflow's token."""

    me, variable, project = "github-actions[bot]", "GH_ENTERPRISE_TOKEN", "team/shop"
    source = "team:topic"

    def routes(self):
        repository = "/api/v3/repos/team/shop"
        return [
            ("GET", "/api/v3/user", lambda _: (403, {"message": "Resource not accessible by integration"})),
            ("POST", "/api/graphql", lambda _: (200, {"data": {"viewer": {"login": self.me}}})),
            ("GET", f"{repository}/pulls", self.list_pulls),
            ("GET", f"{repository}/pulls/7", lambda _: (200, self.pull())),
            ("GET", f"{repository}/(issues|pulls)/7/comments", self.list_comments),
            ("POST", f"{repository}/issues/7/comments", self.create_comment),
            ("POST", f"{repository}/pulls/7/reviews", self.create_review),
            ("PATCH", rf"{repository}/(issues|pulls)/comments/(\d+)", self.edit),
        ]

    def pull(self):
        head, base = ({"ref": name, "sha": self.git("rev-parse", name)} for name in ("topic", "main"))
        owner, head["ref"] = self.source.split(":")
        head["repo"], base["repo"] = {"id": 1 if owner == "team" else 2}, {"id": 1}
        state = "open" if self.is_open else "closed"
        return {
            "number": 7,
            "html_url": f"{self.url}/team/shop/pull/7",
            "state": state,
            "head": head,
            "base": base,
        }

    def list_pulls(self, request):
        wanted = self.is_open and request.query.get("head", self.source) == self.source
        return self.page(request, [self.pull()] if wanted else [])

    def shown(self, comment):
        user = {"login": comment["author"]} if comment["author"] else None
        return {"id": comment["id"], "body": comment["body"], "user": user, **(comment["position"] or {})}

    def list_comments(self, request, kind):
        comments = [one for one in self.comments if bool(one["position"]) == (kind == "pulls")]
        return self.page(request, [self.shown(one) for one in comments])

    def create_comment(self, request):
        if len(request.body["body"]) > 65_536:
            return 422, {"message": "Validation Failed"}
        return 201, self.shown(self.add(self.me, request.body["body"]))

    def create_review(self, request):
        review = request.body
        is_complete = review["event"] == "COMMENT" and review["body"]
        is_current = review["commit_id"] == self.pull()["head"]["sha"]
        if not (is_complete and is_current and all(map(self.takes, review["comments"]))):
            return 422, {"message": "Unprocessable Entity", "errors": ["Line could not be resolved"]}
        for given in map(dict, review["comments"]):
            self.add(self.me, given.pop("body"), given | {"commit_id": review["commit_id"]})
        return 200, {"id": 1}

    def takes(self, given):
        numbers = [line[given["side"] == "RIGHT"] for line in self.diff_lines(given["path"])]
        lines = range(given.get("start_line", given["line"]), given["line"] + 1)
        is_sound = "start_line" not in given or (len(lines) > 1 and given["start_side"] == given["side"])
        return is_sound and set(lines) <= set(numbers)

    def edit(self, request, kind, id):
        comment = self.comments[int(id) - 1]
        if bool(comment["position"]) != (kind == "pulls"):
            return 404, {"message": "Not Found"}
        comment["body"] = request.body["body"]  # write access is enough to edit anyone's comment
        return 200, self.shown(comment)


class GitLab(Forge):
    me, variable, project = 41, "GITLAB_TOKEN", "group/team/shop"
    source_project = 5

    def routes(self):
        requests = "/api/v4/projects/group%2Fteam%2Fshop/merge_requests"
        return [
            ("GET", "/api/v4/user", lambda _: (200, {"id": self.me, "username": "project_bot"})),
            ("GET", requests, self.list_requests),
            ("GET", f"{requests}/7", lambda _: (200, self.merge_request() | {"diff_refs": self.diff_refs()})),
            ("GET", f"{requests}/7/discussions", self.list_discussions),
            ("POST", f"{requests}/7/notes", self.create_note),
            ("POST", f"{requests}/7/discussions", self.create_discussion),
            ("PUT", rf"{requests}/7/notes/(\d+)", self.edit),
            ("PUT", rf"{requests}/7/discussions/thread(\d+)", self.resolve),
        ]

    def diff_refs(self):
        return {
            "base_sha": self.git("merge-base", "main", "topic"),
            "start_sha": self.git("rev-parse", "main"),
            "head_sha": self.git("rev-parse", "topic"),
        }

    def merge_request(self):
        return {
            "iid": 7,
            "web_url": f"{self.url}/group/team/shop/-/merge_requests/7",
            "state": "opened" if self.is_open else "merged",
            "source_project_id": self.source_project,
            "target_project_id": 5,
            "source_branch": "topic",
            "target_branch": "main",
            "sha": self.git("rev-parse", "topic"),
        }

    def list_requests(self, request):
        wanted = self.is_open and request.query.get("source_branch", "topic") == "topic"
        return self.page(request, [self.merge_request()] if wanted else [])

    def note(self, comment):
        kind = "DiffNote" if comment["position"] else None
        author = comment["author"] if comment["author"] == self.me else 99
        shown = {"id": comment["id"], "type": kind, "body": comment["body"], "author": {"id": author}}
        return shown | {"position": comment["position"]}

    def discussion(self, comment):
        return {"id": f"thread{comment['id']}", "notes": [self.note(comment)]}

    def list_discussions(self, request):
        return self.page(request, [self.discussion(one) for one in self.comments])

    def create_note(self, request):
        return 201, self.note(self.add(self.me, request.body["body"]))

    def create_discussion(self, request):
        given = request.body["position"]
        is_complete = given["position_type"] == "text" and given["old_path"]
        line = (given.get("old_line"), given.get("new_line"))
        if not (is_complete and self.diff_refs().items() <= given.items()):
            return 400, {"message": '400 Bad request - Note {:position=>["is incomplete"]}'}
        if line not in self.diff_lines(given["new_path"]):
            return 400, {"message": '400 Bad request - Note {:line_code=>["must be a valid line code"]}'}
        return 201, self.discussion(self.add(self.me, request.body["body"], given))

    def edit(self, request, id):
        self.comments[int(id) - 1]["body"] = request.body["body"]
        return 200, self.note(self.comments[int(id) - 1])

    def resolve(self, request, id):
        self.comments[int(id) - 1]["resolved"] = request.body["resolved"]
        return 200, self.discussion(self.comments[int(id) - 1])
