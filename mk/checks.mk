# `make test`, `make lint` and `make bench`. Each tests/*/rules.mk adds cmocka programs to
# UNIT_TESTS, what its pytest files need to TEST_PROGRAMS, and goals of its own to LINTS.
PYTHON ?= /usr/bin/python3
CLANG_FORMAT ?= clang-format-19
CLANG_TIDY ?= clang-tidy-19

project_files = $(shell find $(wildcard bench dataset collector web tests mk/probes scripts containers .ci) \
    -type f \( $(1) \) | sort)
C_FILES = $(call project_files,-name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp')
SHELL_FILES = $(shell grep -lE '^.!.*\b(ba)?sh$$' $(call project_files,! -name '*.pyc'))

# OCCA's headers are not packaged.
TIDY_SOURCES := $(shell find bench dataset collector web -name '*.c' ! -path '*occa*')
TIDY_PACKAGES := glib-2.0 gio-2.0 jansson sqlite3 libmicrohttpd libcurl yaml-0.1 hwloc
TIDY_STAMPS := $(TIDY_SOURCES:%=$(BUILD)/tidy/%.ok)

TIDY_COMPILE = -std=gnu23 $(BASE_CPPFLAGS) $(call package_cflags,$(TIDY_PACKAGES)) $(TIDY_FLAGS)

$(BUILD)/tidy/%.ok: % .clang-tidy
	$(call say,TIDY) $(CLANG) $(TIDY_COMPILE) -MM -MP -MT $@ -MF $@.d $< && \
	    $(CLANG_TIDY) --quiet $< -- $(TIDY_COMPILE) 2>$@.log && touch $@

# $(call if_installed,PROGRAM,COMMAND), for a linter that Debian does not package.
if_installed = $(if $(call find_program,$(1)),$(2),@echo "Skipped $(1): it comes from conda-forge, which needs micromamba")

.PHONY: test unit lint lint-style format bench
lint: lint-style $(TIDY_STAMPS) $(LINTS)

lint-style:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_FILES)
	$(call if_installed,ruff,ruff check . && ruff format --check .)

format:
	@$(CLANG_FORMAT) -i $(C_FILES)
	ruff format .

unit: $(UNIT_TESTS)
	@set -e; for program in $^; do $$program; done

PYTEST = CC='$(CC)' OFFBENCH_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest

test: all lint unit $(TEST_PROGRAMS)
	$(PYTEST) $(TESTS)

bench: all $(BENCH_PROGRAMS)
	CC='$(CC)' OFFBENCH_BUILD=$(abspath $(BUILD)) $(PYTHON) -m tests.speed $(ONLY)
