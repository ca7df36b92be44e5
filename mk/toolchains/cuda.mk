# The cuda model, from the first usable toolkit of each major version in CUDA_ROOTS.
NVCC_CCBIN ?= $(call find_versioned,g++)
NVCC_HOSTS = $(eval NVCC_HOSTS := $(call find_compilers,$(NVCC_CCBIN)))$(NVCC_HOSTS)

# Machine code for each architecture, and the last one's PTX for GPUs that are newer still.
virtual = $(patsubst sm_%,compute_%,$(1))
gencode = $(foreach arch,$(1),-gencode=arch=$(call virtual,$(arch))$(comma)code=$(arch)) \
    -gencode=arch=$(call virtual,$(lastword $(1)))$(comma)code=$(call virtual,$(lastword $(1)))

# nvcc's defaults are the policy of KERNEL_FLAGS: IEEE arithmetic, with fused multiply-adds.
nvcc_flags = -O3 $(call gencode,$(call cuda_archs,$(1))) $(NVCCFLAGS)
# $(call nvcc_driver,ROOT,HOST_COMPILER)
nvcc_driver = $(1)/bin/nvcc -ccbin=$(2) -std=c++20 -Wno-deprecated-gpu-targets -isystem mk/toolchains/cuda-glibc
# Without a seed, which older toolkits do not take, nvcc puts its process id into symbols.
nvcc_seed = $(if $(shell $(1)/bin/nvcc --help | grep -e --frandom-seed),--frandom-seed=$$(@:$(OBJ)/%=%))
nvcc = $(call nvcc_driver,$(1),$(nvcc_host_$(1))) $(filter -I% -D%,$(BASE_CPPFLAGS)) \
    $(addprefix -Xcompiler=,$(filter -f%,$(BASE_CPPFLAGS)) -Wall -Wextra -Wno-unknown-pragmas \
    -Wno-missing-field-initializers) $(if $(WERROR),-Werror=all-warnings) $(call nvcc_seed,$(1))

# nvcc has its own escape for a comma in a definition, so it cannot be given KERNEL_FLAGS.
state_flags = -DNVCC_FLAGS='"$(subst $(comma),\$(comma),$(strip $(call nvcc_flags,$(1))))"'

# $(call probe_nvcc,ROOT): sets nvcc_host_ROOT to the newest host compiler that the toolkit accepts,
# or gives the reason that the last was refused.
probe_nvcc = $(eval NVCC_ERROR := none is installed)$(foreach host,$(NVCC_HOSTS),$(if $(nvcc_host_$(1)),,\
    $(eval NVCC_ERROR := $$(call probe_compiler,$$(call nvcc_driver,$(1),$(call get_path,$(host))) \
        $$(NVCCFLAGS) -arch=$(firstword $(call cuda_archs,$(1))) -c mk/probes/kernel.cu))\
    $(if $(NVCC_ERROR),,$(eval nvcc_host_$(1) := $(call get_path,$(host))))))\
    $(if $(NVCC_ERROR),no usable host compiler (NVCC_CCBIN): $(NVCC_ERROR))

# $(call cuda_worker,ROOT,TARGET,NAME). The frameworks and gpu-check use the first, CUDA_ROOT.
CUDA_ROOT :=
define cuda_worker
CUDA_ROOT := $(or $(CUDA_ROOT),$(1))
$(call toolchain_rules,$(OBJ)/$(3),$(call nvcc,$(1)) $(call state_flags,$(1)),$(call nvcc_flags,$(1)))
$(call worker,$(3),$(CC_LINK),$(CC_HOST),$(call gpu_objects,$(OBJ)/$(3)),$(call cuda_runtime,$(1)))
$(call report_found,$(3) has the host compiler $(nvcc_host_$(1)))
$(foreach arch,$(filter-out $(call cuda_archs,$(1)),$(NVIDIA_ARCHS)),\
    $(call report_omitted,nvidia,$(arch) in $(3): its toolkit lacks that architecture))
endef

cuda_major = $(call get_major,$(call cuda_version,$(1)))
$(foreach root,$(CUDA_TOOLKITS),$(foreach name,cuda-nvcc$(call cuda_major,$(root))-nvidia,\
    $(call declare_worker,$(name),nvidia,cuda from CUDA $(call cuda_version,$(root)) ($(root)),\
    probe_nvcc,cuda_worker,$(root),$(name))))

ifeq ($(CUDA_TOOLKITS),)
$(call report_omitted,nvidia,cuda: no CUDA toolkit (CUDA_ROOTS) for $(NVIDIA_ARCHS) (NVIDIA_ARCHS))
endif
