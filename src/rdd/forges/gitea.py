"""Gitea and Forgejo, by their API."""

from typing import Any

from msgspec import Struct

from rdd.forges.api import Api
from rdd.forges.interface import Anchor, Comment, InlineComment, Place, Project, PullRequest

PERMISSIONS = "the scopes write:repository, write:issue and read:user"
SECONDS_BETWEEN_WRITES = 0


class _User(Struct):
    id: int


class _Branch(Struct):
    label: str  # `ref` stops being the branch's name once the branch is deleted
    sha: str
    repo_id: int = 0


class _Pull(Struct):
    number: int
    html_url: str
    state: str
    head: _Branch
    base: _Branch
    merge_base: str = ""


class _Comment(Struct):
    id: int
    user: _User | None = None
    body: str = ""
    path: str = ""
    position: int = 0
    original_position: int = 0  # the line's number, where it is on the old side


class _Review(Struct):
    id: int
    state: str
    user: _User | None = None  # None where a team was asked to review
    comments_count: int = 0
    commit_id: str = ""  # a comment's own is the commit that last changed its line


class Client:
    def __init__(self, api: Api, project: Project) -> None:
        self._api = api
        self._repository = f"/repos/{project.path}"

    def pull_request(self, number: int) -> PullRequest | None:
        pull = self._api.get_if_any(f"{self._repository}/pulls/{number}", _Pull)
        return _pull_request(pull) if pull else None

    def open_pull_requests(self, branch: str, owner: str) -> list[PullRequest]:
        pulls = self._api.get_all(f"{self._repository}/pulls", list[_Pull], state="open", limit=50)
        return [_pull_request(pull) for pull in pulls]

    def own_comments(self, pull: PullRequest) -> list[Comment]:
        user = self._api.get("/user", _User)
        comments = self._api.get_all(f"{self._repository}/issues/{pull.number}/comments", list[_Comment])
        own = [Comment(one.id, one.body, is_inline=False) for one in comments if one.user == user]
        for review in self._reviews_by(user, pull):
            if review.comments_count:
                path = f"{self._repository}/pulls/{pull.number}/reviews/{review.id}/comments"
                comments = self._api.get(path, list[_Comment])
                own += [_inline(one, review) for one in comments if one.user == user]
        return own

    def _reviews_by(self, user: _User, pull: PullRequest) -> list[_Review]:
        path = f"{self._repository}/pulls/{pull.number}/reviews"
        return [review for review in self._api.get_all(path, list[_Review], limit=50) if review.user == user]

    def add_comment(self, pull: PullRequest, body: str) -> Comment:
        path = f"{self._repository}/issues/{pull.number}/comments"
        return Comment(self._api.write("POST", path, {"body": body}, _Comment).id, body, is_inline=False)

    def add_inline(self, pull: PullRequest, comments: list[InlineComment]) -> list[InlineComment]:
        # Gitea would submit the person's unfinished review together with ours.
        user = self._api.get("/user", _User)
        if any(review.state == "PENDING" for review in self._reviews_by(user, pull)):
            return comments
        review = {"event": "COMMENT", "commit_id": pull.head, "comments": list(map(_placed, comments))}
        self._api.write("POST", f"{self._repository}/pulls/{pull.number}/reviews", review, _Review)
        return []

    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None:
        self._api.write("PATCH", f"{self._repository}/issues/comments/{comment.id}", {"body": body}, _Comment)

    def set_resolved(self, pull: PullRequest, comment: Comment, resolved: bool) -> None:
        """The API of Gitea 1.25 cannot resolve a thread."""

    def suggestion_label(self, anchor: Anchor) -> str | None:
        return None


def _inline(comment: _Comment, review: _Review) -> Comment:
    place = Place(review.commit_id, comment.path, "new", comment.position)
    if not comment.position:
        place = place._replace(side="old", last=comment.original_position)
    return Comment(comment.id, comment.body, is_inline=True, place=place)


def _placed(comment: InlineComment) -> dict[str, Any]:
    anchor = comment.anchor
    return {"body": comment.body, "path": anchor.path, f"{anchor.side}_position": anchor.last}


def _pull_request(pull: _Pull) -> PullRequest:
    return PullRequest(
        number=pull.number,
        url=pull.html_url,
        is_open=pull.state == "open",
        is_from_fork=pull.head.repo_id != pull.base.repo_id,
        branch=pull.head.label,
        head=pull.head.sha,
        head_ref=f"refs/pull/{pull.number}/head",
        base_branch=pull.base.label,
        base=pull.merge_base or pull.base.sha,
    )
