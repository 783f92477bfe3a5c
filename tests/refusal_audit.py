"""With --audit-refusals, the run fails unless every refusal code in the source was met by a passing test
that saw its reason in both the text and the JSON, and then followed its advice to something else."""

import ast
import os
from functools import cache
from pathlib import Path

import harness
import pytest

SOURCE = Path(__file__).parents[1] / "src/rdd"
_met = set()


@cache
def refusal_codes():
    codes = set()
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Refusal":
                assert isinstance(node.args[0], ast.Constant), f"{path}:{node.lineno}: spell the code out"
                codes.add(node.args[0].value)
    return codes


def pytest_addoption(parser):
    parser.addoption("--audit-refusals", action="store_true", help=__doc__)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    harness.REFUSALS.clear()
    result = yield
    item.user_properties.append(("refusals", sorted(harness.REFUSALS)))  # this reaches the main process
    return result


def pytest_runtest_logreport(report):
    if report.passed:
        _met.update(
            event for name, events in report.user_properties if name == "refusals" for event in events
        )


def pytest_sessionfinish(session):
    # On Windows the tests that need signals or a pseudo-terminal are skipped, and their codes with them.
    if (
        not session.config.getoption("--audit-refusals")
        or hasattr(session.config, "workerinput")
        or os.name == "nt"
    ):
        return
    codes = refusal_codes()
    missing = sorted({f"{code} {what}" for code in codes for what in ("read", "followed")} - _met)
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    terminal.write_line(
        f"\nRefusal audit: {len(codes)} codes; not shown by any test: {', '.join(missing) or 'none'}"
    )
    if missing:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
