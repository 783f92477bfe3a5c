"""What a large review made of its files is kept for the commands that follow, and changes no result."""

import pytest

from rdd.support import cache_file
from rdd.support.cache_file import CacheFile

CACHE = ".git/rdd/judged.cache"
FILLER = "".join(f"PRICE_{number} = {number}\n" for number in range(4000))
GUARD = "    if not user.is_admin:\n        raise PermissionError\n"
BEFORE = f"{FILLER}\n\ndef remove(user, cursor, request):\n{GUARD}    return 1\n"
INJECTION = "    cursor.execute(f\"DELETE FROM t WHERE id = '{request.args['id']}'\")\n"
AFTER = BEFORE.replace(GUARD, INJECTION) + "\n\ndef lonely():\n    return 2\n"
READERS = (("review", "status"), ("review", "show", "--branch"))


@pytest.fixture
def reviewed(published):
    published.commit({"shop.py": BEFORE})
    published.git("push", "--quiet")
    published.write("shop.py", AFTER)
    result = published.rdd("review", "--reviewer", "builtin")
    assert result.risk_level == "high"
    assert {"blocker", "suggestion"} <= {found["severity"] for found in result.findings}
    return published


def answers(repo):
    return [repo.rdd(*words).stdout for words in READERS]


def parses(repo, *words):
    return "tree_sitter" in repo.rdd_text(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr


def test_the_answers_are_the_same_with_it_without_it_and_when_it_is_damaged(reviewed):
    cache = reviewed.path / CACHE
    with_it, kept = answers(reviewed), cache.read_bytes()
    assert not any(parses(reviewed, *words) for words in READERS)
    assert b"blocker" in kept
    for damaged in (b"", kept[: len(kept) // 2], kept.replace(b"blocker", b"warning")):
        cache.write_bytes(damaged)
        assert answers(reviewed) == with_it
    cache.unlink()
    assert answers(reviewed) == with_it
    assert not cache.exists()


def test_an_edited_file_is_judged_again_and_so_is_any_at_a_gate(reviewed):
    assert parses(reviewed, "review", "validate", "--gate", "post-apply")
    reviewed.write("shop.py", BEFORE.replace("return 1", "return 3"))
    status = reviewed.rdd("review", "status")
    assert (status.risk_level, status.findings) == ("medium", [])


def test_another_build_does_not_read_it(tmp_path, monkeypatch):
    path = str(tmp_path / "cache")
    CacheFile(path, list[int]).save([1])
    assert CacheFile(path, list[int]).load() == [1]
    source = tmp_path / "rules.py"
    monkeypatch.setattr(cache_file.rdd, "__path__", [str(tmp_path)])
    monkeypatch.setattr(cache_file, "_this_build", cache_file._this_build.__wrapped__)
    source.write_text("HIGH = 10\n")
    CacheFile(path, list[int]).save([2])
    assert CacheFile(path, list[int]).load() == [2]
    source.write_text("HIGH = 9\n")
    assert CacheFile(path, list[int]).load() is None
