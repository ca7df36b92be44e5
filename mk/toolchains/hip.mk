# The hip model.
# hipcc would choose NVIDIA on a machine that has nvcc.
HIP_DRIVER := HIP_PLATFORM=amd $(call find_program,$(HIPCC)) -std=c++20 -fPIC
# Without the flag an atomic addition is a loop. The instruction is safe in memory from hipMalloc.
HIP_KERNEL_FLAGS := $(KERNEL_FLAGS) -munsafe-fp-atomics
HIP_FLAGS := $(HIP_KERNEL_FLAGS) $(addprefix --offload-arch=,$(AMD_ARCHS)) $(HIPCCFLAGS)
HIP_LIBS := $(if $(wildcard $(ROCM_ROOT)/lib/libamdhip64.so),\
    -L$(ROCM_ROOT)/lib -Wl$(comma)-rpath$(comma)$(ROCM_ROOT)/lib) -lamdhip64 -lstdc++

probe_hipcc = $(if $(call find_program,$(HIPCC)),\
    $(call probe_compiler,$(HIP_DRIVER) $(HIP_FLAGS) -c mk/probes/kernel.cu),no hipcc (HIPCC))

define hip_worker
HIP := $(HIP_DRIVER) $(BASE_CPPFLAGS) $(WARNINGS)
HIP_OBJ := $(OBJ)/hip-hipcc-amd
$(call toolchain_rules,$(OBJ)/hip-hipcc-amd,$(HIP_DRIVER) $(BASE_CPPFLAGS) $(WARNINGS),$(HIP_FLAGS))
$(call worker,hip-hipcc-amd,$(CC_LINK),$(CC_HOST),$(call gpu_objects,$(OBJ)/hip-hipcc-amd),$(HIP_LIBS))
endef

$(call declare_worker,hip,amd,hip from $(HIPCC),probe_hipcc,hip_worker)
