# Each target does its own set-up, in .venv. Needs Python 3.11 or newer, git and make.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
PYTEST := $(BIN)/python -m pytest
# Or each of pytest's workers compiles every test again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint test-cold test-slow test-agents test-forge bench risk quality proof-cases friction faults limits fuzz reference

demo: .venv/has-rdd
	@$(BIN)/python scripts/demo.py $(if $(REPO),"$(REPO)")

test: .venv/has-test
	$(PYTEST) -q -n auto --dist worksteal --audit-refusals

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-cold: .venv/has-test
	$(PYTEST) -q -n auto --dist worksteal --audit-refusals --cold

test-slow: .venv/has-test
	$(PYTEST) -q -m slow

test-agents: .venv/has-test
	$(BIN)/python tests/real_agents/install.py
	$(PYTEST) -q -n 3 -m real_agents

test-forge: .venv/has-test .forge-under-test/bin/gitea
	$(PYTEST) -q -m "" tests/forges

.forge-under-test/bin/gitea:
	@command -v micromamba > /dev/null || { echo "This needs micromamba, to install Gitea from conda-forge."; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.forge-under-test" --channel conda-forge gitea actionlint shellcheck

bench: .venv/has-rdd
	$(BIN)/python benchmarks/speed.py

risk: .venv/has-rdd
	$(BIN)/python benchmarks/risk/run.py $(ARGS)

quality: .venv/has-rdd
	$(BIN)/python benchmarks/quality/run.py $(or $(ARGS),--help)

proof-cases: .venv/has-rdd
	$(BIN)/python benchmarks/proofs/stage.py $(or $(ARGS),--help)

friction: .venv/has-rdd
	$(BIN)/rdd-bench run --binary $(BIN)/rdd

faults: .venv/has-test
	RDD_TEST_KILLS=200 $(PYTEST) -q tests/faults

limits: .venv/has-rdd
	$(BIN)/python benchmarks/patterns.py
	$(BIN)/python benchmarks/limits.py

fuzz: .venv/has-test
	$(PYTEST) -q -n auto -m hypothesis --hypothesis-profile long --ignore tests/review
	RDD_TEST_WALKS=120 $(PYTEST) -q -n auto tests/walks

reference: .venv/has-rdd
	$(BIN)/python scripts/reference.py

.venv/has-rdd: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -c "open('$@', 'w').close()"

.venv/has-%: .venv/has-rdd
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@$(BIN)/python -c "open('$@', 'w').close()"
