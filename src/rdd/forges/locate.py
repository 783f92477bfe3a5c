"""Which forge an address belongs to, and which variable's token may go there.

Only git's remote and the environment have a say. Nothing in the repository's files does.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import NamedTuple
from urllib.parse import urlsplit

from rdd.forges import tokens
from rdd.forges.interface import Forge, Kind, OnWait, Project

_API_PATHS = {Kind.GITHUB: "/api/v3", Kind.GITLAB: "/api/v4", Kind.GITEA: "/api/v1"}
_GITHUB_COM_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_TOKENS = {
    Kind.GITHUB: ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),  # github.com's never go to another host
    Kind.GITLAB: ("GITLAB_TOKEN",),
    Kind.GITEA: ("GITEA_TOKEN", "FORGEJO_TOKEN"),
}
HOST_VARIABLES = {Kind.GITHUB: "GH_HOST", Kind.GITLAB: "GITLAB_HOST", Kind.GITEA: "GITEA_SERVER_URL"}
_PUBLIC_HOSTS = {"gitlab.com": Kind.GITLAB, "gitea.com": Kind.GITEA, "codeberg.org": Kind.GITEA}
_HOSTS_OF_SSH_ON_443 = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}


class Address(NamedTuple):
    """A repository's place on the web, without any password that its remote holds."""

    host: str
    origin: str
    path: str


def address_of(remote_url: str) -> Address | None:
    """None for a folder, and for anything else that is no repository on a forge."""
    scp_like = re.fullmatch(r"([^/:]{2,}):(?!//)/?(.+)", remote_url)  # one letter is a Windows drive
    try:
        url = urlsplit(f"ssh://{scp_like[1]}/{scp_like[2]}" if scp_like else remote_url)
    except ValueError:
        return None
    path = url.path.strip("/").removesuffix(".git")
    if not url.hostname or not re.fullmatch(r"[\w.~+-]+(/[\w.~+-]+)+", path):
        return None
    host = _HOSTS_OF_SSH_ON_443.get(url.hostname, url.hostname)
    if url.scheme in ("http", "https"):
        return Address(host, f"{url.scheme}://{url.netloc.rpartition('@')[2]}", path)
    return Address(host, f"https://{host}", path)


def project_in_ci() -> Project | None:
    """The repository that the running CI job is for."""
    variable = os.environ.get
    if variable("CI_API_V4_URL") and variable("CI_PROJECT_PATH"):
        # A fork's pipeline runs in the fork, and the merge request is in the parent.
        path = variable("CI_MERGE_REQUEST_PROJECT_PATH") or os.environ["CI_PROJECT_PATH"]
        return Project(Kind.GITLAB, os.environ["CI_API_V4_URL"].rstrip("/"), path, _TOKENS[Kind.GITLAB])
    if variable("GITHUB_API_URL") and variable("GITHUB_REPOSITORY"):
        api_url, path = os.environ["GITHUB_API_URL"].rstrip("/"), os.environ["GITHUB_REPOSITORY"]
        if api_url.endswith(_API_PATHS[Kind.GITEA]):  # its runners set GitHub's variables
            return Project(Kind.GITEA, api_url, path, (*_TOKENS[Kind.GITEA], "GITHUB_TOKEN"))
        own_server = _TOKENS[Kind.GITHUB] if api_url.endswith(_API_PATHS[Kind.GITHUB]) else ()
        return Project(Kind.GITHUB, api_url, path, (*_GITHUB_COM_TOKENS, *own_server))
    return None


def pull_request_in_ci() -> int | None:
    on_github = re.fullmatch(r"refs/pull/(\d+)/\w+", os.environ.get("GITHUB_REF", ""))
    number = on_github[1] if on_github else os.environ.get("CI_MERGE_REQUEST_IID", "")
    return int(number) if number.isdecimal() else None


def project_at(address: Address) -> Project | None:
    """A host that is neither well known nor named in the environment is asked what it is, with no token."""
    if address.host == "github.com":
        return Project(Kind.GITHUB, "https://api.github.com", address.path, _GITHUB_COM_TOKENS)
    named = {kind: _named_server(kind) for kind in Kind}
    if address.host.endswith(".ghe.com"):  # GitHub Enterprise Cloud, with its data in one region
        return _on_ghe_com(address, urlsplit(named[Kind.GITHUB]).hostname)
    for kind, server in named.items():
        if server and urlsplit(server).hostname == address.host:
            path = f"/{address.path}".removeprefix(f"{urlsplit(server).path}/").strip("/")
            return Project(kind, server + _API_PATHS[kind], path, _TOKENS[kind])
    # Where the environment names a forge's host, that forge's token is for that host alone.
    kinds = [kind for kind in Kind if not named[kind]]
    if address.host in _PUBLIC_HOSTS:
        kind = _PUBLIC_HOSTS[address.host]
        return _as_kind(kind, address._replace(origin=f"https://{address.host}")) if kind in kinds else None
    from rdd.forges.api import answers_at

    candidates = [_as_kind(kind, address) for kind in kinds]
    candidates.sort(key=lambda project: not tokens.variable_of(project))
    project = next((project for project in candidates if answers_at(project.api_url)), None)
    if not project or address.host in tokens.LOOPBACK:
        return project
    # Any server can say that it is a GitLab, and the token in the variable may be another's.
    server = project.api_url.removesuffix(_API_PATHS[project.kind])
    if project.kind is not Kind.GITEA:
        server = server.removeprefix("https://")  # as gh and glab take it
    return project._replace(missing_setting=f"{HOST_VARIABLES[project.kind]}={server}")


def _on_ghe_com(address: Address, named_host: str | None) -> Project | None:
    """gh takes GH_TOKEN there too. But that may be github.com's, so GH_HOST must say that it is not."""
    if named_host not in (None, address.host):
        return None
    variables = (*_GITHUB_COM_TOKENS, *_TOKENS[Kind.GITHUB]) if named_host else _TOKENS[Kind.GITHUB]
    return Project(Kind.GITHUB, f"https://api.{address.host}", address.path, variables)


def _named_server(kind: Kind) -> str:
    named = os.environ.get(HOST_VARIABLES[kind], "").strip().rstrip("/")
    return f"https://{named}" if named and "://" not in named else named


def _as_kind(kind: Kind, address: Address) -> Project:
    # Only GitLab nests groups. Elsewhere, whatever precedes owner/name is where the forge is served.
    parts = address.path.split("/")
    served_under = [] if kind is Kind.GITLAB else parts[:-2]
    api_url = "/".join([address.origin, *served_under]) + _API_PATHS[kind]
    return Project(kind, api_url, "/".join(parts[len(served_under) :]), _TOKENS[kind])


def hosts_named_in_environment() -> list[str]:
    return [name for kind, name in HOST_VARIABLES.items() if _named_server(kind)]


def has_any_token(addresses: Iterable[Address]) -> bool:
    names = [*_GITHUB_COM_TOKENS, *(name for names in _TOKENS.values() for name in names)]
    if any(os.environ.get(name, "").strip() for name in names):
        return True
    hosts = {urlsplit(address.origin).netloc for address in addresses}
    return any(tokens.from_login(kind, host) for host in hosts for kind in tokens.PROGRAMS)


@contextmanager
def connect(project: Project, on_wait: OnWait) -> Iterator[Forge]:
    from rdd.forges.api import Api  # a dry run with no token is spared the HTTP client

    module = import_module(f"rdd.forges.{project.kind}")
    with Api(project, on_wait, module.PERMISSIONS, module.SECONDS_BETWEEN_WRITES) as api:
        yield module.Client(api, project)
