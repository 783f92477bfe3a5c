import json

from harness import files_under

from rdd.git.repo import find
from rdd.memory import notes_on


def test_a_review_gets_the_projects_notes_on_its_files_and_never_fails_for_them(repo, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", repo.env["XDG_DATA_HOME"])
    repo.commit({"pay.py": "", "größe.py": "", "other.py": ""})
    here, before = find(str(repo.path)), files_under(repo.home, repo.path)
    assert notes_on(here, ["pay.py"]) == [] and files_under(repo.home, repo.path) == before

    notes = [
        {"text": "Amounts are cents.", "files": {"größe.py": "0"}, "updated": "2026-01-02T00:00:00Z"},
        {"text": "Elsewhere.", "files": {"other.py": "0"}},
        {"text": "I dislike pay.py.", "files": {"pay.py": "0"}, "personal": True},
    ]
    repo.rdd("memory", "import", "-", stdin=json.dumps({"notes": notes}))
    paths = ["pay.py", "größe.py", "latin\udce9.py"]
    assert notes_on(here, paths) == ["größe.py (2026-01-02): Amounts are cents."]
    (repo.home / ".local/share/rdd/memory.sqlite").write_text("damaged" * 100)
    assert notes_on(here, paths) == []
