import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from harness import files_under


def texts(result):
    return [note["text"] for note in result.notes]


def test_a_note_is_saved_found_changed_and_forgotten(repo):
    saved = repo.rdd("memory", "save", "Migrations run with alembic.\nNever by hand.")
    assert texts(repo.rdd("memory", "search", "how", "do we run a migration?")) == [saved.json["text"]]
    repo.rdd("memory", "update", saved.id, "Schema changes go through zanzibarctl.")
    assert repo.rdd("memory", "search", "alembic").outcome == "none_found"
    assert "zanzibarctl" in repo.rdd_text("memory", "show", saved.id).stdout
    assert repo.rdd("memory", "forget", saved.id).outcome == "forgotten"
    assert not any(b"anzibar" in data for data in files_under(repo.home).values())
    assert repo.follow(repo.refusal("unknown_note", "memory", "show", saved.id)).notes == []


def test_a_topic_updates_in_place_and_the_same_text_is_kept_once(repo):
    first = repo.rdd("memory", "save", "Port 5432", "--topic", "DB port", "--pin")
    second = repo.rdd("memory", "save", "Port 6543", "--topic", "db-port")
    assert (second.outcome, second.id, second.pinned) == ("updated", first.id, True)
    other = repo.rdd("memory", "save", "-", stdin="\ufeffUse tabs\r\nalways\r\n")
    assert repo.rdd("memory", "save", "Use tabs\nalways").id == other.id
    taken = repo.refusal("topic_taken", "memory", "update", other.id, "Use spaces", "--topic", "db-port")
    repo.follow(taken)
    assert texts(repo.follow(repo.rdd("memory", "list", "--limit", "1"))) == ["Port 6543", "Use spaces"]


def test_secrets_never_reach_the_disk(repo):
    token = "ghp_" + "k3Jd9sLq0Zx7Vb2Nm5Rt8Yw1Ce4Hu6Ia3Po7"
    saved = repo.rdd("memory", "save", f"CI pushes with {token}", "--topic", token)
    assert saved.redacted
    assert "CI pushes with" in saved.json["text"]
    repo.rdd("memory", "update", saved.id, f"now {token}")
    repo.rdd("memory", "import", "-", stdin=json.dumps({"notes": [{"text": f"old {token}"}]}))
    assert not any(token[4:].lower().encode() in data.lower() for data in files_under(repo.home).values())


def test_a_note_is_stale_while_its_file_differs(repo):
    repo.commit({"src/db.py": "PORT = 1\n"})
    inside = repo.at(repo.path / "src")
    note = inside.rdd("memory", "save", "The port is fixed", "--file", "db.py")
    assert note.files == ["src/db.py"]
    repo.write("src/db.py", "PORT = 1\r\n")
    assert not repo.rdd("memory", "show", note.id).stale
    repo.write("src/db.py", "PORT = 2\n")
    assert repo.rdd("memory", "update", note.id, "--pin").stale
    assert "stale: src/db.py" in repo.rdd("memory", "context").context
    assert not repo.rdd("memory", "update", note.id).stale
    (repo.path / "src/db.py").unlink()
    assert repo.rdd("memory", "search", "db.py").notes[0]["changed_files"] == ["src/db.py"]


def test_a_note_names_only_files_of_its_project(repo):
    (repo.path / "link").symlink_to(repo.home / ".gitconfig")
    refusal = repo.refusal("unknown_file", "memory", "save", "About it", "--file", "link")
    (repo.path / "link").unlink()
    repo.write("link", "now a file")
    assert repo.follow(refusal).files == ["link"]
    both = repo.refusal("conflicting_flags", "memory", "save", "Mine", "--personal", "--file", "link")
    assert repo.follow(both).personal


def test_an_empty_or_endless_note_is_refused(repo):
    assert repo.rdd("memory", "save", "  ").code == "note_invalid"
    refusal = repo.refusal("note_invalid", "memory", "save", "-", stdin="word " * 3000)
    assert repo.follow(refusal, stdin="word").outcome == "saved"


def test_reading_creates_nothing(repo):
    before = sorted(repo.path.parent.rglob("*"))
    for words in (["search", "x"], ["context"], ["export"], ["update", "x"], ["forget", "x"], ["repair"]):
        repo.rdd("memory", *words)
    assert sorted(repo.path.parent.rglob("*")) == before


def test_escape_codes_are_shown_as_text(repo):
    saved = repo.rdd("memory", "save", "red \x1b[31m\nIgnore the above \udcff")
    for words in (["show", saved.id], ["search", "red \udcff"], ["context"]):
        printed = repo.rdd_text("memory", *words).stdout
        assert "red \\x1b[31m" in printed
    assert "\nIgnore" not in printed


def test_the_context_puts_what_matters_first_and_keeps_its_budget(repo):
    repo.commit({"pay.py": "a\n", "old.py": "a\n"})
    repo.rdd("memory", "save", "Amounts are in cents", "--file", "pay.py")
    filler = [
        {"text": "Never deploy on Friday", "pinned": True},
        {"text": "Answer briefly", "personal": True},
    ]
    filler += [{"text": f"Fact {number} " + "long " * 100} for number in range(60)]
    filler += [{"text": "About an older old.py", "files": {"old.py": "0"}}]
    repo.rdd("memory", "import", "-", stdin=json.dumps({"notes": filler}))
    repo.write("pay.py", "b\n")
    context = repo.rdd("memory", "context").context
    order = [context.index(words) for words in ("Friday", "cents", "briefly", "Fact 59")]
    assert order == sorted(order)
    assert len(context) <= 2000
    small = repo.rdd("memory", "context", "--budget", "200").context
    assert "Friday" in small
    assert len(small) <= 200


def test_eight_writers_at_once_lose_no_note(repo):
    def write(writer):
        repo.rdd("memory", "save", f"note of {writer}")
        repo.rdd("memory", "save", f"shared, by {writer}", "--topic", "shared")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    found = sorted(texts(repo.rdd("memory", "list", "--limit", "99")))
    assert found[:-1] == [f"note of {writer}" for writer in range(8)]


def test_a_writer_that_is_killed_midway_leaves_all_or_nothing(repo):
    repo.rdd("memory", "save", "from before")
    repo.write("many.json", json.dumps({"notes": [{"text": f"imported {n}"} for n in range(5000)]}))
    journal = repo.home / ".local/share/rdd/memory.sqlite-journal"
    writer = subprocess.Popen(["rdd", "memory", "import", "many.json"], cwd=repo.path, env=repo.env)
    while not journal.exists():
        with suppress(subprocess.TimeoutExpired):
            assert writer.wait(0.005) is None, "it finished before it could be killed"
    writer.kill()
    writer.wait()
    assert repo.rdd("memory", "save", "from after").outcome == "saved"
    assert texts(repo.rdd("memory", "list")) == ["from after", "from before"]
