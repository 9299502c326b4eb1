PYTHON ?= python3
VENV ?= .venv
PYTEST_ARGS ?= -n auto --dist loadgroup
BIN := $(VENV)/bin
# An environment of its own, because coverage adds a step to the start of every Python beside it.
MEASURED := .venv-coverage

.PHONY: demo quick test coverage lint bench clean

demo: $(VENV)/.runtime
	@$(BIN)/git-fence demo

quick: $(VENV)/.test-tools
	$(BIN)/python -m pytest -q tests/unit

test: $(VENV)/.test-tools
	$(BIN)/python -m pytest $(PYTEST_ARGS)

# Anyone may write the data, since some tests run a server as another user.
coverage: $(MEASURED)/.coverage-tools
	rm -rf $(MEASURED)/data
	mkdir -m 1777 $(MEASURED)/data
	$(MEASURED)/bin/coverage run -m pytest $(PYTEST_ARGS)
	$(MEASURED)/bin/coverage combine --quiet
	$(MEASURED)/bin/coverage report

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.development
	$(BIN)/python tests/bench/run.py $(BENCH_ARGS)

clean:
	rm -rf .venv .venv-* .tools build dist hooks/*.egg-info

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "git-fence needs Python 3.11 or later. uv can fetch one: uv run --no-project --python 3.13 make $(MAKECMDGOALS)" >&2; exit 2; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# Not compiled ahead, since the tests never import most of these modules.
$(VENV)/.test-tools: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[test,grade,review]'
	@touch $@ $(VENV)/.runtime

$(VENV)/.development: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev,grade,review]'
	@touch $@ $(VENV)/.test-tools $(VENV)/.runtime

$(MEASURED)/.coverage-tools: setup.cfg
	$(PYTHON) -m venv $(MEASURED)
	$(MEASURED)/bin/python -m pip install --quiet --editable '.[coverage,test,grade,review]'
	@touch $@
