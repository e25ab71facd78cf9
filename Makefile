# Each target installs the packages that it lacks, builds what it needs, and runs.
BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
PYTHON ?= /usr/bin/python3

.PHONY: all demo test install bench clean configure

all: configure
	cmake --build $(BUILD) --target cli probes probes_static

demo: configure
	cmake --build $(BUILD) --target cli ledger
	examples/demo.sh $(BUILD)

test: configure
	tools/install_packages.sh test
	cmake --build $(BUILD)
	$(BUILD)/bin/unit_tests --gtest_brief=1
	RUNVOW_BUILD=$(BUILD) $(PYTHON) -B -m unittest discover -s tests/e2e

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

bench: configure
	cmake --build $(BUILD) --target pipeline_bench probe_bench workload
	$(BUILD)/bin/pipeline_bench
	$(BUILD)/bin/runvow run --spec properties/openclose.qea --invariants --threshold 1e9 -- $(BUILD)/bin/probe_bench
	$(PYTHON) bench/check_bench.py $(BUILD)

clean:
	rm -rf $(BUILD)

configure:
	@tools/install_packages.sh build
	@test -z "$(CMAKE_FLAGS)" -a -e $(BUILD)/build.ninja || cmake -G Ninja -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
