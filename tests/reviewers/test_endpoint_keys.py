"""Which key goes to which endpoint, and which certificates are trusted."""

import shutil
import ssl
import subprocess

import pytest
from real_agents.mock_model import Fail, MockModel, Say
from reviewers.changes import QUIET, ordinary_change
from reviewers.servers import REVIEW

from rdd.config.settings import Settings
from rdd.reviewers import address

OURS, THEIRS = "https://models.test/v1", "https://other.test/v1"


@pytest.mark.parametrize(
    ("in_shell", "in_settings", "named", "host", "key"),
    [
        ("", None, None, "api.openai.com", "OPENAI_API_KEY"),
        ("", None, "MINE", "api.openai.com", "MINE"),
        ("", "https://eu.api.openai.com/v1", None, "eu.api.openai.com", "OPENAI_API_KEY"),
        ("", "http://api.openai.com/v1", None, "api.openai.com", None),
        ("", "https://api.openai.com.models.test/v1", None, "api.openai.com.models.test", None),
        ("", "https://api.openai.com@models.test/v1", None, "models.test", None),
        ("", OURS, None, "models.test", None),
        ("", OURS, "MINE", "models.test", "MINE"),
        (THEIRS, None, None, "other.test", "OPENAI_API_KEY"),
        (THEIRS, None, "MINE", "other.test", "MINE"),
        (THEIRS, OURS, "MINE", "other.test", "OPENAI_API_KEY"),
        (OURS + "/", OURS, "MINE", "models.test", "MINE"),
    ],
)
def test_a_key_goes_only_where_it_was_meant_to(monkeypatch, in_shell, in_settings, named, host, key):
    monkeypatch.setenv("OPENAI_BASE_URL", in_shell)
    chosen = address.chosen(Settings(openai_base_url=in_settings, openai_key_variable=named))
    assert (chosen.host, chosen.key_variable) == (host, key)


def wants(key):
    return lambda seen: Say(QUIET) if seen.headers.get("authorization") == f"Bearer {key}" else Fail(401)


@pytest.mark.parametrize("variable", ["RDD_ENDPOINT_KEY", "OPENAI_API_KEY"])
def test_an_endpoint_from_the_settings_gets_no_key_until_a_person_chooses_one(repo, endpoint, variable):
    repo.rdd("config", "set", "openai_base_url", repo.env.pop("OPENAI_BASE_URL"))
    endpoint.script(wants("the-right-key"))
    refused = repo.refusal("reviewer_login", *REVIEW)
    assert f"openai at {endpoint.url.removeprefix('http://')} will read" in refused.stderr
    assert not any("authorization" in seen.headers for seen in endpoint.requests)
    repo.choose(refused, variable)
    assert repo.follow(refused, env={variable: "the-right-key"}).outcome == "approved"


def test_a_variable_that_is_named_and_empty_is_what_the_advice_names(repo, endpoint):
    repo.rdd("config", "set", "openai_key_variable", "MINE")
    endpoint.script(wants("mine"))
    refused = repo.rdd(*REVIEW)
    assert refused.code == "reviewer_login" and "Set MINE" in refused.error["message"]
    assert repo.follow(refused, env={"MINE": "mine"}).outcome == "approved"


def test_a_password_in_the_address_is_never_shown(repo, endpoint):
    endpoint.script(Fail(404))
    url = endpoint.url.replace("//", "//me:swordfish@") + "/v1?key=marlin"
    refused = repo.rdd(*REVIEW, env={"OPENAI_BASE_URL": url})
    assert endpoint.url in refused.text and "swordfish" not in refused.text and "marlin" not in refused.text


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_private_certificate_is_refused_until_it_is_trusted_as_advised(repo, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    endpoint = MockModel(tls)
    endpoint.script(Say(QUIET))
    ordinary_change(repo)
    repo.env["OPENAI_BASE_URL"] = endpoint.url
    try:
        for env in ({}, {"SSL_CERT_FILE": str(tmp_path / "mistyped.pem")}, {"SSL_CERT_FILE": str(key)}):
            refused = repo.rdd(*REVIEW, env=env)
            assert "SSL_CERT_FILE" in refused.error["message"] and not endpoint.requests
        assert repo.follow(refused, env={"SSL_CERT_FILE": str(certificate)}).outcome == "approved"
    finally:
        endpoint.close()
