# The omp kernels that are written for GPUs, on clang's CPU devices, where they can be run.
ifneq ($(filter omp-clang-cpu,$(WORKERS)),)
GPU_KERNELS_OBJ := $(OBJ)/omp-gpu-kernels
GPU_KERNELS_FLAGS := $(CLANG_FLAGS) -fopenmp-targets=$(shell $(CLANG) -dumpmachine)
$(eval $(call toolchain_rules,$(GPU_KERNELS_OBJ),\
    $(CLANG) $(KERNEL_C) -DOFFLOAD_TO_CPU -DGPU_KERNELS_ON_CPU -Wno-pass-failed,$(GPU_KERNELS_FLAGS)))

TEST_PROGRAMS += $(TEST_BIN)/omp-gpu-kernels
$(TEST_BIN)/omp-gpu-kernels: $(HARNESS) $(call target_objects,cpu) $(CLANG_HOST) \
    $(call model_objects,$(GPU_KERNELS_OBJ),omp)
	$(call say,LINK) $(CLANG) $(GPU_KERNELS_FLAGS) $(LDFLAGS) $^ $(CLANG_LINK) $(WORKER_LIBS) -o $@
endif

# Prints what tests/benchmarks/faults.py links a faulty worker from.
.PHONY: harness-objects
harness-objects:
	@echo $(abspath $(call objects,$(HARNESS_SOURCES)) $(call target_objects,cpu) \
	    $(addprefix $(CC_OBJ)/host/,threads.c.o runtime.c.o worker.c.o)) $(WORKER_LIBS)
