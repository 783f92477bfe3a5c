"""What a note said before, and which changes make it stale."""

import json
import sqlite3
from contextlib import closing

import pytest

from rdd.memory import store
from rdd.memory.project import Project
from rdd.support import database

CODE = "def total(cents):\n    return cents + '# no comment'\n"


def earlier(place):
    return [version["text"] for version in place.rdd("memory", "show", "money").earlier]


def test_a_replaced_text_is_kept_moves_with_an_export_and_goes_with_the_note(repo):
    repo.rdd("memory", "save", "Amounts are cents.", "--topic", "money")
    saved = repo.rdd("memory", "save", "Refunds take 5 days.", "--topic", "money")
    assert saved.replaced_text == "Amounts are cents."
    repo.rdd("memory", "update", "money", "Refunds take 3 days.")
    repo.rdd("memory", "update", "money", "--pin")
    assert earlier(repo) == ["Refunds take 5 days.", "Amounts are cents."]
    assert "Amounts are cents." in repo.rdd_text("memory", "show", "money").stdout
    assert "cents" not in repo.rdd("memory", "search", "refunds").text + repo.rdd("memory", "context").text

    exported = repo.rdd_text("memory", "export").stdout
    assert "earlier" not in json.loads(exported)["notes"][0]
    repo.rdd("memory", "forget", "money")
    assert b"cents" not in (repo.home / ".local/share/rdd/memory.sqlite").read_bytes()
    repo.rdd("memory", "import", "-", stdin=exported)
    assert earlier(repo) == ["Refunds take 5 days.", "Amounts are cents."]


@pytest.fixture
def format_1(repo):
    """A memory with one note, as the releases before earlier texts stored it."""
    repo.rdd("memory", "save", "Amounts are cents.", "--topic", "money", "--personal")
    path = repo.home / ".local/share/rdd/memory.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as old:
        old.executescript("UPDATE notes SET note = json_remove(note, '$.earlier'); PRAGMA user_version = 1")
    return path


def test_a_memory_of_format_1_is_migrated(repo, format_1):
    assert earlier(repo) == []
    repo.rdd("memory", "update", "money", "Amounts are minor units.")
    assert earlier(repo) == ["Amounts are cents."]
    with closing(sqlite3.connect(format_1)) as migrated:
        assert migrated.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_memory_of_format_1_is_read_where_it_cannot_be_written(repo, format_1, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setenv("XDG_DATA_HOME", str(format_1.parents[1]))
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write any file
    monkeypatch.setattr(
        database.sqlite3, "connect", lambda path, **how: connect(f"file:{path}?mode=ro", uri=True, **how)
    )
    with store.Memory.open(Project(None, str(repo.path))) as memory:
        assert memory.find("money").text == "Amounts are cents."


@pytest.mark.parametrize(
    ("path", "now", "is_stale"),
    [
        (
            "a.py",
            f"\ufeff# Sums.\n\n{CODE}# The end.\n".replace("):", "):  # why").replace("\n", "\r\n"),
            False,
        ),
        ("a.py", CODE.replace("no comment", "other"), True),
        ("a.py", CODE.replace("    ", ""), True),
        ("a.md", f"{CODE}# A heading\n", True),
    ],
)
def test_only_a_change_to_the_code_makes_a_note_stale(repo, path, now, is_stale):
    repo.write(path, CODE)
    repo.rdd("memory", "save", "It sums.", "--topic", "sum", "--file", path)
    repo.write(path, now)
    assert repo.rdd("memory", "show", "sum").stale == is_stale
