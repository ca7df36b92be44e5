# Builds offbench. The goals and the variables that a site can set are in docs/building.md.
VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# Toolchains are found while the makefiles are read, so the other goals run in a second make.
AFTER_SETUP := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(AFTER_SETUP)
setup:
	@scripts/setup $(AFTER_SETUP)
	$(if $(AFTER_SETUP),@$(MAKE) --no-print-directory -j$$(nproc) $(AFTER_SETUP))
$(AFTER_SETUP): setup
	@:

else

include mk/common.mk
include $(foreach part,dataset collector cli web workers gpu-check package,$(wildcard mk/$(part).mk))
include $(sort $(wildcard tests/*/rules.mk))
include mk/checks.mk

.PHONY: all run clean help
all: $(PROGRAMS)

run: all
	$(BIN)/offbench run --suite quick

help:
	@cat mk/help.txt

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

endif
