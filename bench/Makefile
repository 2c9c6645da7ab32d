# Each NAME.mk adds a target NAME that builds and runs one benchmark. ONLY picks some, as in `make bench ONLY=runtime`.

SDK ?= $(ASCEND_HOME_PATH)
OUT ?= .
NAMES := $(basename $(sort $(wildcard *.mk)))
FLAGS := -O2 -Wall -Wextra -Werror -I"$(SDK)/include" -L"$(SDK)/lib64"
BUILD_C := $(CC) -std=c11 -D_GNU_SOURCE $(FLAGS)
BUILD_CXX := $(CXX) -std=c++17 $(FLAGS)

export LD_LIBRARY_PATH := $(abspath $(SDK))/lib64:$(abspath $(SDK))/hal/lib

.PHONY: all $(NAMES)
.NOTPARALLEL:
.SILENT:

all: $(or $(ONLY),$(NAMES))

$(NAMES): | $(OUT)

$(OUT):
	mkdir -p $@

include $(NAMES:=.mk)
