# The dashboard, which both programs embed. Its charts need Debian's libjs-vega.
VEGA_DIR ?= /usr/share/javascript/vega
VEGA_NOTICE ?= $(wildcard $(VEGA_DIR)/../../doc/libjs-vega/copyright)

# Debian 12 has Vega only in parts. Each of these needs none but those before it.
VEGA_PARTS := util time format loader dataflow canvas statistics scale scenegraph expression \
    selection event-selector functions runtime parser view transforms view-transforms encode \
    interpreter
VEGA_EXPECTED := $(VEGA_PARTS:%=$(VEGA_DIR)/vega-%.min.js)
VEGA_FILES := $(if $(filter-out $(wildcard $(VEGA_EXPECTED)),$(VEGA_EXPECTED)),,$(VEGA_EXPECTED))

WEB_MODULES := $(sort $(wildcard web/*.js web/*/*.js))
WEB_INPUTS := $(call remember,$(BUILD)/generated/web-inputs,$(VEGA_FILES) $(WEB_MODULES))
WEB_LIBRARY := $(BUILD)/generated/web-library.js
WEB_SCRIPT := $(BUILD)/generated/web-script.js
WEB_OBJECT := $(OBJ)/web/page.o

ifneq ($(VEGA_FILES),)
# Each part becomes a CommonJS module, for web/charts/draw.js to load.
$(WEB_LIBRARY): $(VEGA_FILES) $(WEB_INPUTS) mk/web.mk
	$(call say,EMBED) { \
	    sed 's|^|// |' $(VEGA_NOTICE) </dev/null; \
	    echo 'globalThis.vegaParts = {'; \
	    for part in $(VEGA_PARTS); do \
	        echo "'vega-$$part'(exports, module, require) {"; \
	        sed '/^..# sourceMappingURL/d' $(VEGA_DIR)/vega-$$part.min.js; \
	        printf '\n},\n'; \
	    done; \
	    echo '};'; } >$@
else
$(WEB_LIBRARY): $(WEB_INPUTS) mk/web.mk
	@echo "The dashboard will have no charts: $(VEGA_DIR) lacks Vega." \
	    "Install libjs-vega, or set VEGA_DIR." >&2
	$(call say,EMBED) : >$@
endif

# The tools of package-lock.json, installed by the npm on PATH or the one of `make setup`.
NPM_PATH := $(PATH):$(TOOLS)/web/bin
NPM_BIN := node_modules/.bin
NPM_STAMP := node_modules/.package-lock.json
HAS_NPM := $(shell PATH="$(NPM_PATH)" command -v npm)

$(NPM_STAMP): package.json package-lock.json
	$(call say,NPM) PATH="$(NPM_PATH)" npm ci --ignore-scripts --no-audit --no-fund --loglevel=error \
	    || { echo "npm ci failed. To build offline, set ESBUILD to an installed esbuild." >&2; exit 1; }

# Without npm, the build uses the system's esbuild, which needs no Node.js.
ESBUILD ?= $(if $(HAS_NPM),$(NPM_BIN)/esbuild,esbuild)

# A one-file report cannot import modules, so they are bundled into one script.
$(WEB_SCRIPT): $(WEB_MODULES) $(WEB_INPUTS) mk/web.mk $(if $(filter $(NPM_BIN)/%,$(ESBUILD)),$(NPM_STAMP))
	$(call say,BUNDLE) PATH="$(NPM_PATH)" $(ESBUILD) web/main.js --bundle --format=esm --charset=utf8 \
	    --log-level=error --outfile=$@

$(WEB_OBJECT) $(BUILD)/tidy/web/page.c.ok: $(WEB_LIBRARY) $(WEB_SCRIPT) web/body.html web/style.css
$(WEB_OBJECT): private PACKAGES = $(DATASET_PACKAGES)
$(WEB_OBJECT): private EXTRA_CFLAGS = --embed-dir=$(BUILD)/generated
$(BUILD)/tidy/web/page.c.ok: private TIDY_FLAGS = --embed-dir=$(BUILD)/generated
# Debian's ccache does not track the files of #embed, so it would return a stale object.
$(WEB_OBJECT): export CCACHE_DISABLE = 1
$(BIN)/offbench $(BIN)/offbench-collector: $(WEB_OBJECT)

# The directory of the first Node.js that is version 26 or later; empty if there is none.
is_current_node = $(filter true,$(shell $(1) --print 'parseInt(process.versions.node) >= 26'))
NODE_DIR = $(dir $(firstword $(foreach node,$(wildcard $(subst :,/node ,$(NPM_PATH):)),\
    $(if $(call is_current_node,$(node)),$(node)))))

# $(call with_node,COMMAND) runs COMMAND in web/, with the tools of package-lock.json on PATH.
with_node = $(if $(NODE_DIR),@export PATH="$(CURDIR)/$(NPM_BIN):$(NODE_DIR):$$PATH" && cd web && $(1),\
    @echo "$@ is skipped: it needs Node.js 26")

LINTS += lint-web
.PHONY: lint-web format-web
lint-web format-web: $(if $(HAS_NPM),$(NPM_STAMP))

lint-web:
	$(call with_node,biome ci --colors=off --error-on-warnings . && tsc -p .)

format: format-web
format-web:
	$(call with_node,biome check --write .)
