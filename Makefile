PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
HEAVY := $(VENV)-heavy
HUB := $(VENV)/hub

.PHONY: demo test lint test-slow test-browser test-cluster test-container test-jupyter
.PHONY: test-heavy test-site pins
.PHONY: benchmark benchmark-scale benchmark-site endurance limits

demo: $(READY)
	$(BIN)/triage demo

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-slow: $(READY)
	$(BIN)/pytest -n auto --dist loadfile -m slow

test-browser test-cluster test-container: test-%: $(READY)
	$(BIN)/pytest -m $*

test-jupyter: $(READY)
	$(BIN)/pytest -n auto -m jupyter

# PyTorch and the like get an environment of their own, so that `make test` stays quick to set up.
test-heavy: $(HEAVY)/.ready
	$(HEAVY)/bin/pytest -m heavy

# JupyterHub gets its own environment, and its proxy from npm. The tests also need Caddy and sqlite3.
test-site: $(READY) $(HUB)/.ready
	TRIAGE_HUB=$(abspath $(HUB)) $(BIN)/pytest -m site

benchmark: $(READY)
	$(BIN)/python -m benchmarks.compare $(ARGS)

benchmark-scale: $(READY)
	$(BIN)/python -m benchmarks.scale $(ARGS)

benchmark-site: $(READY)
	$(BIN)/python -m benchmarks.site $(ARGS)

endurance: $(READY)
	$(BIN)/python -m benchmarks.endurance $(ARGS)

limits: $(READY)
	$(BIN)/python -m benchmarks.limits $(ARGS)

# Takes the newest releases that pyproject.toml allows. Run the tests afterwards.
pins: $(READY)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.15 --all-extras --upgrade \
		--no-header --no-annotate --output-file constraints.txt pyproject.toml

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,cluster]'
	touch $@

# numba is a release behind NumPy.
$(HEAVY)/.ready: pyproject.toml constraints.txt tests/jupyter/heavy.txt | $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(HEAVY)
	grep -v '^numpy=' constraints.txt | $(BIN)/uv pip install --quiet --python $(HEAVY)/bin/python \
		--compile-bytecode --constraint - --editable '.[dev]' --requirement tests/jupyter/heavy.txt
	touch $@

$(HUB)/.ready: | $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(HUB)
	$(BIN)/uv pip install --quiet --python $(HUB)/bin/python 'jupyterhub==6.3.*'
	npm install --silent --prefix $(HUB) configurable-http-proxy@5
	touch $@
