# The README describes these targets.

CARGO ?= cargo
JOBS ?= $(shell nproc)
TARGET := $(or $(CARGO_TARGET_DIR),target)
SDK := build/sdk
XTASK := $(CARGO) run --quiet --locked --package xtask --

export PATH := $(PATH):$(CURDIR)/build/tools/bin

.PHONY: sdk demo test test-rust test-c headers lint bench clean cmake

sdk:
	$(CARGO) build --release --locked --workspace --exclude xtask
	$(XTASK) sdk --artifacts "$(TARGET)/release" --cache build/objects --out $(SDK)

demo: sdk
	@$(MAKE) --no-print-directory -C examples-c SDK=../$(SDK) OUT=../build/examples run

test: test-rust test-c

test-rust:
	$(CARGO) test --locked --workspace

# CTEST takes ctest's options, as in `make test-c CTEST="-R tiling"`.
test-c: sdk cmake
	cmake -S tests -B build/tests -DSDK="$(CURDIR)/$(SDK)"
	cmake --build build/tests --parallel $(JOBS)
	cd build/tests && ctest --output-on-failure --parallel $(JOBS) $(CTEST)

cmake:
	@command -v cmake >/dev/null && command -v ctest >/dev/null || scripts/provide-cmake.sh build/tools

bench: sdk
	@$(MAKE) --no-print-directory -C bench SDK=../$(SDK) OUT=../build/bench

headers:
	$(XTASK) headers

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(XTASK) headers --check
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

clean:
	rm -rf build "$(TARGET)"
