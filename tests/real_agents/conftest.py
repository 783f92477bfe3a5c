"""The tests' own copies of the agents, in a scratch home, talking to a model on loopback and nothing else."""

import json
import os

import pytest
from real_agents.install import BIN
from real_agents.mock_model import MockModel

KEY = "dummy-key-for-the-mock"


@pytest.fixture
def model():
    mock = MockModel()
    yield mock
    mock.close()


@pytest.fixture
def agents(folder, model):
    """Puts every agent on the PATH of `folder` and `repo`, logged in to `model`."""
    log_in(folder, model)
    return model


def log_in(folder, model):
    assert (BIN / "claude").exists(), "Run `python tests/real_agents/install.py` first."
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), model.url)
    folder.env.update(
        proxies,  # telemetry and update checks end at the mock, which refuses them
        NO_PROXY="127.0.0.1",
        no_proxy="127.0.0.1",
        PATH=os.pathsep.join([folder.env["PATH"], str(BIN)]),
        npm_config_offline="true",
        ANTHROPIC_BASE_URL=model.url,
        ANTHROPIC_API_KEY=KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        MOCK_KEY=KEY,
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_AUTOUPDATE="1",
        OPENCODE_CONFIG=str(folder.home / "opencode-mock.json"),
        PI_OFFLINE="1",
        GOOGLE_GEMINI_BASE_URL=model.url,
        GEMINI_API_KEY=KEY,
        COPILOT_PROVIDER_BASE_URL=f"{model.url}/v1",
        COPILOT_PROVIDER_API_KEY=KEY,
        COPILOT_MODEL="m",
        COPILOT_OFFLINE="true",
        KILO_DISABLE_MODELS_FETCH="1",
        KILO_DISABLE_AUTOUPDATE="1",
        KILO_CONFIG=str(folder.home / "opencode-mock.json"),
    )
    api = f"{model.url}/v1"
    for_opencode = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": api, "apiKey": KEY}}
    for_pi = {"baseUrl": api, "api": "openai-completions", "apiKey": KEY, "models": [{"id": "m"}]}
    files = {
        ".codex/config.toml": (
            'model_provider = "mock"\n\n[model_providers.mock]\nname = "mock"\n'
            f'base_url = "{api}"\nenv_key = "MOCK_KEY"\nrequest_max_retries = 0\nstream_max_retries = 0\n'
        ),
        "opencode-mock.json": {
            "model": "mock/m",
            "enabled_providers": ["mock"],
            "provider": {"mock": for_opencode | {"models": {"m": {}}}},
        },
        ".pi/agent/models.json": {"providers": {"mock": for_pi}},
        ".pi/agent/settings.json": {"defaultProvider": "mock", "defaultModel": "m"},
        ".qwen/settings.json": {
            "security": {"auth": {"selectedType": "openai", "apiKey": KEY, "baseUrl": api}},
            "model": {"name": "m"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        },
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        },
    }
    home = folder.at(folder.home)
    for path, content in files.items():
        home.write(path, content if isinstance(content, str) else json.dumps(content, indent=2))
