PYTHON ?= python3
BIN := .venv/bin
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
SEED ?= 1
R_ENV := $(CURDIR)/.renv
IN_R_ENV := PATH="$(R_ENV)/bin:$$PATH" R_HOME="$(R_ENV)/lib/R"

.PHONY: demo test lint docs parity bench bench-quick

demo: .venv/.runtime
	$(BIN)/python -m parity demo

test: lint
	$(BIN)/pytest -q -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# MyST-NB writes beside Sphinx's output folder, so both stay in build/.
docs: .venv/.docs
	rm -rf build/docs site
	$(BIN)/python -m sphinx -M html docs build/docs -W -q
	mv build/docs/html site

parity: .renv/.ready
	$(IN_R_ENV) python -m pytest -q -m live tests/live
	$(IN_R_ENV) python -m parity run --seed $(SEED)
	$(IN_R_ENV) python -m parity forests --seed $(SEED) --count 200

bench: .venv-bench/.ready
	.venv-bench/bin/python -m benchmarks.speed

bench-quick: .venv-bench/.ready
	.venv-bench/bin/python -m benchmarks.speed --quick

# The peers hold pandas back, so they get an environment of their own.
.venv-bench/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -q -e ".[bench]"
	touch $@

.venv/.runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: .venv/.runtime
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

.venv/.docs: .venv/.runtime
	$(BIN)/pip install -q -e ".[docs]"
	touch $@

.renv/.ready: environment.yml pyproject.toml
	@test -n "$(CONDA)" || { echo "make parity needs micromamba, mamba or conda on PATH"; exit 1; }
	rm -rf .renv
	"$(CONDA)" env create -q -y -p "$(R_ENV)" -f environment.yml
	$(IN_R_ENV) python -m pip install -q -e ".[plot,sklearn,snapshot]" pytest hypothesis
	touch $@
