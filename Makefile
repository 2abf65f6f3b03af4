PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SHARED ?= ../shared/data
RESULTS ?= results

.PHONY: demo test lint install bench clean hadoop-up hadoop-down test-cluster FORCE

demo: install  ## Train, evaluate and predict on the small samples in examples/
	mkdir -p build/demo
	$(BIN)/mrclassify train examples/train.tsv --model build/demo/news.mrc
	$(BIN)/mrclassify evaluate examples/test.tsv --model build/demo/news.mrc
	$(BIN)/mrclassify predict examples/new.txt --model build/demo/news.mrc

test: $(VENV)/.dev  ## Every test that needs no Java
	$(BIN)/pytest -q

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p mrclassify
	$(BIN)/lint-imports --no-cache

hadoop-up: install  ## A single-node Hadoop that only this machine can reach
	PYTHON=$(abspath $(BIN)/python) tests/cluster/hadoop/cluster.sh up

hadoop-down:
	tests/cluster/hadoop/cluster.sh down

test-cluster: $(VENV)/.dev,spark  ## The tests on Hadoop and Spark
	trap '$(MAKE) hadoop-down' EXIT; trap 'exit 130' INT TERM; $(MAKE) hadoop-up && \
		$(BIN)/pytest -q -n 2 --dist loadgroup tests/cluster

bench: $(VENV)/.bench  ## Time and memory beside the peers; BENCH="..." passes options
	$(BIN)/python -m benchmarks --data $(SHARED) --output $(RESULTS) $(BENCH)

clean: hadoop-down
	rm -rf $(VENV) build dist *.egg-info

# A strict editable install links each file, which lets mypy and import-linter see the packages that are
# mapped from the top-level folders. It is redone when the list of files changes.
INSTALL = $(BIN)/pip install -q --config-settings editable_mode=strict -e

install: $(VENV)/.base

$(VENV)/.base: setup.cfg $(VENV)/files
	$(INSTALL) . && touch $@

$(VENV)/.%: setup.cfg $(VENV)/files
	$(INSTALL) '.[$*]' && touch $@ $(VENV)/.base

$(VENV)/files: FORCE | $(BIN)/pip
	@find src jobs mappers reducers conf -type f ! -name '*.pyc' | sort > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

include experiments/experiments.mk
