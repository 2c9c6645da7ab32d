# Builds the SDK tree. `make sdk` runs it from the top of the checkout, and gives it CARGO, PROFILE, ARTIFACTS, BUILD, SDK
# and VERSION. docs/internals/build.md says what a crate's sdk.mk may set.
#
# Everything is made in OUT, and only place.sh touches the tree. So SDK and ARTIFACTS are never targets, and may have spaces.

OUT := $(BUILD)/objects
SCRIPTS := scripts/sdk
API_TABLE := sdk/share/npushim/api.tsv
CORE := $(OUT)/lib64/libnpushim.so
CPU := $(shell uname -m)
ifeq ($(origin CXX),default)
CXX := c++
endif

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SILENT:
.PHONY: tree example-objects examples always
tree:

# Objects of another toolchain are thrown away.
TOOLCHAIN := $(strip $(CC) $(CXX) $(AR))
-include $(OUT)/toolchain.mk
ifneq ($(BUILT_WITH),$(TOOLCHAIN))
ifndef MAKE_RESTARTS
$(OUT)/toolchain.mk: always
	rm -rf $(OUT) && mkdir -p $(OUT)
	$(CC) $(SCRIPTS)/uses_libdl.c -o $(OUT)/uses_libdl 2>/dev/null || echo 'LIBDL_IS_APART := yes' >$@
	echo 'BUILT_WITH := $(TOOLCHAIN)' >>$@
endif
endif

# With --workspace, Cargo would build entry-syntax and syn a second time, optimized.
# The copy keeps its date while Cargo makes nothing new. The + shares make's job slots with Cargo.
$(CORE): always
	+$(CARGO) build --profile $(PROFILE) --locked --package npushim --package cli
	mkdir -p $(@D)
	cmp -s "$(ARTIFACTS)/$(@F)" $@ || cp --remove-destination "$(ARTIFACTS)/$(@F)" $@

libraries :=
programs :=
links :=
aliases :=
# library(PATH), for an sdk.mk to call. It notes which file that is.
library = $(eval libraries += $1)$(eval $(notdir $1).makefile := $(lastword $(MAKEFILE_LIST)))
include $(sort $(wildcard crates/*/sdk.mk crates/*/*/sdk.mk))

# The facades only translate calls, so more optimizing would buy nothing.
COMPILE := -O1 -fPIC -Wall -Wextra -Werror -Iinclude -MMD -MP -c

# object_rules(NAME, FOLDER, FLAGS): the library's sources are compiled into OUT/NAME/FOLDER.
define object_rules
$(OUT)/$1/$2/%.c.o: $(dir $($1.makefile))%.c $($1.makefile) $(SCRIPTS)/tree.mk
	mkdir -p $$(@D)
	$$(CC) -std=c11 $(COMPILE) $($1.compile_flags) $$< -o $$@
$(OUT)/$1/$2/%.cpp.o: $(dir $($1.makefile))%.cpp $($1.makefile) $(SCRIPTS)/tree.mk
	mkdir -p $$(@D)
	$$(CXX) -std=c++17 $(COMPILE) $($1.compile_flags) $3 $$< -o $$@
endef

# library_rules(PATH, NAME)
define library_rules
$(call object_rules,$2,any-abi)
$(call object_rules,$2,old-abi,-D_GLIBCXX_USE_CXX11_ABI=0)
$(call object_rules,$2,new-abi,-D_GLIBCXX_USE_CXX11_ABI=1)
$2.objects := $($2.sources:%=$(OUT)/$2/any-abi/%.o)
$2.objects += $(foreach source,$($2.dual_abi_sources),$(OUT)/$2/old-abi/$(source).o $(OUT)/$2/new-abi/$(source).o)
$(OUT)/$1: $(if $(filter %.so,$1),$(OUT)/$2/jumps.o $(CORE)) $$($2.objects) $($2.makefile) $(SCRIPTS)/tree.mk
$(OUT)/$2/jumps.o: $($2.makefile)
-include $$($2.objects:.o=.d)
endef
$(foreach path,$(libraries),$(eval $(call library_rules,$(path),$(notdir $(path)))))

$(OUT)/%/jumps.o: $(API_TABLE) $(SCRIPTS)/jumps.sh $(SCRIPTS)/jumps.S
	mkdir -p $(@D)
	$(SCRIPTS)/jumps.sh $(API_TABLE) $($*.forwards:%='%') >$(@D)/jumps.S
	$(CC) -c $(@D)/jumps.S -o $@

$(addprefix $(OUT)/,$(filter %.a,$(libraries))):
	mkdir -p $(@D) && rm -f $@
	$(AR) rcsD $@ $(filter %.o,$^)

empty :=
space := $(empty) $(empty)
# From the directory of the library $@ to that of the core.
folder = $(patsubst $(OUT)/%,%,$(@D))
to_core = $(if $(filter-out lib64,$(folder)),$(subst $(space),,$(patsubst %,/..,$(subst /, ,$(folder))))/lib64)

$(addprefix $(OUT)/,$(filter %.so,$(libraries))):
	mkdir -p $(@D)
	$(if $(filter %.cpp.o,$^),$(CXX),$(CC)) -shared $(filter %.o,$^) -o $@ $(if $(strip $($(@F).objects)),,-nostdlib) \
	    -L$(OUT)/lib64 $($(@F).link_flags) -Wl,--no-as-needed -lnpushim -Wl,--as-needed,-soname,$(@F) \
	    -Wl,--enable-new-dtags,-rpath,'$$ORIGIN$(to_core)' -Wl,-z,defs,-z,now,-z,nodelete,-z,noexecstack || \
	    { echo 'If an entry point is undefined, run `make headers`, and see that crates/npushim uses its crate.' >&2; exit 1; }

# An archive cannot ask for libdl, which is apart from an old glibc. `-lNAME` takes a script in its place.
ifdef LIBDL_IS_APART
linker_scripts := $(foreach path,$(filter %.a,$(libraries)),$(if $($(notdir $(path)).link_flags),$(path:.a=.so)))
$(addprefix $(OUT)/,$(linker_scripts)): %.so: %.a
	printf '/* A linker script. The library is static. */\nINPUT(%s)\n' '$(<F) $($(<F).link_flags)' >$@
endif

# The files through which CMake and pkg-config find the tree, wherever it is moved.
linkable := $(sort $(basename $(libraries))) lib64/libnpushim
packages := $(patsubst lib%,lib64/pkgconfig/%.pc,$(notdir $(linkable))) lib64/cmake/npushim/npushim-config-version.cmake

$(OUT)/lib64/pkgconfig/%.pc: $(SCRIPTS)/library.pc.in Cargo.toml $(filter %/sdk.mk,$(MAKEFILE_LIST))
	mkdir -p $(@D)
	sed 's,@NAME@,$*,g; s,@VERSION@,$(VERSION),; s,@FOLDER@,$(patsubst %/lib$*,%,$(filter %/lib$*,$(linkable))),' $< >$@

$(OUT)/lib64/cmake/npushim/%: $(SCRIPTS)/%.in Cargo.toml
	mkdir -p $(@D)
	sed 's,@VERSION@,$(VERSION),' $< >$@

$(OUT)/aliases: $(SCRIPTS)/aliases.sh include/aclnnop $(filter %/sdk.mk,$(MAKEFILE_LIST))
	$< $@ $(aliases)

built := lib64/libnpushim.so $(libraries) $(linker_scripts) $(packages)

# The examples are compiled while Cargo works, and linked after it.
# An older compiler builds the tree all the same, without the examples that have kernels.
takes_kernels := $(shell printf '\043if __GNUC__ >= 11 || defined __clang__\nyes\n\043endif\n' | $(CXX) -E -P -x c++ -)
example_sources := $(notdir $(wildcard examples-c/*.c examples-c/*.cpp $(if $(takes_kernels),examples-c/*.asc)))
out_from_examples := $(if $(filter /%,$(OUT)),,../)$(OUT)
EXAMPLES := -C examples-c CXX="$(CXX)" SDK=$(out_from_examples) INCLUDE=../include OUT=$(out_from_examples)/examples

example-objects:
	$(MAKE) -s $(EXAMPLES) objects

# The kernels among them need bisheng, with its headers around it.
examples: $(addprefix $(OUT)/,$(built)) example-objects
	mkdir -p $(OUT)/bin
	cmp -s "$(ARTIFACTS)/bisheng" $(OUT)/bin/bisheng || cp --remove-destination "$(ARTIFACTS)/bisheng" $(OUT)/bin
	[ $(OUT)/include -ef include ] || ln -sfn "$(CURDIR)/sdk/tikcpp" "$(CURDIR)/include" $(OUT)
	$(MAKE) -s $(EXAMPLES) $(if $(takes_kernels),,KERNELS=)

tree: examples $(OUT)/aliases
	$(SCRIPTS)/place.sh "$(SDK)" \
	    --copy .=sdk include=include include=$(OUT)/aliases python/site-packages=python share/doc/npushim/LICENSE=LICENSE \
	    $(foreach path,$(built),$(path)=$(OUT)/$(path)) \
	    $(foreach name,$(programs),"bin/$(name)=$(ARTIFACTS)/$(name)") \
	    $(foreach name,$(example_sources),share/npushim/demo/$(name)=examples-c/$(name)) \
	    $(foreach name,$(basename $(example_sources)),share/npushim/demo/$(name)=$(OUT)/examples/$(name)) \
	    --link $(links)
