# Finds the build compiler, and defines how mk/toolchains finds and probes the compilers under test.
MIN_GCC := 16

comma := ,
define newline


endef

# $(call find_program,COMMAND): its path, or nothing.
find_program = $(shell PATH='$(PATH)' command -v $(firstword $(1)) 2>/dev/null)
# $(call find_versioned,NAME): every NAME and NAME-VERSION on PATH.
find_versioned = $(wildcard $(foreach directory,$(subst :, ,$(PATH)),\
    $(directory)/$(1) $(directory)/$(1)-[0-9] $(directory)/$(1)-[0-9][0-9]))
# $(call find_compilers,PROGRAMS): a VERSION:PATH for each installation, newest first.
find_compilers = $(shell scripts/find-compilers $(1))
get_version = $(firstword $(subst :, ,$(1)))
get_major = $(firstword $(subst ., ,$(1)))
get_path = $(lastword $(subst :, ,$(1)))
# $(call is_at_least,VERSION,MINIMUM)
is_at_least = $(shell printf '%s\n' $(2) '$(1)' | sort --version-sort --check=quiet && echo yes)

# $(call probe_compiler,COMMAND): the command's first error, or nothing if it succeeds.
probe_compiler = $(shell scripts/probe-compiler $(BUILD)/probes $(1))

# The lines that `make config` prints. A reason may hold any character, so it is never evaluated.
FOUND_REPORT :=
OMITTED_REPORT :=
report_found = $(eval FOUND_REPORT += $$(strip $$(1))$$(newline))
# $(call report_omitted,TARGETS,REASON)
report_omitted = $(if $(filter $(1),$(TARGETS)),\
    $(eval OMITTED_REPORT += Not built: $$(strip $$(2))$$(newline)))
print_report = $(if $(1),$(info $(subst $(newline)@,,$(subst $(newline) ,$(newline),$(1))@)))

ifeq ($(origin CC),default)
CC := $(or $(call get_path,$(firstword $(call find_compilers,$(call find_versioned,gcc)))),cc)
endif
CC_VERSION := $(shell echo __clang__ __GNUC__.__GNUC_MINOR__.__GNUC_PATCHLEVEL__ | \
    $(CC) -E -P -x c - 2>/dev/null | sed -n 's/ //g; s/^__clang__//p')
ifeq ($(origin CXX),default)
CXX := $(or $(call find_program,$(patsubst ./%,%,$(dir $(lastword $(CC))))$(strip \
    $(subst gcc,g++,$(patsubst cc,gcc,$(notdir $(lastword $(CC))))))),g++)
endif

# Goals that compile nothing need no compiler, and probe none.
ifeq ($(filter-out help clean chart k8s image% push,$(or $(MAKECMDGOALS),all)),)
override TARGETS :=
else ifeq ($(call is_at_least,$(CC_VERSION),$(MIN_GCC)),)
$(error offbench is built with GCC $(MIN_GCC) or later, but CC=$(CC) is \
    $(if $(CC_VERSION),GCC $(CC_VERSION),not GCC). Set CC, or let `make setup` install one)
endif
$(call report_found,Build compiler: GCC $(CC_VERSION) ($(CC)))
