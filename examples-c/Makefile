# Builds each example as a vendor's user would: with the SDK's include directory, and the link flags that the example
# names in its "Link with" line. `npushim demo` runs them: a "Ranks" line says how many ranks it starts, and a "Finds"
# line marks a bug that it must find.

SDK ?= $(ASCEND_HOME_PATH)
OUT ?= .
SOURCES := $(sort $(wildcard *.c *.cpp))
PROGRAMS := $(addprefix $(OUT)/,$(basename $(SOURCES)))
FLAGS := -g -fdebug-prefix-map="$(CURDIR)"=examples-c -Wall -Wextra -Werror -I"$(SDK)/include"
LIBRARIES = -L"$(SDK)/lib64" $(shell sed -n -e 's, *\*/,,' -e 's/^.*Link with: //p' $<)

.PHONY: all install

all: $(PROGRAMS)

install: all
	@mkdir -p "$(SDK)/share/npushim/demo"
	@cp $(SOURCES) $(PROGRAMS) "$(SDK)/share/npushim/demo"

$(OUT)/%: %.c | $(OUT)
	$(CC) -std=c11 $(FLAGS) $< -o $@ $(LIBRARIES)

$(OUT)/%: %.cpp | $(OUT)
	$(CXX) -std=c++17 $(FLAGS) $< -o $@ $(LIBRARIES)

# They are built again when a header or an archive has changed.
$(PROGRAMS): $(shell find "$(SDK)/include/" "$(SDK)/lib64/" -type f \( -name '*.h' -o -name '*.a' \) | sed 's/ /\\ /g')

$(OUT):
	@mkdir -p $@
