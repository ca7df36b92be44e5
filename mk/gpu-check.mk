# `make gpu-check`, and the programs that do the same in an installation.
VENDOR_HARNESS := $(filter-out %/main.o,$(HARNESS))

# $(call vendor_speed,TARGET,WORKER,COMPILER,LIBRARIES): built as that worker is, on its runtime.
define vendor_speed
GPU_CHECK_PROGRAMS += $(BIN)/offbench-vendor-speed-$(1)
$(OBJ)/$(2)/vendor.o: bench/gpu-check/vendor.cu $(OBJ)/$(2)/settings
	$$(call say,KERNEL) $(3) -MMD -MP -MF $$@.d -c $$< -o $$@
$(BIN)/offbench-vendor-speed-$(1): $(OBJ)/$(2)/vendor.o $(OBJ)/$(2)/gpu/runtime.cu.o \
    $(VENDOR_HARNESS) $(CC_HOST) $(call target_objects,$(1))
	$$(call say,LINK) $(CC_LINK) $(LDFLAGS) $$^ $(4) $$(WORKER_LIBS) -o $$@
endef

ifneq ($(filter %-nvidia,$(WORKERS)),)
ifneq ($(CUDA_ROOT),)
$(eval $(call vendor_speed,nvidia,cuda-nvcc$(call cuda_major,$(CUDA_ROOT))-nvidia,\
    $(call nvcc,$(CUDA_ROOT)) $(call nvcc_flags,$(CUDA_ROOT)),$(call cuda_runtime,$(CUDA_ROOT))))
endif
endif

ifneq ($(and $(filter %-amd,$(WORKERS)),$(HIP_OBJ)),)
$(eval $(call vendor_speed,amd,hip-hipcc-amd,$(HIP) $(HIP_FLAGS),$(HIP_LIBS)))
endif

# Under this name, offbench runs its gpu-check command.
$(BIN)/offbench-gpu-check: $(BIN)/offbench
	$(call say,LINK) ln -sf offbench $@

PROGRAMS += $(BIN)/offbench-gpu-check $(GPU_CHECK_PROGRAMS)

.PHONY: gpu-check
gpu-check: all
	$(BIN)/offbench-gpu-check --output $(BUILD)/gpu-check.jsonl $(if $(SANITIZER),--sanitize $(SANITIZER))
