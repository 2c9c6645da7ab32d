# Builds each example as a vendor's user would: with the SDK's include directory, and the link flags that the example names.
# An example's first comment has these lines, of which `npushim demo` reads all but the first:
#   Link with: FLAGS
#   Ranks: N            how many ranks it starts
#   Machines: NAME...   it runs once on each, and not on the default machine
#   Order: N            its place; those without one follow by name
#   Finds: KIND         it has a bug, which must be found

SDK ?= $(ASCEND_HOME_PATH)
INCLUDE ?= $(SDK)/include
OUT ?= .
PROGRAMS := $(addprefix $(OUT)/,$(basename $(sort $(wildcard *.c *.cpp))))
KERNELS := $(addprefix $(OUT)/,$(basename $(sort $(wildcard *.asc))))
FLAGS := -g -fdebug-prefix-map="$(CURDIR)"=examples-c -Wall -Wextra -Werror -I"$(INCLUDE)" -MMD -MP
LINK_WITH = $(shell sed -n -e 's, *\*/,,' -e 's/^.*Link with: //p' $(wildcard $*.c $*.cpp $*.asc))

.PHONY: all objects

all: $(PROGRAMS) $(KERNELS)

objects: $(PROGRAMS:=.o)

$(OUT)/%.o: %.c | $(OUT)
	$(CC) -std=c11 $(FLAGS) -c $< -o $@

$(OUT)/%.o: %.cpp | $(OUT)
	$(CXX) -std=c++17 $(FLAGS) -c $< -o $@

# They are linked again when an archive has changed.
$(PROGRAMS): $(OUT)/%: $(OUT)/%.o $(shell find "$(SDK)/lib64/" -type f -name '*.a' 2>/dev/null | sed 's/ /\\ /g')
	$(if $(wildcard $*.cpp),$(CXX),$(CC)) $< -o $@ -L"$(SDK)/lib64" $(LINK_WITH)

$(KERNELS): $(OUT)/%: %.asc $(shell find "$(SDK)/bin/bisheng" "$(SDK)/lib64/libnpushim_device.a" 2>/dev/null | sed 's/ /\\ /g') | $(OUT)
	NPUSHIM_CXX="$(lastword $(CXX))" "$(SDK)/bin/bisheng" --npu-arch=dav-2201 $(FLAGS) $< -o $@ $(LINK_WITH)

$(OUT):
	@mkdir -p $@

-include $(PROGRAMS:=.d) $(KERNELS:=.d)
