"""Find the forge and the pull request that the user means, and check that this clone is level with it."""

import re
from typing import NamedTuple

from rdd.forges import locate
from rdd.forges.interface import Forge, Project, PullRequest
from rdd.git import remotes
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
    remote: str  # a name, or an address
    owner: str
    is_fork: bool
    tracked: str  # the branch that it pulls from, by its name there

    def is_source_of(self, pull: PullRequest) -> bool:
        """A stranger's fork may have a branch of the same name."""
        return pull.branch in self.names and pull.is_from_fork == self.is_fork

    @property
    def names(self) -> list[str]:
        """`gh pr checkout` puts the owner before a fork's branch that is named like the default one."""
        return [self.branch, self.tracked] if self.branch == f"{self.owner}/{self.tracked}" else [self.branch]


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


def has_any_token(repo: Repo, named: str | None) -> bool:
    """It asks no forge."""
    urls = [named or "", *remotes.all_urls(repo)]
    return locate.has_any_token(filter(None, map(locate.address_of, urls)))


def _no_forge(urls: list[str]) -> Refusal:
    hosts = dict.fromkeys(address.host for address in map(locate.address_of, urls) if address)
    if hosts:
        message = f"No GitHub, GitLab, Gitea or Forgejo that a token may go to answers at {some(hosts)}."
        message += f" Name a server of your own in {' or '.join(locate.HOST_VARIABLES.values())}."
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
    checked_out = re.fullmatch(r"refs/(?:pull|merge-requests)/(\d+)/head", own.tracked)
    if checked_out:
        return int(checked_out[1])
    found = forge.open_pull_requests(own.names[-1], own.owner)
    found = [pull for pull in found if pull.head == head or own.is_source_of(pull)]
    if not found and own.tracked not in ("", *own.names):  # it may be pushed under another name
        found = [pull for pull in forge.open_pull_requests(own.tracked, own.owner) if pull.head == head]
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
    remote = remotes.push_target(repo, branch)
    address = locate.address_of(remotes.urls(repo, branch).get(remote, remote))
    path = address.path if address else home.project.path
    is_fork = not f"/{path}".lower().endswith(f"/{home.project.path}".lower())
    return _Checkout(
        branch,
        remotes.commit_named(repo, "HEAD"),
        remote,
        path.rpartition("/")[0].rpartition("/")[2],
        is_fork,
        remotes.tracked_branch(repo, branch) if branch else "",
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
    refspec = branch if branch == pull.branch else f"{branch}:{pull.branch}"
    if remotes.is_ancestor(repo, pull.head, head):
        push = Command("push", remote, refspec, program="git")
    elif remotes.was_ever_at(repo, branch, pull.head):
        push = Command(
            "push", f"--force-with-lease={pull.branch}:{pull.head}", remote, refspec, program="git"
        )
    else:
        return  # it was rewritten elsewhere, and a push from here would undo that
    message = f"{pull.url} lacks this branch's last commit. Push it, then publish again."
    raise Refusal("pull_request_moved", message, choices=[Choice("Push the branch", push)])
