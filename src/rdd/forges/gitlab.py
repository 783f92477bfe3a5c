"""GitLab, by its REST API. It calls a pull request a merge request, and a comment a note."""

from typing import Any
from urllib.parse import quote

from msgspec import Struct

from rdd.forges.api import Api, Rejected
from rdd.forges.interface import Anchor, Comment, InlineComment, Place, Project, PullRequest

PERMISSIONS = "the scope `api` and at least the role Reporter; a job's own CI_JOB_TOKEN cannot comment"
SECONDS_BETWEEN_WRITES = 0
_MOST_SUGGESTED_LINES_ABOVE = 100


class _User(Struct):
    id: int


class _DiffRefs(Struct):
    base_sha: str | None = None
    start_sha: str | None = None


class _MergeRequest(Struct):
    iid: int
    web_url: str
    state: str
    source_branch: str
    target_branch: str
    source_project_id: int | None = None
    target_project_id: int | None = None
    sha: str | None = None
    diff_refs: _DiffRefs | None = None  # not in lists, and not until GitLab has made the diff


class _Position(Struct):
    head_sha: str | None = None
    new_path: str | None = None
    new_line: int | None = None
    old_line: int | None = None


class _Note(Struct):
    id: int
    author: _User
    body: str
    type: str | None = None
    position: _Position | None = None

    @property
    def place(self) -> Place | None:
        at = self.position
        if not (at and at.new_path):
            return None
        if at.new_line:
            return Place(at.head_sha or "", at.new_path, "new", at.new_line)
        return Place(at.head_sha or "", at.new_path, "old", at.old_line or 0)


class _Discussion(Struct):
    id: str
    notes: list[_Note]


class Client:
    def __init__(self, api: Api, project: Project) -> None:
        self._api = api
        self._requests = f"/projects/{quote(project.path, safe='')}/merge_requests"

    def pull_request(self, number: int) -> PullRequest | None:
        request = self._api.get_if_any(f"{self._requests}/{number}", _MergeRequest)
        return _pull_request(request) if request else None

    def open_pull_requests(self, branch: str, owner: str) -> list[PullRequest]:
        only = {"source_branch": branch} if branch else {}
        found = self._api.get_all(self._requests, list[_MergeRequest], state="opened", per_page=100, **only)
        return [_pull_request(request) for request in found]

    def own_comments(self, pull: PullRequest) -> list[Comment]:
        user = self._api.get("/user", _User)
        path = f"{self._requests}/{pull.number}/discussions"
        return [
            Comment(note.id, note.body, note.type == "DiffNote", note.place, discussion.id)
            for discussion in self._api.get_all(path, list[_Discussion], per_page=100)
            for note in discussion.notes[:1]
            if note.author == user
        ]

    def add_comment(self, pull: PullRequest, body: str) -> Comment:
        note = self._api.write("POST", f"{self._requests}/{pull.number}/notes", {"body": body}, _Note)
        return Comment(note.id, body, is_inline=False)

    def add_inline(self, pull: PullRequest, comments: list[InlineComment]) -> list[InlineComment]:
        if not (pull.base and pull.start):
            return comments
        path = f"{self._requests}/{pull.number}/discussions"
        not_taken = []
        for comment in comments:
            payload = {"body": comment.body, "position": _position(pull, comment.anchor)}
            try:
                self._api.write("POST", path, payload, _Discussion)
            except Rejected as rejected:
                if rejected.status != 400:
                    raise
                not_taken.append(comment)
        return not_taken

    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None:
        self._api.write("PUT", f"{self._requests}/{pull.number}/notes/{comment.id}", {"body": body}, _Note)

    def set_resolved(self, pull: PullRequest, comment: Comment, resolved: bool) -> None:
        path = f"{self._requests}/{pull.number}/discussions/{comment.thread}"
        try:
            self._api.write("PUT", path, {"resolved": resolved}, _Discussion)
        except Rejected as rejected:
            if rejected.code != "forge_forbidden":  # a Reporter may comment, but not resolve
                raise

    def suggestion_label(self, anchor: Anchor) -> str | None:
        above = anchor.last - anchor.first
        return f"suggestion:-{above}+0" if above <= _MOST_SUGGESTED_LINES_ABOVE else None


def _position(pull: PullRequest, anchor: Anchor) -> dict[str, Any]:
    """An added line has only a new number, a removed one only an old one, and an unchanged one both."""
    position: dict[str, Any] = {
        "position_type": "text",
        "base_sha": pull.base,
        "start_sha": pull.start,
        "head_sha": pull.head,
        "old_path": anchor.old_path,
        "new_path": anchor.path,
        f"{anchor.side}_line": anchor.last,
    }
    if anchor.old_line:
        position["old_line"] = anchor.old_line
    return position


def _pull_request(request: _MergeRequest) -> PullRequest:
    diff = request.diff_refs or _DiffRefs()
    return PullRequest(
        number=request.iid,
        url=request.web_url,
        is_open=request.state == "opened",
        is_from_fork=request.source_project_id != request.target_project_id,
        branch=request.source_branch,
        head=request.sha or "",
        head_ref=f"refs/merge-requests/{request.iid}/head",
        base_branch=request.target_branch,
        base=diff.base_sha or "",
        start=diff.start_sha or "",
    )
