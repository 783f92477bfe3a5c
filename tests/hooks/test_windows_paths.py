import pytest

from rdd.hooks.dialects import windows_path


@pytest.mark.parametrize("drive", ["/c", "/C:", "/cygdrive/c", "/mnt/c", "\\\\?\\C:"])
def test_each_spelling_of_a_drive_is_that_drive(drive):
    assert windows_path(f"{drive}/t/other.py") == "C:/t/other.py"


@pytest.mark.parametrize(
    "path", ["C:\\t\\a.py", "c/a.py", "/code/a.py", "/mnt/data/a", "//c/share/a", "/", ""]
)
def test_other_paths_stay(path):
    assert windows_path(path) == path
