"""GitHub and GitHub Enterprise, by the REST API."""

from typing import Any

from msgspec import Struct

from rdd.forges.api import Api, Rejected
from rdd.forges.interface import Anchor, Comment, InlineComment, Place, Project, PullRequest
from rdd.support.text import count

PERMISSIONS = "write access to pull requests (in a workflow, `pull-requests: write`)"
SECONDS_BETWEEN_WRITES = 1  # GitHub asks for this pause, and limits those who leave it out


class _User(Struct):
    login: str


class _Viewer(Struct):
    viewer: _User


class _ViewerReply(Struct):
    data: _Viewer


class _Repository(Struct):
    id: int


class _Branch(Struct):
    ref: str
    sha: str
    repo: _Repository | None = None  # None once a fork is deleted


class _Pull(Struct):
    number: int
    html_url: str
    state: str
    head: _Branch
    base: _Branch


class _Review(Struct):
    id: int


class _Comment(Struct):
    id: int
    user: _User | None = None  # None once the account is deleted
    body: str = ""
    path: str = ""
    side: str | None = None
    # These three follow the branch. Those named `original` stay as they were posted.
    commit_id: str = ""
    line: int | None = None
    start_line: int | None = None
    original_commit_id: str = ""
    original_line: int | None = None
    original_start_line: int | None = None

    @property
    def place(self) -> Place:
        return Place(
            commit=self.original_commit_id or self.commit_id,
            path=self.path,
            side="old" if self.side == "LEFT" else "new",
            last=self.line or self.original_line or 0,
            first=(self.start_line if self.line else self.original_start_line) or 0,
        )


class Client:
    def __init__(self, api: Api, project: Project) -> None:
        self._api = api
        self._repository = f"/repos/{project.path}"
        self._graphql = "/../graphql" if project.api_url.endswith("/api/v3") else "/graphql"

    def pull_request(self, number: int) -> PullRequest | None:
        pull = self._api.get_if_any(f"{self._repository}/pulls/{number}", _Pull)
        return _pull_request(pull) if pull else None

    def open_pull_requests(self, branch: str, owner: str) -> list[PullRequest]:
        only = {"head": f"{owner}:{branch}"} if branch else {}
        path = f"{self._repository}/pulls"
        pulls = self._api.get_all(path, list[_Pull], state="open", per_page=100, **only)
        return [_pull_request(pull) for pull in pulls]

    def own_comments(self, pull: PullRequest) -> list[Comment]:
        login = self._login()
        own = []
        for is_inline in (False, True):
            path = f"{self._repository}/{_collection(is_inline)}/{pull.number}/comments"
            own += [
                Comment(comment.id, comment.body, is_inline, comment.place if is_inline else None)
                for comment in self._api.get_all(path, list[_Comment], per_page=100)
                if comment.user and comment.user.login == login
            ]
        return own

    def _login(self) -> str:
        try:
            return self._api.get("/user", _User).login
        except Rejected as rejected:
            if rejected.code != "forge_forbidden":
                raise
        # A workflow's token, like any app's, may not read /user. GraphQL tells it its own name.
        return self._api.query(self._graphql, "query { viewer { login } }", _ViewerReply).data.viewer.login

    def add_comment(self, pull: PullRequest, body: str) -> Comment:
        path = f"{self._repository}/issues/{pull.number}/comments"
        return Comment(self._api.write("POST", path, {"body": body}, _Comment).id, body, is_inline=False)

    def add_inline(self, pull: PullRequest, comments: list[InlineComment]) -> list[InlineComment]:
        """As one review, which sends one notification."""
        review = {
            "event": "COMMENT",
            "commit_id": pull.head,
            "body": f"`rdd` has {count(len(comments), 'new finding')}.",
            "comments": [{"body": comment.body, **_position(comment.anchor)} for comment in comments],
        }
        try:
            self._api.write("POST", f"{self._repository}/pulls/{pull.number}/reviews", review, _Review)
        except Rejected as rejected:
            if rejected.status != 422:
                raise
            if len(comments) == 1 or "pending review" in rejected.message:
                return comments
            # One line that GitHub will not take fails the whole review, and it does not say which.
            half = len(comments) // 2
            return [*self.add_inline(pull, comments[:half]), *self.add_inline(pull, comments[half:])]
        return []

    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None:
        path = f"{self._repository}/{_collection(comment.is_inline)}/comments/{comment.id}"
        self._api.write("PATCH", path, {"body": body}, _Comment)

    def set_resolved(self, pull: PullRequest, comment: Comment, resolved: bool) -> None:
        """The REST API cannot resolve a thread."""

    def suggestion_label(self, anchor: Anchor) -> str | None:
        return "suggestion"


def _collection(is_inline: bool) -> str:
    return "pulls" if is_inline else "issues"


def _position(anchor: Anchor) -> dict[str, Any]:
    side = "RIGHT" if anchor.side == "new" else "LEFT"
    position = {"path": anchor.path, "side": side, "line": anchor.last}
    if anchor.first < anchor.last:
        position |= {"start_side": side, "start_line": anchor.first}
    return position


def _pull_request(pull: _Pull) -> PullRequest:
    return PullRequest(
        number=pull.number,
        url=pull.html_url,
        is_open=pull.state == "open",
        is_from_fork=pull.head.repo != pull.base.repo,
        branch=pull.head.ref,
        head=pull.head.sha,
        head_ref=f"refs/pull/{pull.number}/head",
        base_branch=pull.base.ref,
        base=pull.base.sha,
    )
