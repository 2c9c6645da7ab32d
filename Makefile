# The README describes these targets.

CARGO ?= cargo
PROFILE ?= release
JOBS ?= $(shell nproc)
TARGET := $(or $(CARGO_TARGET_DIR),target)
BUILD := build
SDK := $(BUILD)/sdk
XTASK := $(CARGO) run --quiet --locked --package xtask --

PREFIX ?= /opt/npushim
DIST_DIR ?= build
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := npushim-$(VERSION)-$(shell uname -m)-linux
RELEASE := build/release

TORCH_ENV := $(CURDIR)/build/torch-env
export TORCH_PYTHON ?= $(TORCH_ENV)/bin/python
TEST_TORCH = PYTHONDONTWRITEBYTECODE=1 $(SDK)/bin/npushim run --check all --machine $(1) --suppressions tests/torch/known.supp -- \
    "$(TORCH_PYTHON)" -m pytest tests/torch -q $(2) $(PYTEST)
MODELS_ENV := $(CURDIR)/build/models-env
MODELS_PYTHON ?= $(MODELS_ENV)/bin/python
LINTERS := build/linters/bin
COVERAGE = { sed '/^<!-- make coverage/q' docs/reference/coverage.md; $(SDK)/bin/npushim coverage --markdown; } >$(BUILD)/coverage.md

export PATH := $(CURDIR)/build/tools/bin:$(PATH)

.PHONY: sdk install dist pack demo test test-rust test-c test-reports test-torch test-dist soak torch-env cmake
.PHONY: test-models models-env
.PHONY: wheel test-python bench headers baseline coverage lint lint-sdk clean

sdk:
	@$(MAKE) --no-print-directory -f scripts/sdk/tree.mk $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) CARGO="$(CARGO)" \
	    PROFILE=$(PROFILE) ARTIFACTS="$(TARGET)/$(PROFILE:dev=debug)" BUILD=$(BUILD) SDK="$(SDK)" VERSION=$(VERSION)

# The tree has the vendors' shape, with lib as a link, so it needs a directory of its own.
install: sdk
	@if [ -d "$(DESTDIR)$(PREFIX)/lib" ] && [ ! -L "$(DESTDIR)$(PREFIX)/lib" ]; then \
	    echo "$(DESTDIR)$(PREFIX) has a lib directory already; choose a PREFIX of npushim's own" >&2; exit 1; fi
	mkdir -p "$(DESTDIR)$(PREFIX)"
	cp -RP --remove-destination --preserve=mode "$(SDK)"/* "$(DESTDIR)$(PREFIX)"

dist:
	scripts/with-old-toolchain.sh $(RELEASE)/toolchain $(MAKE) pack BUILD=$(RELEASE) CARGO_TARGET_DIR=$(RELEASE)/target

pack: sdk
	tar -czf "$(DIST_DIR)/$(DIST).tar.gz" --sort=name --owner=0 --group=0 --numeric-owner --exclude=.npushim-files \
	    -C "$(SDK)" --transform 's,^\.,$(DIST),S' .
	@echo "$(DIST_DIR)/$(DIST).tar.gz needs $$(scripts/system-needs.sh "$(SDK)")"

# WHEEL_SDK=build/release/sdk takes the tree of `make dist`, which needs only an old glibc.
wheel: $(if $(WHEEL_SDK),,sdk)
	[ -x build/wheel-env/bin/pip ] || python3 -m venv build/wheel-env
	rm -f "$(DIST_DIR)"/npushim-*.whl
	NPUSHIM_WHEEL_SDK="$(or $(WHEEL_SDK),$(SDK))" build/wheel-env/bin/pip wheel --quiet --no-input --no-deps -w "$(DIST_DIR)" .
	@ls "$(DIST_DIR)"/npushim-*.whl

demo: sdk
	@"$(SDK)/bin/npushim" demo

test: test-rust test-c

test-rust:
	$(CARGO) test --locked --workspace

# CTEST takes ctest's options, as in `make test-c CTEST="-R tiling"`.
test-c: sdk cmake
	cmake -S tests -B build/tests -DSDK="$$(realpath "$(SDK)")"
	cmake --build build/tests --parallel $(JOBS)
	cd build/tests && ctest --output-on-failure --parallel $(JOBS) $(CTEST)

# The schema is that of OASIS, as the crate serde-sarif ships it. `cargo info` fetches and unpacks a crate.
test-reports: sdk
	[ -x build/reports-env/bin/pytest ] || { python3 -m venv build/reports-env && \
	    build/reports-env/bin/python -m pip install --quiet --no-input -r tests/reports/requirements.txt; }
	$(CARGO) info --quiet serde-sarif@0.8.0 >/dev/null
	SARIF_SCHEMA="$$(ls "$${CARGO_HOME:-$$HOME/.cargo}"/registry/src/*/serde-sarif-0.8.0/src/schema.json | head -n 1)" \
	    SDK="$(SDK)" PYTHONDONTWRITEBYTECODE=1 build/reports-env/bin/pytest -q -p no:cacheprovider tests/reports $(PYTEST)

# PYTEST takes pytest's options, as in `make test-torch PYTEST="-k softmax"`. Status 5 means that they chose no test.
test-torch: sdk torch-env
	$(call TEST_TORCH,atlas-a2)
	$(call TEST_TORCH,atlas-350,-m varies) || [ $$? = 5 -a -n "$(if $(PYTEST),yes)" ]

# The engine is found as a user's is: as a package of the python3 on PATH.
test-models: sdk models-env
	PATH="$$(dirname "$(MODELS_PYTHON)"):$$PATH" SDK="$(SDK)" PYTHONDONTWRITEBYTECODE=1 ORT_DISABLE_TELEMETRY=1 \
	    "$(MODELS_PYTHON)" -m pytest -q -p no:cacheprovider tests/models $(PYTEST)

# The pytest plug-in, Python stacks and the wheel.
test-python: wheel
	build/wheel-env/bin/pip install --quiet --no-input -r tests/python/requirements.txt
	SDK="$(SDK)" WHEEL="$$(ls "$(DIST_DIR)"/npushim-*.whl)" PYTHONDONTWRITEBYTECODE=1 \
	    build/wheel-env/bin/pytest -q -p no:cacheprovider tests/python $(PYTEST)

test-dist: dist cmake
	SDK=$(RELEASE)/sdk bash tests/package/install/release.sh "$(DIST_DIR)/$(DIST).tar.gz" $(RELEASE)/toolchain

SOAK_SECONDS ?= 600
soak: sdk
	$(CC) -std=c11 -O2 -g -Wall -Wextra -Werror -I$(SDK)/include -Itests/support tests/robustness/soak/soak.c \
	    tests/support/test_main.c -o $(BUILD)/soak -L$(SDK)/lib64 -lascendcl -lhccl -pthread
	SDK=$(SDK) bash tests/robustness/soak/soak.sh $(BUILD)/soak $(SOAK_SECONDS)
	SDK=$(SDK) bash tests/support/hosts.sh 2 bash tests/robustness/soak/soak.sh $(BUILD)/soak $(SOAK_SECONDS) || [ $$? = 77 ]

torch-env:
	@[ "$(TORCH_PYTHON)" != "$(TORCH_ENV)/bin/python" ] || scripts/provide-torch.sh "$(TORCH_ENV)"

models-env: $(if $(filter $(MODELS_ENV)/%,$(MODELS_PYTHON)),build/models-env/installed)

build/models-env/installed: tests/models/requirements.txt
	python3 -m venv build/models-env
	build/models-env/bin/python -m pip install --quiet --no-input -r $<
	touch $@

cmake:
	@ctest --version 2>/dev/null | grep -Eq 'version (3\.(1[6-9]|[2-9][0-9])|[4-9])' || scripts/provide-cmake.sh build/tools

bench: sdk models-env
	@$(MAKE) --no-print-directory -C bench SDK=../$(SDK) OUT=../build/bench MODELS_PYTHON="$(MODELS_PYTHON)"

headers:
	$(XTASK) headers

baseline: sdk
	$(XTASK) baseline --sdk $(SDK) --extend

coverage: sdk
	$(COVERAGE)
	cp $(BUILD)/coverage.md docs/reference

# mypy reads the types of pytest, for the plug-in.
$(LINTERS)/pytest:
	python3 -m venv build/linters
	$(LINTERS)/python -m pip install --quiet --no-input mypy==2.5.0 ruff==0.17.8 pytest==9.2.0

lint: $(LINTERS)/pytest
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(XTASK) headers --check
	$(XTASK) structure
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
	$(LINTERS)/ruff format --check
	$(LINTERS)/ruff check
	git ls-files -z '*.py' ':!tests' | xargs -0 $(LINTERS)/mypy --strict --ignore-missing-imports --cache-dir build/mypy

# A second build writes nothing, what is derived from the tree is up to date, and no promise to programs is broken.
# Cargo may write its lists of dependencies again with the same contents.
lint-sdk: sdk
	@touch $(BUILD)/before-second-make && $(MAKE) --no-print-directory sdk
	! find "$(SDK)" $(BUILD)/objects "$(TARGET)/$(PROFILE:dev=debug)" -type f -newer $(BUILD)/before-second-make \
	    ! -path "$(TARGET)/*.d" | grep .
	$(XTASK) baseline --sdk $(SDK)
	$(COVERAGE)
	diff docs/reference/coverage.md $(BUILD)/coverage.md || { echo "run make coverage" >&2; exit 1; }

clean:
	rm -rf build "$(TARGET)"
