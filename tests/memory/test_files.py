import json
import sqlite3
from contextlib import closing

import pytest


def store(place):
    return place.home / ".local/share/rdd/memory.sqlite"


def test_an_export_moves_notes_to_another_machine(repo, tmp_path):
    repo.rdd("memory", "save", "Größe 数据", "--topic", "size", "--file", "README.md", "--pin")
    repo.rdd("memory", "save", "about me", "--personal")
    assert repo.rdd("memory", "export", "notes.json").count == 1
    repo.write("notes.json", "\ufeff" + repo.read("notes.json").replace("\n", "\r\n"))
    elsewhere = {"env": {"XDG_DATA_HOME": str(tmp_path / "elsewhere")}}
    assert repo.rdd("memory", "import", "notes.json", **elsewhere).added == 1
    assert repo.rdd("memory", "import", "notes.json", **elsewhere).kept == 1
    personal = repo.rdd("memory", "export", "--personal").stdout
    repo.rdd("memory", "import", "-", stdin=personal, **elsewhere)
    assert repo.rdd("memory", "list", **elsewhere).notes == repo.rdd("memory", "list").notes


def test_an_import_keeps_the_later_version_of_a_note(repo):
    repo.rdd("memory", "save", "today", "--topic", "plan")
    for year, expected in ((2001, "today"), (2999, "2999")):
        note = {"text": str(year), "topic": "Plan", "updated": f"{year}-01-01T00:00:00Z"}
        repo.rdd("memory", "import", "-", stdin=json.dumps({"notes": [note]}))
        assert [note["text"] for note in repo.rdd("memory", "list").notes] == [expected]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"notes": [{"text": "fine"}, {"text": " "}]}', "note 2"),
        ('{"notes": [{"text": "fine", "topik": "a"}]}', "topik"),
        ('{"x": ' + "[" * 100_000, "not a memory export"),
    ],
    ids=["empty", "misspelt", "nested"],
)
def test_a_bad_import_adds_nothing(repo, content, cause):
    repo.write("notes.json", content)
    refusal = repo.refusal("import_invalid", "memory", "import", "notes.json")
    assert cause in refusal.error["message"]
    repo.write("notes.json", '{"notes": [{"text": "fine"}]}')
    assert repo.follow(refusal).added == 1


def test_an_export_overwrites_only_an_export(repo):
    assert repo.follow(repo.refusal("file_in_the_way", "memory", "export", "README.md")).outcome == "exported"
    assert repo.read("README.md") == "# Project\n"
    assert [repo.rdd("memory", "export", "notes.json").exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
def test_a_damaged_memory_names_a_repair_that_saves_what_it_can(repo, damage):
    notes = [{"text": f"fact {number} " + "x" * 200} for number in range(200)]
    repo.rdd("memory", "import", "-", stdin=json.dumps({"notes": notes}))
    whole = store(repo).read_bytes()
    broken = whole[: len(whole) // 2] if damage == "cut short" else b"junk" * 2000
    store(repo).write_bytes(broken)
    repaired = repo.follow(repo.refusal("memory_damaged", "memory", "search", "fact"))
    assert (repo.path / repaired.damaged_file).read_bytes() == broken
    assert repaired.recovered >= (50 if damage == "cut short" else 0)
    assert len(repo.rdd("memory", "search", "fact", "--limit", "999").notes) == repaired.recovered
    assert repo.rdd("memory", "repair").outcome == "healthy"


def test_data_from_a_newer_version_is_left_untouched(repo):
    assert repo.rdd("memory", "import", "-", stdin='{"format": 2, "notes": 7}').code == "newer_format"
    repo.rdd("memory", "save", "a note")
    with closing(sqlite3.connect(store(repo))) as database:
        database.execute("PRAGMA user_version = 99")
    before = store(repo).read_bytes()
    assert [repo.rdd("memory", *words).code for words in (["save", "b"], ["repair"])] == ["newer_format"] * 2
    assert store(repo).read_bytes() == before


def test_an_export_never_costs_a_file_the_notes_that_only_it_holds(repo, tmp_path):
    backup, other = tmp_path / "backup.json", repo.at(tmp_path / "other")
    for text in ("Amounts are cents.", "Deploy on Fridays."):
        repo.rdd("memory", "save", text, "--topic", text.split()[0])
    repo.rdd("memory", "export", backup)
    held = backup.read_bytes()
    refused = other.refusal("file_in_the_way", "memory", "export", backup)
    assert other.follow(refused).file == str(tmp_path / "backup-2.json")
    assert repo.rdd("memory", "export", backup, "--personal").code == "file_in_the_way"
    assert backup.read_bytes() == held

    # What the user changed or deleted here is no loss. A later version from another machine is.
    repo.rdd("memory", "update", "amounts", "Amounts are minor units.")
    repo.rdd("memory", "forget", "deploy")
    assert repo.rdd("memory", "export", backup).count == 1
    [note] = json.loads(backup.read_text())["notes"]
    backup.write_text(json.dumps({"notes": [note | {"text": "Later.", "updated": "2999-01-01T00:00:00Z"}]}))
    assert repo.choose(repo.rdd("memory", "export", backup), "--force").count == 1
    assert "minor units" in backup.read_text()


def test_notes_at_the_ends_of_the_calendar_can_be_found_and_changed(repo):
    dates = ["9999-12-31T23:59:59Z", "9999-12-31T23:59:59.999999-23:59", "0001-01-01T00:00:00+23:59"]
    notes = [{"text": f"era {n}", "topic": f"t{n}", "updated": date} for n, date in enumerate(dates)]
    repo.rdd("memory", "import", "-", stdin=json.dumps({"notes": notes}))
    assert len(repo.rdd("memory", "search", "era").notes) == 3
    today = repo.rdd("memory", "save", "new", "--topic", "t1").updated[:4]
    assert repo.rdd("memory", "update", "t0", "new too").updated[:4] == today != "9999"


def test_notes_show_their_dates_and_the_newer_of_equal_matches_comes_first(repo):
    texts = {"2025-06-01": "The staging port is now 9090", "2023-02-03": "The staging port is 8080"}
    notes = [{"text": text, "updated": f"{day}T12:00:00Z"} for day, text in texts.items()]
    repo.rdd("memory", "import", "-", stdin=json.dumps({"notes": notes}))  # the older is written last
    for words in (["search", "staging port"], ["search", "tagin"]):
        lines = repo.rdd_text("memory", *words).stdout.splitlines()
        assert [line.partition(", ")[2] for line in lines] == [
            f"{day}] {text}" for day, text in texts.items()
        ]
    assert "2023-02-03" in repo.rdd("memory", "context").context
