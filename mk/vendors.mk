# Where NVIDIA's and AMD's toolkits are, and which GPUs every model is built for.
NVIDIA_ARCHS ?= sm_70 sm_80 sm_90
AMD_ARCHS ?= gfx90a

# nvcc on PATH is often a script or a link, so it is asked where it lives.
ifeq ($(origin CUDA_ROOTS),undefined)
CUDA_ROOTS := $(wildcard $(TOOLS)/cuda12 $(TOOLS)/cuda13) $(abspath $(shell \
    nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's|.* _HERE_=\(.*\)|\1/..|p'))
else
$(foreach root,$(CUDA_ROOTS),$(if $(wildcard $(root)/bin/nvcc),,\
    $(error CUDA_ROOTS: there is no $(root)/bin/nvcc)))
endif

# $(call cuda_archs,ROOT): those that the toolkit knows. CUDA 13 no longer has the V100's.
cuda_archs = $(filter $(shell $(1)/bin/nvcc --list-gpu-code),$(NVIDIA_ARCHS))
cuda_version = $(shell $(1)/bin/nvcc --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
# $(call cuda_file,ROOTS,PATH): in NVIDIA's layout, conda's or Debian's.
cuda_file = $(firstword $(wildcard $(foreach root,$(1),$(root)/$(2) $(root)/targets/*/$(2))))
cuda_runtime = $(or $(call cuda_file,$(1),lib*/libcudart_static.a),-lcudart_static) -lrt -lstdc++

CUDA_TOOLKITS := $(strip $(foreach root,$(CUDA_ROOTS),\
    $(if $(wildcard $(root)/bin/nvcc),$(if $(call cuda_archs,$(root)),$(root)))))

NVTX := $(call cuda_file,$(CUDA_TOOLKITS),include/nvtx3)
$(OBJ)/bench/models/targets/nvidia.o: EXTRA_CFLAGS := $(if $(NVTX),-idirafter $(dir $(NVTX)))
$(OBJ)/bench/models/targets/nvidia.o: $(call remember,$(OBJ)/nvtx,$(or $(NVTX),none))

HIPCC ?= $(or $(call find_program,hipcc),/opt/rocm/bin/hipcc)
ROCM_ROOT := $(abspath $(dir $(realpath $(call find_program,$(HIPCC))))..)
# Each clang takes the first of these that it can read.
ROCM_BITCODE ?= $(wildcard $(ROCM_ROOT)/amdgcn/bitcode /opt/rocm*/amdgcn/bitcode \
    /usr/lib/*/amdgcn/bitcode /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode)

$(OBJ)/bench/models/targets/amd.o: EXTRA_CFLAGS := -DAMD_ARCHS='"$(AMD_ARCHS)"'
$(OBJ)/bench/models/targets/amd.o: $(call remember,$(OBJ)/amd-archs,$(AMD_ARCHS))

# $(call gpu_objects,DIRECTORY): the cuda or hip model, from the one source.
gpu_objects = $(1)/gpu/runtime.cu.o $(call kernel_objects,$(1),gpu*.cu)

# $(call name_worker,MODEL,COMPILER,VERSION,TARGET): the newest usable version of a compiler, which
# is declared first, has a name without a version.
name_worker = $(1)-$(2)$(if $(filter $(1)-$(2)-$(4),$(AVAILABLE_WORKERS)),$(call get_major,$(3)))-$(4)

# $(call declare_worker,KEY,TARGET,DESCRIPTION,FAILURE_FUNCTION,RULES_FUNCTION,COMPILER[,ARGUMENT])
# Unless a worker with KEY exists, calls both functions with COMPILER, TARGET and ARGUMENT. If the
# first gives a reason, reports it; otherwise evaluates the second.
declare_worker = $(if $(filter $(2),$(TARGETS)),$(if $(filter $(1),$(DECLARED_KEYS)),,\
    $(eval FAILURE := $$(strip $$(call $(strip $(4)),$(strip $(6)),$(2),$(strip $(7)))))\
    $(if $(FAILURE),$(call report_omitted,$(2),$(3): $(FAILURE)),\
    $(eval DECLARED_KEYS += $(1))$(call report_found,$(3))\
    $(eval $(call $(strip $(5)),$(strip $(6)),$(2),$(strip $(7)))))))
