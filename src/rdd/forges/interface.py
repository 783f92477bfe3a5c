"""What publishing needs of a forge. Each forge is one module beside this one, with a class `Client`."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, Protocol

from rdd.model.change import Side

OnWait = Callable[[float], None]  # told how many seconds a forge has asked us to wait


class Kind(StrEnum):
    """Each value is also the name of that forge's module."""

    GITHUB = "github"
    GITLAB = "gitlab"
    GITEA = "gitea"  # Forgejo has the same API


class Project(NamedTuple):
    """A repository on a forge. It names the token's variable and never holds the token."""

    kind: Kind
    api_url: str
    path: str  # owner/name; on GitLab, groups may nest
    token_variables: tuple[str, ...]  # the first that is set counts
    missing_setting: str = ""  # such as GITLAB_HOST=…; with none, nothing says that the token is this host's


class PullRequest(NamedTuple):
    number: int
    url: str
    is_open: bool
    is_from_fork: bool
    branch: str
    head: str  # its last commit
    head_ref: str  # where the forge serves that commit, also for a fork
    base_branch: str
    base: str  # a commit of the base branch, no older than where the two part
    start: str = ""  # GitLab alone: the base branch's tip when it made the diff


class Place(NamedTuple):
    """Where a forge says that an inline comment was made."""

    commit: str
    path: str
    side: Side
    last: int
    first: int = 0  # where it is about several lines


class Comment(NamedTuple):
    """One that the token's own account wrote."""

    id: int
    body: str
    is_inline: bool
    place: Place | None = None
    thread: str = ""  # GitLab alone


class Anchor(NamedTuple):
    """The lines of the diff that an inline comment is about."""

    path: str
    old_path: str
    side: Side
    first: int
    last: int
    old_line: int = 0  # where `last` is an unchanged line: its number before the change


class InlineComment(NamedTuple):
    anchor: Anchor
    body: str


class Forge(Protocol):
    def pull_request(self, number: int) -> PullRequest | None: ...

    def open_pull_requests(self, branch: str, owner: str) -> list[PullRequest]:
        """At least those from `branch` of `owner`'s repository. With no branch, all of them."""

    def own_comments(self, pull: PullRequest) -> list[Comment]:
        """Oldest first. Anyone can copy our markers, so the comments of other accounts are left out."""

    def add_comment(self, pull: PullRequest, body: str) -> Comment: ...

    def add_inline(self, pull: PullRequest, comments: list[InlineComment]) -> list[InlineComment]:
        """Returns those that the forge would not take at their lines."""

    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None: ...

    def set_resolved(self, pull: PullRequest, comment: Comment, resolved: bool) -> None:
        """Does nothing on a forge whose API cannot resolve a thread."""

    def suggestion_label(self, anchor: Anchor) -> str | None:
        """The label of a code block that the forge offers to commit in place of the anchor's lines."""
