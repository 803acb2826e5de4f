# `make` runs the pipeline and `make test` the tests. Both set up what they need in .venv.
PYTHON ?= python3
# The build of PyTorch, where it is needed: cpu, or auto for a GPU. Wheels in the folder PIP_FIND_LINKS come first.
TORCH ?= cpu
PREFECT_PORT ?= 4200
# By default 5000, or 5050 on macOS.
MLFLOW_PORT ?=

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export DO_NOT_TRACK := true
export PREFECT_PORT MLFLOW_PORT
UV_FIND_LINKS ?= $(PIP_FIND_LINKS)
ifneq ($(UV_FIND_LINKS),)
export UV_FIND_LINKS
endif
INSTALL := .venv/bin/uv pip install --quiet --python .venv/bin/python --compile-bytecode -c requirements.txt

# Each file marks a finished install, and is named after its extras.
# The pipeline needs Dask only if params.yaml names a cluster, and PyTorch only for a device other than cpu.
# Likewise the drivers, for an address outside the comments.
NEEDS_DASK := $(shell grep -E '^ +cluster: *[^ ]+:[0-9]' params.yaml)
NEEDS_TORCH := $(shell grep -E '^ +device: *.?(torch|cuda)' params.yaml)$(filter-out cpu,$(TORCH))
NEEDS_POSTGRESQL := $(shell grep -qE '^ +[a-z_-]+:? *.?postgres(ql)?(\+psycopg)?://' params.yaml && echo yes)
NEEDS_S3 := $(shell grep -qE '^ +[a-z_-]+:? *.?s3a?://' params.yaml && echo yes)
DRIVERS := $(if $(NEEDS_POSTGRESQL),-postgresql)$(if $(NEEDS_S3),-s3)
ENV := .venv/.installed-pipeline$(if $(NEEDS_DASK),-cluster)$(if $(NEEDS_TORCH),-torch)$(DRIVERS)
DEV_ENV := .venv/.installed-pipeline-cluster-torch-postgresql-s3-dev
PROJECT = -e ".[$$(echo $* | tr - ,)]"

# `make test-quick` leaves out the system tests, and the folders that fit many models. The docstrings' examples fit a few.
QUICK_TESTS := $(addprefix tests/,utils stats io decision data datasets reports runner tracking test_released.py) src

.PHONY: repro env dev-env test test-quick test-slow lint quick paper sweep up benchmarks lock

repro: $(ENV)
	@test -e .git || .venv/bin/dvc config --local core.no_scm true
	.venv/bin/dvc repro
	@echo; echo "The reports:"; ls -1 outputs/*/report/report.html outputs/*/report.html 2>/dev/null | sed 's/^/  /'
	@echo "\`make up\` shows the runs in Prefect and MLflow."

env: $(ENV)

dev-env: $(DEV_ENV)

.venv/.installed-%: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -c requirements.txt uv
	$(if $(UV_FIND_LINKS),,$(INSTALL) --torch-backend $(TORCH) $(PROJECT) ||) $(INSTALL) $(PROJECT)
	.venv/bin/python -m compileall -q src flows
	.venv/bin/python -m misclass.precompile
	touch $@

test: $(DEV_ENV)
	.venv/bin/pytest -n 2 --dist loadfile --no-loadscope-reorder -m "not slow"

test-quick: $(DEV_ENV)
	.venv/bin/pytest -n 2 --dist loadfile -m "not slow and not system" $(QUICK_TESTS)

# The tests that do not fit in the twenty minutes of .ci/run. Run them after a change to the flows, the runner or the packaging.
test-slow: $(DEV_ENV)
	.venv/bin/pytest -n 2 -m slow

lint: $(DEV_ENV)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# Set the profile in params.yaml, then run the pipeline.
quick paper: $(ENV)
	sed -i.bak 's/^profile: *[a-z]*/profile: $@/' params.yaml && rm params.yaml.bak
	$(MAKE) repro

# Each paper's claims under many readings of it, and its open questions. It takes about an hour on two cores.
sweep: $(ENV)
	@test -e .git || .venv/bin/dvc config --local core.no_scm true
	.venv/bin/dvc repro sweep/dvc.yaml
	@echo; echo "The reports:"; ls -1 outputs/sweep/*/report/report.html | sed 's/^/  /'

up: $(ENV)
	@exec .venv/bin/python -m flows.up $(PREFECT_PORT) $(MLFLOW_PORT)

benchmarks: $(DEV_ENV)
	$(INSTALL) -r benchmarks/requirements.txt
	.venv/bin/python -m benchmarks.speed
	.venv/bin/python -m benchmarks.waiting
	.venv/bin/python -m benchmarks.serving
	.venv/bin/python -m benchmarks.large_tables
	.venv/bin/python -m benchmarks.cost_raw
	.venv/bin/python -m benchmarks.cost
	.venv/bin/python -m benchmarks.lender
	.venv/bin/python -m benchmarks.coverage
	.venv/bin/python -m benchmarks.uplift_coverage
	.venv/bin/python -m benchmarks.doubts
	.venv/bin/python -m benchmarks.monitoring
	.venv/bin/python -m benchmarks.duplicates
	.venv/bin/python -m benchmarks.champion
	.venv/bin/python -m benchmarks.limits

# Pin every dependency. The lock holds no address, and leaves the build of torch open.
lock: $(ENV)
	.venv/bin/uv pip compile --quiet --all-extras --no-annotate --no-header pyproject.toml -o requirements.txt
	sed -i.bak 's/^\(torch==[0-9.]*\)+.*/\1/' requirements.txt && rm requirements.txt.bak
