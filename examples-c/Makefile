# Builds each example as a vendor's user would: with the SDK's include directory and the link flags
# that the example names in its "Link with" line. One with a "Finds" line has a bug, which must be found.
# A "Ranks" line says how many ranks to start.

SDK ?= $(ASCEND_HOME_PATH)
OUT ?= .
WARNINGS := -Wall -Wextra -Werror
PROGRAMS := $(addprefix $(OUT)/,$(sort $(basename $(wildcard *.c *.cpp))))
LIBRARIES = -L"$(SDK)/lib64" -L"$(SDK)/hal/lib" $(shell sed -n -e 's, *\*/,,' -e 's/^.*Link with: //p' $<)

.PHONY: all run $(PROGRAMS)

all: $(PROGRAMS)

run: $(PROGRAMS)
	@for program in $(PROGRAMS); do \
	    printf '\n== %s\n' "$$(basename $$program)"; \
	    if grep -q 'Finds: ' $$(basename $$program).c*; then \
	        "$(SDK)/bin/npushim" run --check all -- $$program; test $$? = 66 || exit; \
	    else \
	        "$(SDK)/bin/npushim" run $$(sed -n 's/^.*Ranks: /-n /p' $$(basename $$program).c*) -- $$program || exit; \
	    fi; \
	done

$(filter $(addprefix $(OUT)/,$(basename $(wildcard *.c))),$(PROGRAMS)): $(OUT)/%: %.c | $(OUT)
	$(CC) -std=c11 -g $(WARNINGS) -I"$(SDK)/include" $< -o $@ $(LIBRARIES)

$(filter $(addprefix $(OUT)/,$(basename $(wildcard *.cpp))),$(PROGRAMS)): $(OUT)/%: %.cpp | $(OUT)
	$(CXX) -std=c++17 -g $(WARNINGS) -I"$(SDK)/include" $< -o $@ $(LIBRARIES)

$(OUT):
	mkdir -p $@
