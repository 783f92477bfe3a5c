"""Which tag the release gate starts from."""

import pytest
from models import LOGIN


@pytest.mark.parametrize(
    ("history", "base"),
    [
        ("v1.0.0 nightly v1.1.0-rc.1 v1 v1.1 v1.1.0", "v1.0.0"),
        ("v0.9.0 v0.10.0 nightly-2026.01.02 deploy-41 20260102 untagged", "v0.10.0"),
        ("1.0 1.1rc1 v1.1-rc.2", "1.0"),
        ("api/v1.4.0 s3-web/v1.9.0 v1.5.0 api/v2.0.0", "api/v1.4.0"),
        ("api@1.4.0 web@1.9.0 untagged", "api@1.4.0"),
        ("curl-8_4_0 tiny-8_4_1 curl-8_5_0", "curl-8_4_0"),
        ("v1.0.0-beta.9 v1.0.0-beta.10 v1.0.0-beta.11", "v1.0.0-beta.10"),
        ("aardvark nightly latest badger", "aardvark"),
        ("v1.0.0-rc.1 latest v1.0.0", "an empty repository"),
    ],
)
def test_the_base_is_the_last_release(repo, history, base):
    for number, tag in enumerate(history.split()):
        repo.commit({"auth/login.py": LOGIN} if number == 1 else {})
        repo.git("tag", tag)
    gate = repo.rdd("review", "validate", "--gate", "release", "--strict")
    assert gate.compared == f"HEAD against {base}"
    assert (gate.outcome == "uncovered") == (base not in history.split()[1:])
