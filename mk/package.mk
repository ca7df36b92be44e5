# The ways offbench is shipped: an installation, an archive, images, the chart and its manifests.
DIST := $(BUILD)/dist
CHART := charts/offbench
HELM ?= helm

.PHONY: install bundle dist images push chart k8s

# $(call install_into,FOLDER). Programs find each other and the MPI library in their own folder.
define install_into
install -D -t "$(1)/bin" $(PROGRAMS)
install -D -m 644 -t "$(1)/share/doc/offbench" LICENSE
$(call install_share,$(1))
$(call install_modules,$(1))
endef

install: all
	$(call install_into,$(DESTDIR)$(PREFIX))

# A file of each library that is compiled into the programs, by which its notice is found.
COMPILED_IN = $(firstword $(VEGA_FILES)) \
    $(if $(filter %-nvidia,$(WORKERS)),$(CUDA_TOOLKITS:%=%/bin/nvcc)) \
    $(if $(filter omp-gcc% acc-gcc%,$(WORKERS)),$(GCC_OFFLOADS)) \
    $(if $(filter %-amd,$(WORKERS)),$(wildcard $(CLANG_BITCODE:%=%/ocml.bc) $(ROCM_ROOT)/include/rocprim))

# An installation together with its libraries. Their names are the system's own, so they need a
# folder to themselves.
bundle: all
	@test ! -e "$(PREFIX)" || { echo "make bundle: PREFIX must be a new folder" >&2; exit 1; }
	$(call install_into,$(PREFIX))
	scripts/bundle "$(PREFIX)" $(COMPILED_IN)

SPACE := $() $()
DIST_NAME = $(subst $(SPACE),-,$(strip offbench $(VERSION) $(TARGETS) $(shell uname -m)))
XZ_OPT ?= -6 -T0

dist: all
	rm -rf $(DIST)/$(DIST_NAME)
	@$(MAKE) --no-print-directory bundle PREFIX=$(DIST)/$(DIST_NAME)
	cp -r --parents README.md CHANGELOG.md CITATION.cff docs containers/slurm \
	    $(DIST)/$(DIST_NAME)/share/doc/offbench
	@echo "Compressing, which takes a minute or two; XZ_OPT=-1 is quicker, and larger"
	XZ_OPT="$(XZ_OPT)" tar -C $(DIST) --sort=name --owner=0 --group=0 --remove-files \
	    -cJf $(DIST)/$(DIST_NAME).tar.xz $(DIST_NAME)
	@du -h $(DIST)/$(DIST_NAME).tar.xz

IMAGES ?= cpu nvidia amd collector
REGISTRY ?= localhost
TAG ?= $(VERSION)
ENGINE ?= $(if $(shell command -v podman),podman,docker)
IMAGE_BUILDER ?= $(ENGINE) build

images: $(IMAGES:%=image-%)

# podman 4 finds the stages that an image needs only from arguments that are given. Labels are
# arguments too, since with --label it would use none of its cached layers.
image_target = $(patsubst collector,cpu,$*)
image-%:
	$(IMAGE_BUILDER) -f containers/Dockerfile -t $(REGISTRY)/offbench-$*:$(TAG) \
	    --target $(or $(filter collector,$*),benchmark) --build-arg TARGET=$(image_target) \
	    --build-arg TOOLCHAIN=$(or $(TOOLCHAIN),$(image_target)) \
	    --build-arg VERSION=$(VERSION) --build-arg REVISION=$(REVISION) $(IMAGE_FLAGS) .

push: images
	set -e; for image in $(IMAGES); do $(ENGINE) push $(REGISTRY)/offbench-$$image:$(TAG); done

# Helm warns of a link in a chart, so the licence joins a copy.
chart:
	rm -rf $(DIST)/chart && mkdir -p $(DIST)/chart
	cp -r $(CHART)/. LICENSE $(DIST)/chart
	$(HELM) package $(DIST)/chart --destination $(DIST)
	rm -r $(DIST)/chart

K8S ?= k8s
K8S_MANIFESTS := collector collector-service data jobs

k8s:
	set -e; for name in $(K8S_MANIFESTS); do \
	    $(HELM) template offbench $(CHART) --set existingSecret=offbench-token,jobs.runId=run1 \
	        --show-only templates/$$name.yaml >$(K8S)/$$name.yaml; done
