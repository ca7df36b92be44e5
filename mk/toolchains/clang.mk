# Every clang with an offload runtime: the host model, and OpenMP offload to its CPU devices and to
# GPUs. COMPILER is VERSION:PATH.
MIN_CLANG := 19
# An older runtime finds no device in CUDA 13's cubins (ELF ABI version 8), though the program links.
MIN_CLANG_FOR_CUDA_13 := 21.1.3
CLANG ?= $(call find_versioned,clang)
CLANG_COMPILERS := $(call find_compilers,$(CLANG))

CLANG_FLAGS := $(KERNEL_FLAGS) -fopenmp $(SITE_KERNEL_FLAGS)
# The kernels nest no parallel regions and change no ICVs, and threads share none of their locals.
CLANG_GPU_FLAGS := -foffload-lto -fopenmp-assume-no-thread-state \
    -fopenmp-assume-no-nested-parallelism -fopenmp-cuda-mode
# `requires unified_shared_memory` binds a whole program, so it has a worker of its own.
USM_BENCHMARKS := stream jacobi transfer
LLVM_RUNTIME := -fopenmp -Wl,--push-state,--no-as-needed -lomptarget -Wl,--pop-state

clang_library_directory = $(abspath $(shell $(call get_path,$(1)) -print-resource-dir)/../..)
clang_runtime = $(firstword $(wildcard $(addprefix $(clang_library_directory)/,libomptarget.so */libomptarget.so)))
clang_link_flags = $(foreach directory,$(dir $(clang_runtime)),-L$(directory) -Wl$(comma)-rpath$(comma)$(directory))
clang_host_directory = $(OBJ)/host-clang$(call get_major,$(1))
clang_host = $(call host_objects,$(clang_host_directory))

# The flags that records state, and those that they do not. These take COMPILER, TARGET, and for a
# GPU the directory of a CUDA toolkit or of ROCm's device libraries.
clang_flags_cpu = -fopenmp-targets=$(shell $(call get_path,$(1)) -dumpmachine)
# clang vectorises the inner loop of a combined construct, and then warns about the outer one.
clang_setup_cpu = -DOFFLOAD_TO_CPU -Wno-pass-failed
clang_flags_nvidia = $(addprefix --offload-arch=,$(call cuda_archs,$(3))) $(CLANG_GPU_FLAGS)
# glibc 2.41 declares a 128-bit complex type, which no kernel uses and clang refuses for NVIDIA.
clang_setup_nvidia = -DOFFLOAD_TO_NVIDIA --cuda-path=$(3) -Wno-unknown-cuda-version -D__TC__=__DC__
# A lone reduction has the runtime's code inlined. A limit meant to save compile time denies that to
# a program with many. The last flag, which clang 19 ignores, gives OpenMP the atomic additions of HIP.
clang_flags_amd = $(addprefix --offload-arch=,$(AMD_ARCHS)) $(CLANG_GPU_FLAGS) \
    -Xlinker --offload-opt=-amdgpu-inline-max-bb=0 -munsafe-fp-atomics
clang_setup_amd = -DOFFLOAD_TO_AMD --rocm-device-lib-path=$(3) -Wno-unused-command-line-argument
clang_flags = $(CLANG_FLAGS) $(clang_flags_$(2))
clang_linker = $(call get_path,$(1)) $(clang_flags) $(clang_setup_$(2)) $(clang_link_flags)

probe_clang = $(if $(and $(filter nvidia,$(2)),$(call is_at_least,$(call cuda_version,$(3)),13),\
    $(if $(call is_at_least,$(call get_version,$(1)),$(MIN_CLANG_FOR_CUDA_13)),,unreadable)),\
    its runtime cannot load CUDA 13's code; use clang $(MIN_CLANG_FOR_CUDA_13) or later or add CUDA 12 \
    to CUDA_ROOTS (`make setup` does that),\
    $(call probe_compiler,$(clang_linker) mk/probes/offload.c -lm))

# $(call clang_cpu_worker,COMPILER,TARGET,,FAMILY,FLAGS,BENCHMARKS)
clang_worker_name = $(call name_worker,omp,$(4),$(1),$(2))
define clang_cpu_worker
$(call toolchain_rules,$(OBJ)/$(clang_worker_name),$(call get_path,$(1)) $(KERNEL_C) $(clang_setup_cpu),\
    $(clang_flags) $(5),$(ISAS))
$(call worker,$(clang_worker_name),$(clang_linker),$(clang_host),\
    $(addprefix $(OBJ)/$(clang_worker_name)/omp/,runtime.c.o probe.c.o) \
    $(call kernel_objects,$(OBJ)/$(clang_worker_name),omp.c,$(ISAS),$(6)))
endef

define clang_cpu_workers
$(call worker,$(call name_worker,host,clang,$(1),cpu),$(call get_path,$(1)) -fopenmp $(clang_link_flags),,\
    $(clang_host) $(clang_host_directory)/host/worker.c.o)
$(call clang_cpu_worker,$(1),cpu,,clang)
$(call clang_cpu_worker,$(1),cpu,,clangusm,-DUNIFIED_SHARED_MEMORY,$(USM_BENCHMARKS))
endef

# Takes the same arguments as clang_cpu_worker.
define clang_gpu_worker
$(call driver_alias,$(clang_worker_name),$(2))
$(call modular_worker,$(clang_worker_name),omp,$(call get_path,$(1)) $(KERNEL_C) $(clang_setup_$(2)),\
    $(clang_flags) $(5),$(clang_linker) $(5),$(clang_host),\
    $(call get_path,$(1)) $(clang_link_flags) $(LLVM_RUNTIME),$(6))
endef

define clang_gpu_workers
$(if $(filter amd,$(2)),CLANG_BITCODE += $(3))
$(call clang_gpu_worker,$(1),$(2),$(3),clang)
$(call clang_gpu_worker,$(1),$(2),$(3),clangusm,-DUNIFIED_SHARED_MEMORY,$(USM_BENCHMARKS))
endef

# Without fast-math clang leaves a maximum unvectorised, and warns. That is a finding, not a fault.
clang_host_rules = $(call toolchain_rules,$(clang_host_directory),\
    $(call get_path,$(1)) $(KERNEL_C) -Wno-pass-failed,$(CLANG_FLAGS),$(ISAS))
describe_clang = clang $(call get_version,$(1)) ($(call get_path,$(1)))

# $(call declare_clang_for_gpu,COMPILER,TARGET,DIRECTORIES,REASON_IF_NONE)
declare_clang_for_gpu = $(if $(3),,$(call report_omitted,$(2),omp for $(2) from $(describe_clang): $(4)))\
    $(foreach directory,$(3),$(call declare_worker,clang$(call get_major,$(1))-$(2),$(2),\
    omp for $(2) from $(describe_clang) with $(directory),probe_clang,clang_gpu_workers,$(1),$(directory)))

USABLE_CLANGS :=
declare_clang = $(eval USABLE_CLANGS += $(1))$(eval $(clang_host_rules))\
    $(call declare_worker,clang$(call get_major,$(1))-cpu,cpu,\
    host and omp for cpu from $(describe_clang),probe_clang,clang_cpu_workers,$(1))\
    $(call declare_clang_for_gpu,$(1),nvidia,$(CUDA_TOOLKITS),no CUDA toolkit (CUDA_ROOTS))\
    $(call declare_clang_for_gpu,$(1),amd,$(ROCM_BITCODE),no ROCm device libraries (ROCM_BITCODE))

check_clang = $(if $(call is_at_least,$(call get_version,$(1)),$(MIN_CLANG)),\
    $(if $(clang_runtime),\
    $(if $(filter $(call get_major,$(1)).%,$(USABLE_CLANGS)),another of that major version is in use),\
    it has no libomptarget),\
    versions before $(MIN_CLANG) are not supported)

$(foreach compiler,$(CLANG_COMPILERS),$(if $(strip $(call check_clang,$(compiler))),\
    $(call report_omitted,$(TARGETS),omp from $(call describe_clang,$(compiler)): $(call check_clang,$(compiler))),\
    $(call declare_clang,$(compiler))))
$(if $(CLANG_COMPILERS),,$(call report_omitted,$(TARGETS),omp from clang: none is installed (CLANG)))

# AMD's own clang, which ROCm installs beside hipcc. It finds its own device libraries.
AMDCLANG ?= $(firstword $(wildcard $(ROCM_ROOT)/bin/amdclang $(ROCM_ROOT)/llvm/bin/amdclang))
$(if $(AMDCLANG),$(if $(call find_program,$(AMDCLANG)),,$(error AMDCLANG: there is no $(AMDCLANG))))
amdclang_flags = $(CLANG_FLAGS) $(addprefix --offload-arch=,$(AMD_ARCHS)) -munsafe-fp-atomics \
    $(filter -fopenmp-assume-%,$(CLANG_GPU_FLAGS)) $(AMDCLANGFLAGS)
amdclang_driver = $(AMDCLANG) -Wno-unused-command-line-argument -DOFFLOAD_TO_AMD -DCLANG_VENDOR='"amdclang"'
amdclang_libraries = $(call library_path,$(clang_library_directory)/..)
amdclang_linker = $(AMDCLANG) $(amdclang_flags) $(amdclang_libraries)
probe_amdclang = $(call probe_compiler,$(amdclang_linker) mk/probes/offload.c -lm)

define amdclang_worker
$(call toolchain_rules,$(OBJ)/host-amdclang,$(amdclang_driver) $(KERNEL_C) -Wno-pass-failed,$(CLANG_FLAGS),$(ISAS))
$(call driver_alias,omp-amdclang-amd,amd)
$(call modular_worker,omp-amdclang-amd,omp,$(amdclang_driver) $(KERNEL_C),$(amdclang_flags),\
    $(amdclang_linker),$(call host_objects,$(OBJ)/host-amdclang),$(AMDCLANG) $(amdclang_libraries) $(LLVM_RUNTIME))
endef
$(if $(AMDCLANG),$(call declare_worker,amdclang,amd,omp for amd from $(AMDCLANG),\
    probe_amdclang,amdclang_worker,$(AMDCLANG)))

# The tests, the fuzzers and clang-tidy use the oldest, whose sanitizers `make setup` installs.
TEST_CLANG := $(lastword $(USABLE_CLANGS))
override CLANG := $(call get_path,$(TEST_CLANG))
ifneq ($(TEST_CLANG),)
CLANG_LIB := $(call clang_library_directory,$(TEST_CLANG))
CLANG_LINK := $(call clang_link_flags,$(TEST_CLANG))
CLANG_HOST := $(call clang_host,$(TEST_CLANG))
endif
