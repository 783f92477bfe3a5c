import pytest
from harness import Place, sealed_environment

ROWS_AT_ONCE = 40  # a reply lists only the first 200 pieces of evidence


@pytest.fixture(scope="module")
def assess_all(tmp_path_factory):
    """Assess a table of (path, before, after), many in one command. Gives each its evidence and findings."""

    def assess(rows):
        scratch = tmp_path_factory.mktemp("table")
        repo = Place(scratch / "work", sealed_environment(scratch))
        repo.git("init", "--quiet", "--template=")
        by_path = {f"{number}/{row[0]}": row for number, row in enumerate(rows)}
        repo.commit({path: before for path, (_, before, _) in by_path.items() if before is not None})
        for path, (_, _, after) in by_path.items():
            repo.write(path, after)
        repo.git("add", "--all")  # or a new file of secrets or data is no part of the change
        reply = repo.rdd("review", "assess")
        assert {file["path"] for file in reply.files} == set(by_path)
        lists = (reply.risk_evidence, reply.findings)
        return {
            row: [[one for one in found if one["path"] == path] for found in lists]
            for path, row in by_path.items()
        }

    return lambda rows: {
        row: found
        for start in range(0, len(rows), ROWS_AT_ONCE)
        for row, found in assess(rows[start : start + ROWS_AT_ONCE]).items()
    }
