# The offbench command, with bench/suites/*.yaml built in.
CLI_PACKAGES := $(DATASET_PACKAGES) libcurl hwloc
CLI_SOURCES := $(wildcard bench/cli/*.c) $(BUILD)/generated/suites.c
SUITES := $(sort $(wildcard bench/suites/*.yaml))
SUITE_LIST := $(call remember,$(BUILD)/generated/suite-list,$(SUITES))
PROGRAMS += $(BIN)/offbench
get_suite_name = $(basename $(notdir $(1)))

$(BUILD)/generated/suites.c: $(SUITES) $(SUITE_LIST) mk/cli.mk
	$(call say,EMBED) printf '%s\n' '#include "bench/cli/suite.h"' \
	    'const ShippedSuite suite_shipped[] = {' $(call embed_files,$(SUITES),get_suite_name) '{}};' >$@

# Debian's ccache does not track the files of #embed.
$(call objects,$(BUILD)/generated/suites.c): export CCACHE_DISABLE = 1
$(call objects,$(CLI_SOURCES)) $(BIN)/offbench: private PACKAGES = $(CLI_PACKAGES)
# Enterprise Linux 9 has this GLib.
$(call objects,$(CLI_SOURCES)): private EXTRA_CFLAGS = \
    $(foreach limit,MIN_REQUIRED MAX_ALLOWED,-DGLIB_VERSION_$(limit)=GLIB_VERSION_2_68)
$(BIN)/offbench: $(call objects,$(CLI_SOURCES)) $(DATASET_LIB)
	$(call say,LINK) $(LINK_C)

# What an installation has in PREFIX/share: completion, and man pages made from --help.
SHARE := $(BUILD)/share
BASH_COMPLETIONS := $(addprefix $(SHARE)/bash-completion/completions/,offbench offbench-collector)
ZSH_COMPLETION := $(SHARE)/zsh/site-functions/_offbench

.PHONY: share
all: share
share: $(BASH_COMPLETIONS) $(ZSH_COMPLETION) $(OBJ)/man-pages

$(BASH_COMPLETIONS): bench/cli/share/completion.bash
$(ZSH_COMPLETION): bench/cli/share/completion.zsh
$(BASH_COMPLETIONS) $(ZSH_COMPLETION):
	$(call say,COPY) install -m 644 $< $@

$(OBJ)/man-pages: $(BIN)/offbench $(BIN)/offbench-collector bench/cli/share/man-pages \
    bench/cli/share/manual.awk
	$(call say,MAN) bench/cli/share/man-pages $(BIN) $(SHARE)/man/man1 $(VERSION) && touch $@

# $(call install_share,PREFIX)
install_share = set -e; for file in $$(cd $(SHARE) && find * -type f); do \
    install -D -m 644 $(SHARE)/$$file "$(1)/share/$$file"; done
