"""Guess the command that runs a project's tests, from the files at its top."""

import os
import re

_PYTEST_SETTINGS = (
    "pytest.ini",
    "conftest.py",
    "tests/conftest.py",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
)
_JAVASCRIPT_RUNNERS = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"}
_BY_FILE = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "gradlew": "./gradlew test",
    "mvnw": "./mvnw test",
    "pom.xml": "mvn test",
    "mix.exs": "mix test",
    "Package.swift": "swift test",
    ".rspec": "bundle exec rspec",
    "bin/rails": "bin/rails test",
    "phpunit.xml": "vendor/bin/phpunit",
    "phpunit.xml.dist": "vendor/bin/phpunit",
}
_MOST_READ = 1024 * 1024


def guess(root: str) -> str | None:
    """What the project declares comes before what its language usually does."""

    def has(name: str) -> bool:
        return os.path.isfile(os.path.join(root, name))

    def says(name: str, pattern: str) -> bool:
        if not has(name):
            return False
        with open(os.path.join(root, name), encoding="utf-8-sig", errors="replace") as file:
            return bool(re.search(pattern, file.read(_MOST_READ), re.MULTILINE))

    if says("Makefile", r"^test *:(?!=)"):
        return "make test"
    if says("package.json", r'"test"\s*:\s*"(?!echo )'):  # npm's own default only echoes an error
        return next((run for name, run in _JAVASCRIPT_RUNNERS.items() if has(name)), "npm test")
    for name, run in _BY_FILE.items():
        if has(name):
            return run
    has_python_tests = any(map(has, _PYTEST_SETTINGS)) and any(
        os.path.isdir(os.path.join(root, name)) for name in ("tests", "test")
    )
    if not has_python_tests and not any(says(name, "pytest") for name in _PYTEST_SETTINGS):
        return None
    if has("uv.lock"):
        return "uv run pytest"
    return "poetry run pytest" if has("poetry.lock") else "pytest"
