# The emulated workers, the emulation's own tests, and the resolvers with stand-in drivers.
GPU_TESTS := $(TEST_BIN)/gpu
EMULATION := tests/gpu/emulation

ifneq ($(TEST_CLANG),)

EMULATOR := $(call objects,$(addprefix $(EMULATION)/,access.c grid.c memory.c streams.c))
EMULATED_CXX := $(CLANG) -x c++ -std=c++20 -I$(EMULATION)/include $(BASE_CPPFLAGS) $(WARNINGS) \
    -Wno-pass-failed -fno-exceptions -fno-rtti -gline-tables-only $(SANITIZE) \
    -fsanitize-address-use-after-return=never -fsanitize-coverage=func,inline-bool-flag,trace-loads,trace-stores
EMULATED_FLAGS := -O1 -ffp-contract=fast -fno-math-errno
EMULATED_LINK := $(CLANG) --driver-mode=g++ $(SANITIZE) $(LDFLAGS) \
    -Wl,--wrap=__asan_memcpy,--wrap=__asan_memset
EMULATE_cuda := -D__CUDACC__ -include cuda_runtime.h
EMULATE_hip := -D__HIPCC__ -include hip/hip_runtime.h

REPETITION := $(OBJ)/bench/harness/repetition.o
EMULATED_HARNESS := $(filter-out $(REPETITION),$(HARNESS)) $(CLANG_HOST) $(OBJ)/$(EMULATION)/clock.o
LINK_EMULATED_WORKER = $(EMULATED_LINK) -fopenmp -Wl,--wrap=repetition_time $^ $(CLANG_LINK) \
    $(WORKER_LIBS) -o $@

$(OBJ)/$(EMULATION)/repetition.o: $(REPETITION)
	$(call say,COPY) objcopy --redefine-sym clock_seconds=clock_when_idle $< $@

$(OBJ)/$(EMULATION)/hasty-repetition.o: $(OBJ)/$(EMULATION)/repetition.o
	$(call say,COPY) objcopy --redefine-sym job_wait=skip_job_wait $< $@

# $(call emulation,MODEL,TARGET)
define emulation
$(call toolchain_rules,$(OBJ)/emulated-$(1),$(EMULATED_CXX) $(EMULATE_$(1)),$(EMULATED_FLAGS))
EMULATED_$(1) := $(EMULATOR) $(OBJ)/emulated-$(1)/target.o $(OBJ)/emulated-$(1)/gpu/runtime.cu.o
EMULATED_WORKERS += $(GPU_TESTS)/offbench-worker-$(1)-emulated-$(2)
GPU_TEST_PROGRAMS += $(GPU_TESTS)/faults-$(1) $(GPU_TESTS)/reductions-$(1)

$(OBJ)/emulated-$(1)/target.o: $(EMULATION)/target.c $(C_SETTINGS)
	$$(call say,CC) $$(COMPILE_C) $(filter -D%,$(EMULATE_$(1)))

$(OBJ)/emulated-$(1)/tests/%.o: tests/gpu/%.cu $(OBJ)/emulated-$(1)/settings
	$$(call say,KERNEL) $(EMULATED_CXX) $(EMULATE_$(1)) $(EMULATED_FLAGS) -MMD -MP -c $$< -o $$@

$(GPU_TESTS)/faults-$(1) $(GPU_TESTS)/reductions-$(1): $(GPU_TESTS)/%-$(1): \
    $(OBJ)/emulated-$(1)/tests/%.o $$(EMULATED_$(1)) $(OBJ)/tests/gpu/fatal.o
	$$(call say,LINK) $$(EMULATED_LINK) $$^ -o $$@

$(GPU_TESTS)/offbench-worker-$(1)-emulated-$(2): $(EMULATED_HARNESS) $$(EMULATED_$(1)) \
    $(OBJ)/$(EMULATION)/repetition.o $(call gpu_objects,$(OBJ)/emulated-$(1))
	$$(call say,LINK) $$(LINK_EMULATED_WORKER)
endef
$(eval $(call emulation,cuda,nvidia))
$(eval $(call emulation,hip,amd))

$(GPU_TESTS)/hasty-worker: $(EMULATED_HARNESS) $(EMULATED_cuda) \
    $(OBJ)/$(EMULATION)/hasty-repetition.o $(call gpu_objects,$(OBJ)/emulated-cuda)
	$(call say,LINK) $(LINK_EMULATED_WORKER)

$(OBJ)/emulated-cuda/vendor.o: bench/gpu-check/vendor.cu $(OBJ)/emulated-cuda/settings
	$(call say,KERNEL) $(EMULATED_CXX) $(EMULATE_cuda) $(EMULATED_FLAGS) -MMD -MP -c $< -o $@

$(GPU_TESTS)/vendor-speed: $(OBJ)/emulated-cuda/vendor.o $(EMULATED_cuda) $(VENDOR_HARNESS) $(CLANG_HOST)
	$(call say,LINK) $(EMULATED_LINK) -fopenmp $^ $(CLANG_LINK) $(WORKER_LIBS) -o $@

# A worker looks for MPI beside itself.
$(GPU_TESTS)/liboffbench-mpi.so: $(MPI_LIBRARY)
	$(call say,COPY) cp $< $@

.PHONY: emulated
emulated: $(EMULATED_WORKERS) $(if $(MPI_LIBRARY),$(GPU_TESTS)/liboffbench-mpi.so)
GPU_TEST_PROGRAMS += emulated $(GPU_TESTS)/hasty-worker $(GPU_TESTS)/vendor-speed

endif

$(OBJ)/tests/gpu/%.o $(GPU_TESTS)/identify-%: PACKAGES := $(WORKER_PACKAGES)
$(GPU_TESTS)/identify-nvidia: $(call target_objects,nvidia)
$(GPU_TESTS)/identify-amd: $(call target_objects,amd)
$(GPU_TESTS)/identify-nvidia $(GPU_TESTS)/identify-amd: $(call objects,tests/gpu/identify.c tests/gpu/fatal.c)
	$(call say,LINK) $(LINK_C) -ldl

STANDIN = $(CC) $(C_FLAGS) -Wno-unused-parameter -Wno-missing-prototypes -fPIC -shared \
    -Wl,-Bsymbolic,-soname,$(@F) $(filter %.c,$^) -o $@
CUDA_HEADER := $(call cuda_file,$(CUDA_TOOLKITS),include/cuda.h)
FAKE_DRIVERS := $(addprefix $(GPU_TESTS)/drivers/,$(if $(CUDA_HEADER),libcuda.so.1) libhsa-runtime64.so.1)

$(GPU_TESTS)/drivers/libcuda.so.1: $(addprefix tests/gpu/drivers/,cuda.c cuda_memory.c cuda_rest.c cuda.h standin.h)
	$(call say,CC) $(STANDIN) $(if $(CUDA_HEADER),-idirafter $(dir $(CUDA_HEADER)))

$(GPU_TESTS)/drivers/libhsa-runtime64.so.1: $(addprefix tests/gpu/drivers/,hsa.c standin.h)
	$(call say,CC) $(STANDIN) -idirafter $(ROCM_ROOT)/include

GPU_TEST_PROGRAMS += $(GPU_TESTS)/identify-nvidia $(GPU_TESTS)/identify-amd $(FAKE_DRIVERS)

# Where the tests find the tools that read compiled code.
GPU_TOOLS := $(call remember,$(GPU_TESTS)/tools,$(CUDA_TOOLKITS:%=%/bin) $(CLANG_LIB)/../bin)

.PHONY: gpu-tests fake-drivers
fake-drivers: $(FAKE_DRIVERS)
gpu-tests: $(GPU_TEST_PROGRAMS)
TEST_PROGRAMS += gpu-tests
