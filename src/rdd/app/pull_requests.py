"""Find the forge and the pull request that the user means, and check that this clone is level with it."""

from typing import NamedTuple

from rdd.forges import locate
from rdd.forges.interface import Forge, Project, PullRequest
from rdd.git import remotes
from rdd.git.receipt_refs import push_remote
from rdd.git.repo import Repo
from rdd.model.advice import Action, Again, Choice, Command, Refusal
from rdd.model.change import Scope
from rdd.support.text import some


class Home(NamedTuple):
    """The repository whose pull requests are meant."""

    project: Project
    remote: str  # as `git fetch` takes it


class _Checkout(NamedTuple):
    """What is checked out, and where git pushes it."""

    branch: str
    head: str
    remote: str
    owner: str
    is_fork: bool

    def is_source_of(self, pull: PullRequest) -> bool:
        """A stranger's fork may have a branch of the same name."""
        return pull.branch == self.branch and pull.is_from_fork == self.is_fork


def find_home(repo: Repo, named: str | None) -> Home:
    """`named` is a remote, or a repository's address."""
    urls = remotes.urls(repo, remotes.current_branch(repo))
    in_ci = None if named else locate.project_in_ci()
    if in_ci:
        return Home(in_ci, next(iter(urls), "origin"))
    asked = {named: urls.get(named, named)} if named else urls
    for remote, url in asked.items():
        address = locate.address_of(url)
        if address:
            project = locate.project_at(address)
            if project:
                return Home(project, remote if remote in urls else f"{address.origin}/{address.path}.git")
    raise _no_forge(list(asked.values()))


def _no_forge(urls: list[str]) -> Refusal:
    hosts = dict.fromkeys(address.host for address in map(locate.address_of, urls) if address)
    if hosts:
        message = f"No GitHub, GitLab, Gitea or Forgejo that a token may go to answers at {some(hosts)}."
        message += " Name a server of your own in GH_HOST, GITLAB_HOST or GITEA_SERVER_URL."
    else:
        message = "No remote here is on GitHub, GitLab, Gitea or Forgejo."
    for variable in locate.hosts_named_in_environment():
        message += f" {variable} keeps its forge's token to the host that it names."
    message += " --remote takes the repository's web address."
    by_hand = Action("review show", branch=True, format="markdown")
    return Refusal(
        "forge_unknown", message, choices=[Choice("Print the report, to post it by hand", by_hand)]
    )


def find_pull_request(repo: Repo, forge: Forge, home: Home, number: int | None) -> PullRequest:
    number = number or locate.pull_request_in_ci() or _number_for_this_branch(repo, forge, home)
    pull = forge.pull_request(number)
    if not pull:
        message = f"{home.project.path} has no pull request {number}, or the token cannot see it."
        own = Choice("Publish to this branch's pull request", Again(without=("--pr",)))
        raise Refusal("no_pull_request", message, choices=[own])
    if not pull.is_open:
        message = f"{pull.url} is closed or merged. Reopen it, or open another."
        raise Refusal("no_pull_request", message, needs="world", next=Again(without=("--pr",)))
    return pull


def _number_for_this_branch(repo: Repo, forge: Forge, home: Home) -> int:
    own = _checkout(repo, home)
    branch, head = own.branch, own.head
    found = forge.open_pull_requests(branch, own.owner)
    found = [pull for pull in found if pull.head == head or own.is_source_of(pull)]
    tracked = remotes.tracked_branch(repo, branch) if branch else ""
    if not found and tracked not in ("", branch):  # it may be pushed under another name
        found = [pull for pull in forge.open_pull_requests(tracked, own.owner) if pull.head == head]
    found = [pull for pull in found if pull.head == head] or found
    if not found:
        message = (
            f"{home.project.path} has no open pull request for {branch or 'this commit'}. "
            "Push the branch and open one. --pr names any other."
        )
        raise Refusal("no_pull_request", message, needs="world")
    if len(found) > 1:
        choices = [Choice(f"Publish to {pull.url}", Again("--pr", str(pull.number))) for pull in found]
        raise Refusal("no_pull_request", "More than one pull request fits this branch.", choices=choices)
    return found[0].number


def _checkout(repo: Repo, home: Home) -> _Checkout:
    branch = remotes.current_branch(repo)
    remote = push_remote(repo, branch) or "origin"
    address = locate.address_of(remotes.urls(repo, branch).get(remote, ""))
    path = address.path if address else home.project.path
    is_fork = not f"/{path}".lower().endswith(f"/{home.project.path}".lower())
    return _Checkout(
        branch,
        remotes.commit_named(repo, "HEAD"),
        remote,
        path.rpartition("/")[0].rpartition("/")[2],
        is_fork,
    )


def scope_of(repo: Repo, home: Home, pull: PullRequest) -> Scope:
    """What the pull request holds now. Nothing is said on it about any other content."""
    fetch = Choice("Fetch it", Command("fetch", home.remote, pull.head_ref, program="git"))
    if not remotes.commit_named(repo, pull.head):
        message = (
            f"{pull.url} is now at commit {pull.head[:7]}, which this clone does not have. "
            "Fetch it, then publish again."
        )
        raise Refusal("pull_request_moved", message, choices=[fetch])
    _require_pushed(repo, _checkout(repo, home), pull)
    for base in (pull.base, f"{home.remote}/{pull.base_branch}"):
        commit = remotes.commit_named(repo, base) if base else ""
        if commit:
            return Scope(base_ref=commit, tip=pull.head)
    message = (
        f"This clone lacks {pull.base_branch}, which {pull.url} goes into. Fetch it, then publish again."
    )
    fetch_base = Command("fetch", home.remote, f"refs/heads/{pull.base_branch}", program="git")
    raise Refusal("pull_request_moved", message, choices=[Choice("Fetch it", fetch_base)])


def _require_pushed(repo: Repo, own: _Checkout, pull: PullRequest) -> None:
    """Or someone who has just committed a fix would see its finding stay open, with no word why."""
    branch, head, remote = own.branch, own.head, own.remote
    if not own.is_source_of(pull) or remotes.is_ancestor(repo, head, pull.head):
        return
    if remotes.is_ancestor(repo, pull.head, head):
        push = Command("push", remote, branch, program="git")
    elif remotes.was_ever_at(repo, branch, pull.head):
        push = Command("push", f"--force-with-lease={branch}:{pull.head}", remote, branch, program="git")
    else:
        return  # it was rewritten elsewhere, and a push from here would undo that
    message = f"{pull.url} lacks this branch's last commit. Push it, then publish again."
    raise Refusal("pull_request_moved", message, choices=[Choice("Push the branch", push)])
