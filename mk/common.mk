# What every part of the build shares. Each part adds its executables to PROGRAMS.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules

BIN := $(BUILD)/bin
OBJ := $(BUILD)/obj
TEST_BIN := $(BUILD)/tests
# Where `make setup` puts the programs that Debian does not package.
TOOLS ?= $(CURDIR)/.tools
export PATH := $(PATH):$(TOOLS)/bin
TARGETS ?= cpu nvidia amd

include mk/compilers.mk

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
ifndef REVISION
REVISION := $(shell git describe --always --dirty --abbrev=12 2>/dev/null || echo unknown)
endif

WERROR ?= $(filter test lint,$(MAKECMDGOALS))
WARNINGS := -Wall -Wextra -Wshadow -Wno-missing-field-initializers $(if $(WERROR),-Werror)
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes -Wvla
BASE_CPPFLAGS := -I. -I$(BUILD)/include -D_GNU_SOURCE -ffile-prefix-map=$(CURDIR)=. $(CPPFLAGS)
C_FLAGS := -std=gnu23 $(BASE_CPPFLAGS) $(C_WARNINGS) $(CFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# `make V=1` shows whole commands.
say = $(if $(V),,@printf '  %-6s %s\n' $(1) $@ && )mkdir -p $(@D) &&

# $(call package_flags,OPTION,PACKAGES) stops at a missing library, ahead of the compiler's errors.
package_flags = $(if $(2),$(shell $(PKG_CONFIG) $(1) $(2))$(if $(filter-out 0,$(.SHELLSTATUS)),\
    $(error $(PKG_CONFIG) did not find all of: $(2). On Debian, `make setup` installs them; \
    elsewhere, see docs/building.md)))
package_cflags = $(patsubst -I%,-isystem %,$(call package_flags,--cflags,$(1)))
package_libs = $(call package_flags,--libs,$(1))
objects = $(patsubst %.c,$(OBJ)/%.o,$(1))
sanitized_objects = $(patsubst %.c,$(OBJ)/sanitized/%.o,$(1))

# $(call remember,FILE,TEXT) rewrites FILE when TEXT changes, so that what depends on it is rebuilt.
same = $(and $(findstring $(1),$(2)),$(findstring $(2),$(1)))
remember = $(if $(call same,$(strip $(file <$(1))),$(strip $(2))),,\
    $(shell mkdir -p $(dir $(1)))$(file >$(1),$(2)))$(1)

define VERSION_HEADER
#define OFFBENCH_VERSION "$(VERSION)"
#define OFFBENCH_REVISION "$(REVISION)"
endef
VERSION_H := $(call remember,$(BUILD)/include/version.h,$(VERSION_HEADER))
C_SETTINGS := $(call remember,$(OBJ)/settings,$(CC) $(CC_VERSION) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))

# A target names the pkg-config packages it needs in PACKAGES, and more flags in EXTRA_CFLAGS.
COMPILE_C = $(CC) $(C_FLAGS) $(call package_cflags,$(PACKAGES)) $(EXTRA_CFLAGS) -MMD -MP -c $< -o $@
LINK_C = $(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) \
    $(call package_libs,$(PACKAGES)) -lm -pthread $(LDLIBS) -o $@

# $(call embed_files,FILES,NAME_FUNCTION): lines of C that initialize a name and a string for each file.
embed_files = $(foreach file,$(1),'{"$(call $(2),$(file))", (const char[]){' \
    '$(hash)embed "$(CURDIR)/$(file)" suffix(,)' '0}},')
hash := \#

$(OBJ)/%.o: %.c $(C_SETTINGS)
	$(call say,CC) $(COMPILE_C)

$(OBJ)/sanitized/%.o: %.c $(C_SETTINGS)
	$(call say,CC) $(COMPILE_C) $(SANITIZE)
