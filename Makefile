PYTHON ?= python3
BIN := .venv/bin
NAME ?= hoeffding

.PHONY: setup run-experiment sweep figures report test test-bounds lint bench

setup: .venv/.simkit

run-experiment: setup
	@$(BIN)/simkit run "$(NAME)" $(ARGS)

sweep: setup
	@$(BIN)/simkit sweep $(ARGS)

figures: setup
	@$(BIN)/simkit plot $(ARGS)

report: setup
	@$(BIN)/simkit report $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal $(ARGS)

# The kernels' tests, with every index checked.
test-bounds: .venv/.dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n auto --maxprocesses 8 tests/kernels tests/inference $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.simkit: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.simkit
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
