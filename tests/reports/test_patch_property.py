"""Whichever lines are replaced, git applies the patch, and the result is those lines and no others."""

import subprocess

import pytest
from harness import sealed_environment
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rdd.model.change import Edit, FileChange, Version
from rdd.model.finding import Finding
from rdd.report import patch
from rdd.review import replacements

pytestmark = pytest.mark.slow
# For each line: None to keep it, or how many lines take its place.
FATES = st.lists(st.none() | st.none() | st.integers(0, 3), min_size=1, max_size=25)


@pytest.fixture
def git_environment(tmp_path):
    return sealed_environment(tmp_path)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(fates=FATES, ending=st.sampled_from(["\n", "\r\n"]), is_ended=st.booleans())
def test_git_applies_any_set_of_replacements(tmp_path, git_environment, fates, ending, is_ended):
    findings, expected = [], []
    for number, fate in enumerate(fates, 1):
        new = [f"old{number}"] if fate is None else [f"new{number}_{nth}" for nth in range(fate)]
        expected += new
        if fate is not None:
            words = {"severity": "warning", "claim": "", "source": "risk", "replacement": "\n".join(new)}
            findings.append(Finding(id=str(number), path="f", line=number, quote=f"old{number}", **words))
    before = ending.join(f"old{number}" for number in range(1, len(fates) + 1)) + (ending if is_ended else "")
    file = FileChange(Edit(None, Version("f", "100644", "oid")), {"oid": before.encode()})
    fitted = replacements.of_open_findings(findings, {"f": file})
    assert len(fitted) == len(findings)

    (tmp_path / "f").write_bytes(before.encode())
    text = patch.render(fitted.values()).encode()
    subprocess.run(
        ["git", "apply", "--allow-empty"], input=text, cwd=tmp_path, env=git_environment, check=True
    )
    after = (tmp_path / "f").read_bytes().decode()
    assert after.splitlines() == expected
    if len(fates) > 1 or is_ended:
        assert "\n" not in after.replace(ending, "")
    if expected and fates[-1] != 0:
        assert after.endswith("\n") == is_ended
