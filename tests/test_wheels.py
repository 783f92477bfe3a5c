"""rdd installs with no compiler. These need the package index, so `make test-slow` runs them."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
PLATFORMS = {
    "Alpine": ["musllinux_1_2_x86_64", "musllinux_1_1_x86_64"],
    "Linux on ARM": ["manylinux_2_28_aarch64", "manylinux2014_aarch64"],
    "macOS on ARM": ["macosx_14_0_arm64"],
    "macOS on Intel": ["macosx_14_0_x86_64"],
    "Windows": ["win_amd64"],
    "Windows on ARM": ["win_arm64"],
}


def pip(python, *words):
    done = subprocess.run([python, "-m", "pip", *words], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_from_wheels_alone_and_reviews_a_change(login, model, tmp_path, wheel, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    scripts = tmp_path / "venv" / Path(sys.executable).parent.name
    sources = {"wheel": wheel, "git": f"git+{ROOT.as_uri()}"}
    pip(scripts / "python", "install", "--only-binary", ":all:", sources[source])
    assert login.obey([scripts / "rdd", "doctor"]).outcome == "healthy"
    assert login.obey([scripts / "rdd", "review"]).outcome == "approved"
    assert len(model.prompts()) == 4


@pytest.mark.parametrize("python", ["3.11", "3.15"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_pip_finds_every_wheel_for(wheel, tmp_path, platform, python):
    target = [f"--python-version={python}", *(f"--platform={tag}" for tag in PLATFORMS[platform])]
    pip(
        sys.executable, "install", "--dry-run", "--only-binary", ":all:", "--target", tmp_path, *target, wheel
    )
