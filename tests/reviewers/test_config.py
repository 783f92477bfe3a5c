"""`rdd config`: the user's own defaults."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import files_under


@pytest.fixture
def config(folder):
    return folder.home / ".config" / "rdd" / "config.toml"


def test_reading_shows_the_defaults_and_creates_nothing(folder):
    before = files_under(folder.home)
    assert folder.rdd("config", "get").settings["timeout"] == 300
    assert folder.rdd_text("config", "get", "reviewer").stdout == ""
    assert folder.rdd("config", "unset", "model").exit_code == 0
    assert files_under(folder.home) == before


def test_a_value_is_set_read_back_and_unset(folder):
    folder.rdd("config", "set", "Max-Model-Runs", "20")
    assert folder.rdd_text("config", "get", "max_model_runs").stdout == "20\n"
    folder.rdd("config", "unset", "max_model_runs")
    assert folder.rdd("config", "get", "max_model_runs").value is None


def test_a_file_from_a_windows_editor_keeps_its_comments_and_line_ends(folder, config):
    folder.write(config, "\ufeff# Mine\r\nTimeout = 5  # slow laptop\r\n\r\n# The end\r\n")
    folder.rdd("config", "set", "timeout", "7.5")
    folder.rdd("config", "set", "model", 'a "b" \\ c')
    assert folder.read(config).startswith("# Mine\r\nTimeout = 7.5  # slow laptop\r\n\r\n# The end\r\n")
    assert "\n" not in folder.read(config).replace("\r\n", "")
    assert folder.rdd("config", "get", "model").value == 'a "b" \\ c'


def test_sets_at_the_same_moment_lose_nothing(folder):
    wanted = {"timeout": 1, "question_timeout": 2, "max_model_runs": 3, "prompt_size": 9000, "model": "m"}
    with ThreadPoolExecutor(len(wanted)) as pool:
        list(pool.map(lambda key: folder.rdd("config", "set", key, wanted[key]), wanted))
    assert wanted.items() <= folder.rdd("config", "get").settings.items()


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("timeot", "5", "nearest is 'timeout'"),
        ("timeout", "nan", "seconds"),
        ("model", "a\nb", "one line"),
        ("openai_base_url", "localhost:11434", "http://"),
        ("openai_key_variable", "sk-not-a-name", "variable"),
    ],
)
def test_a_wrong_value_is_refused_and_not_saved(folder, config, key, value, said):
    refused = folder.rdd("config", "set", key, value)
    assert refused.exit_code == 2 and said in refused.error["message"]
    assert not config.exists()


def test_a_mistyped_reviewer_names_the_nearest(folder):
    refused = folder.refusal("unknown_reviewer", "config", "set", "reviewer", "Claud")
    assert folder.choose(refused, "claude").value == "claude"


def test_a_broken_file_can_be_set_aside_and_is_not_lost(folder, config):
    folder.write(config, "reviewer = claude\n")
    refused = folder.refusal("config_invalid", "config", "set", "model", "m")
    assert "line 1" in refused.error["message"]
    assert folder.read(folder.choose(refused, "reset").kept) == "reviewer = claude\n"
    assert folder.follow(refused).value == "m"


def test_mistaken_keys_and_values_can_be_mended_one_at_a_time(folder, config):
    folder.write(config, 'timeout = "long"\nre-viewer = "pi"\n')
    assert "re-viewer" in folder.rdd_text("config", "set", "timeout", "9").stdout
    folder.rdd("config", "unset", "re-viewer")
    assert folder.rdd("config", "get", "timeout").value == 9


def test_a_file_from_a_newer_rdd_is_refused_untouched(folder, config):
    folder.write(config, "format = 2\nnovelty = true\n")
    for words in (["get"], ["set", "model", "m"], ["unset", "novelty"], ["reset"]):
        assert folder.rdd("config", *words).code == "newer_format"
    assert folder.read(config) == "format = 2\nnovelty = true\n"


@pytest.mark.parametrize(
    ("key", "setting", "variable", "holds"),
    [
        ("openai_base_url", "http://one.test/v1", "OPENAI_BASE_URL", "http://two.test/v1"),
        ("reviewer", "claude", "RDD_REVIEWER", "codex"),
    ],
)
def test_a_variable_that_comes_first_is_named_with_its_value(folder, key, setting, variable, holds):
    folder.rdd("config", "set", key, setting)
    assert folder.rdd("config", "get", key).override is None
    folder.env[variable] = holds.replace("//", "//me:swordfish@")
    one, every = folder.rdd_text("config", "get", key), folder.rdd_text("config", "get")
    assert one.stdout == f"{setting}\n" and variable in one.stderr and holds in one.stderr
    assert f"{holds} (from {variable}" in every.stdout and "swordfish" not in one.text + every.text
    assert folder.rdd("config", "get").overrides == {key: {"variable": variable, "value": holds}}
