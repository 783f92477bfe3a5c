"""What merely lies in the folder is named, and is no part of the change."""

import os

import pytest
from models import ORDINARY

WORK = {
    "src/new.py": ORDINARY,
    "tests/test_new.py": "def test_it():\n    assert area(1, 2)\n",
    "docs/guide.md": "# Guide\n",
    "package.json": '{"contributors": [{"name": "A"}]}\n',
    "config/app.yml": "workers: 2\n",
    ".env.example": "PORT=\n",
    "migrations/2_rows.sql": "INSERT INTO plans VALUES (1);\n",
    "requirements.txt": "flask\n",
    "secrets/store.py": ORDINARY,
    "tool": "#!/bin/sh\necho a,b\n",
}
DATA = {
    "customers.csv": "name,pay\nPRIVATE,1\n",
    "tests/rows.tsv": "name\tpay\nPRIVATE\t1\n",
    "server.log.1": "PRIVATE\n",
    "events.jsonl": '{"name": "PRIVATE"}\n',
    "customer.json": '{"name": "PRIVATE"}\n',
    "people.json": '{"people": [{"name": "PRIVATE"}]}\n',
    "people.xml": "<people><person>PRIVATE</person><person>B</person></people>\n",
    "packages/web/src/blocked.json": '[{"name": "PRIVATE"}]\n',
    "app/logs/today.txt": "PRIVATE\n",
    "data/pay.yml": "PRIVATE: 1\n",
    "mine.patch": "+PRIVATE\n",
    "prod.sql": "INSERT INTO people VALUES ('PRIVATE');\n",
    "src/schema.sql": "-- PostgreSQL database dump\n-- PRIVATE\n",
    "list.txt": "PRIVATE@example.com\nb@example.com\n",
    "trace": "2024-01-01 10:00 PRIVATE\n2024-01-01 10:01 left\n",
    "shop.sqlite3": b"SQLite format 3\0\0\1\2PRIVATE",
}
SECRETS = {
    ".env": "PRIVATE=1\n",
    "prod.tfvars": 'PRIVATE = "x"\n',
    "k8s/db.yaml": "kind: Secret\ndata:\n  PRIVATE: eA==\n",
}


def test_data_and_secrets_are_named_and_not_sent_until_they_are_added(repo, model):
    for path, content in (WORK | DATA | SECRETS).items():
        repo.write(path, content)
    result = repo.rdd("review")
    assert (result.outcome, {file["path"] for file in result.files}) == ("approved", set(WORK))
    assert result.untracked == dict.fromkeys(DATA, "data") | dict.fromkeys(SECRETS, "secrets")
    assert "PRIVATE" not in "".join(model.prompts())
    assert "customers.csv" in repo.rdd_text("review").stdout
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"

    repo.git("add", "people.json")
    assert repo.rdd("review", "validate", "--gate", "pre-commit").uncovered == ["people.json"]
    assert "people.json" not in repo.rdd("review").untracked
    assert "PRIVATE" in model.prompts()[-1]


def test_a_change_of_nothing_else_is_not_called_empty(repo):
    repo.write("customers.csv", DATA["customers.csv"])
    result = repo.rdd("review")
    assert result.outcome == "nothing_to_review" and "customers.csv" in result.message


def test_what_git_status_hides_is_left_out(repo, model):
    repo.write(repo.home / ".config/git/ignore", "scratch.py\n")
    repo.write("scratch.py", ORDINARY)
    repo.write("Documents/plan.py", ORDINARY)
    repo.git("config", "status.showUntrackedFiles", "no")
    result = repo.rdd("review")
    assert (result.files, result.untracked) == ([], {"Documents/plan.py": "hidden"})
    repo.git("add", "--intent-to-add", "Documents")
    assert repo.rdd("review").outcome == "approved"


@pytest.mark.skipif(os.name == "nt", reason="makes a named pipe")
def test_what_is_no_regular_file_does_not_stop_a_review(repo, model):
    repo.commit({"app.cfg": "port = 1\n"})
    (repo.path / "app.cfg").unlink()
    os.mkfifo(repo.path / "app.cfg")
    repo.write("area.py", ORDINARY)
    result = repo.rdd("review")
    assert (result.outcome, [file["path"] for file in result.files]) == ("approved", ["area.py"])


def test_work_inside_a_submodule_is_named_and_the_advice_reviews_it(repo, model, tmp_path):
    billing = repo.at(tmp_path / "billing")
    billing.git("init", "--quiet", "--template=")
    billing.commit({"rate.py": "RATE = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", billing.path, "services/billing")
    repo.commit()
    repo.write("services/billing/rate.py", "RATE = BUG\n")
    result = repo.rdd("review")
    assert result.outcome == "nothing_to_review" and "services/billing" in result.message
    assert repo.follow(result).outcome == "changes_requested"
    repo.write("area.py", ORDINARY)
    result = repo.rdd("review")
    assert result.outcome == "approved" and repo.choose(result, "billing").outcome == "changes_requested"
