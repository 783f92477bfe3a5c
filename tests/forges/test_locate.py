"""Which token may go where. Only addresses are worked out here: the one call to a network is cut off."""

import pytest

from rdd.forges import locate, tokens
from rdd.forges.interface import Kind

GITHUB_COM = (Kind.GITHUB, "https://api.github.com", "team/shop", "GH_TOKEN")
GHE_COM = (Kind.GITHUB, "https://api.acme.ghe.com", "a/b")


@pytest.fixture
def environment(monkeypatch):
    variables = {}
    monkeypatch.setattr("os.environ", variables)
    monkeypatch.setattr("rdd.forges.api.answers_at", lambda url: url.endswith("/api/v1"))
    return variables


def described(project):
    return project and (*project[:3], project.token_variables[0])


@pytest.mark.parametrize(
    ("remote", "variables", "expected"),
    [
        ("git@github.com:team/shop.git", {}, GITHUB_COM),
        ("http://me:secret@GitHub.com/team/shop/", {}, GITHUB_COM),
        ("ssh://git@ssh.github.com:443/team/shop", {}, GITHUB_COM),
        (
            "http://gitlab.com/a/b/c.git",
            {},
            (Kind.GITLAB, "https://gitlab.com/api/v4", "a/b/c", "GITLAB_TOKEN"),
        ),
        ("acme@acme.ghe.com:a/b.git", {}, (*GHE_COM, "GH_ENTERPRISE_TOKEN")),
        ("https://acme.ghe.com/a/b", {"GH_HOST": "acme.ghe.com"}, (*GHE_COM, "GH_TOKEN")),
        ("https://acme.ghe.com/a/b", {"GH_HOST": "other.ghe.com"}, None),
        ("https://gitlab.com/a/b", {"GITLAB_HOST": "git.example"}, None),
        (
            "https://git.example/lab/a/b/c",
            {"GITLAB_HOST": "https://git.example/lab/"},
            (Kind.GITLAB, "https://git.example/lab/api/v4", "a/b/c", "GITLAB_TOKEN"),
        ),
        (
            "git@git.example:a/b",
            {"GH_HOST": "git.example"},
            (Kind.GITHUB, "https://git.example/api/v3", "a/b", "GH_ENTERPRISE_TOKEN"),
        ),
        (
            "ssh://git@git.example:2222/a/b.git",
            {"GITEA_SERVER_URL": "http://git.example:3000"},
            (Kind.GITEA, "http://git.example:3000/api/v1", "a/b", "GITEA_TOKEN"),
        ),
        (
            "https://github.com:x@github.com.example:8443/tea/a/b",
            {"GITHUB_TOKEN": "set"},
            (Kind.GITEA, "https://github.com.example:8443/tea/api/v1", "a/b", "GITEA_TOKEN"),
        ),
    ],
)
def test_a_remote_names_its_forge(environment, remote, variables, expected):
    environment |= variables
    assert described(locate.project_at(locate.address_of(remote))) == expected


@pytest.mark.parametrize(
    "remote",
    ["/srv/a/b.git", "../a/b", "C:/code/a/b", "file:///a/b", "https://git.example/alone", "http://[/a/b"],
)
def test_other_remotes_are_on_no_forge(remote):
    assert locate.address_of(remote) is None


def test_a_gitea_runner_is_not_taken_for_github(environment):
    environment |= {"GITHUB_API_URL": "https://git.example/api/v1", "GITHUB_REPOSITORY": "a/b"}
    assert locate.project_in_ci().kind is Kind.GITEA


@pytest.mark.parametrize(
    ("remote", "api", "variable"),
    [
        ("https://git.example/tea/a/b", "/api/v1", "GITEA_TOKEN"),
        ("git@git.example:a/b/c", "/api/v4", "GITLAB_TOKEN"),
        ("http://git.example:8080/a/b", "/api/v3", "GH_ENTERPRISE_TOKEN"),
    ],
)
def test_a_server_gets_a_variables_token_only_once_it_is_named(
    environment, monkeypatch, remote, api, variable
):
    monkeypatch.setattr("rdd.forges.api.answers_at", lambda url: url.endswith(api))
    monkeypatch.setattr("rdd.forges.tokens.from_login", lambda kind, host: "")
    environment[variable] = "for-another-server"
    guessed = locate.project_at(locate.address_of(remote))
    assert tokens.of(guessed) is None
    name, _, value = guessed.missing_setting.partition("=")
    environment[name] = value
    named = locate.project_at(locate.address_of(remote))
    assert described(named) == described(guessed) and tokens.of(named).value == "for-another-server"
