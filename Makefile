# Every target does its own set-up, on a Debian that has only Python 3.11 or later and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode

.PHONY: setup system test lint demo docs bench fuzz

setup: system $(VENV)/.installed

system:
	@sh scripts/system-packages.sh $(PYTHON)

$(VENV)/.installed: pyproject.toml constraints.txt | system
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(INSTALL) --python $(VENV) --constraint constraints.txt --editable ".[app,cluster,dev]"
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile

demo: setup
	$(BIN)/python examples/demo.py out
	$(BIN)/pytest --quiet tests/app/test_demo_file.py

docs: setup
	$(BIN)/python scripts/command_reference.py

fuzz: setup
	$(BIN)/python -m tests.fuzz $(FUZZ)

bench: setup .venv-peer/.installed
	$(BIN)/python -m compileall -q modello
	$(BIN)/python -m benchmarks.peers $(BENCH)

.venv-peer/.installed: | setup
	$(PYTHON) -m venv .venv-peer
	$(INSTALL) --python .venv-peer build123d-mcp==0.3.91
	touch $@
