# OpenMP and OpenACC, from every GCC that has an offload compiler. COMPILER is VERSION:PATH.
MIN_OFFLOAD_GCC := 12
GCC ?= $(lastword $(CC)) $(call find_versioned,gcc)
GCC_COMPILERS := $(if $(filter nvidia amd,$(TARGETS)),$(call find_compilers,$(GCC)))

GCC_ACCELERATOR_nvidia := nvptx-none
GCC_ACCELERATOR_amd := amdgcn-amdhsa
GCC_PLUGIN_nvidia := libgomp-plugin-nvptx.so.1
GCC_PLUGIN_amd := libgomp-plugin-gcn.so.1
# GCC builds for one architecture. NVIDIA's driver compiles its PTX for that GPU and any later one.
GCC_NVIDIA_ARCH ?= $(firstword $(filter sm_70 sm_75,$(NVIDIA_ARCHS)) sm_80)
GCC_AMD_ARCH ?= $(firstword $(filter gfx90a,$(AMD_ARCHS)) $(AMD_ARCHS))
GCC_ARCH_FLAG_nvidia := -misa=$(GCC_NVIDIA_ARCH)
GCC_ARCH_FLAG_amd := -march=$(GCC_AMD_ARCH)
# The assembler would try the PTX on any ptxas on PATH, which may not know the architecture.
GCC_LINK_FLAGS_nvidia := -foffload-options=-Wa$(comma)--no-verify
GCC_MODEL_FLAG_omp := -fopenmp
GCC_MODEL_FLAG_acc := -fopenacc

# These take COMPILER, TARGET and MODEL.
gcc_flags = $(KERNEL_FLAGS) -foffload=$(GCC_ACCELERATOR_$(2)) \
    -foffload-options=$(GCC_ACCELERATOR_$(2))=$(GCC_ARCH_FLAG_$(2)) $(SITE_KERNEL_FLAGS) $(GCC_MODEL_FLAG_$(3))
# The offload compiler refuses the hardening that distributions turn on, and has its own libm.
gcc_driver = $(call get_path,$(1)) -fcf-protection=none -fno-stack-protector
# GCC 12 keeps its table of target regions in a read-only section, which needs text relocations.
gcc_linker = $(gcc_driver) $(gcc_flags) -fPIC -Wl$(comma)-z$(comma)notext -foffload-options=-lm $(GCC_LINK_FLAGS_$(2)) \
    $(call gcc_rpath,$(call get_path,$(1)))
gcc_mkoffload = $(wildcard $(shell $(call get_path,$(1)) -print-prog-name=accel/$(GCC_ACCELERATOR_$(2))/mkoffload))
gcc_plugin = $(wildcard $(shell $(call get_path,$(1)) -print-file-name=$(GCC_PLUGIN_$(2))))

probe_gcc = $(if $(call is_at_least,$(call get_version,$(1)),$(MIN_OFFLOAD_GCC)),\
    $(if $(gcc_mkoffload),\
    $(if $(gcc_plugin),\
    $(call probe_compiler,$(call gcc_linker,$(1),$(2),omp) mk/probes/offload.c -lm),\
    its runtime lacks $(GCC_PLUGIN_$(2))),\
    it has no offload compiler for $(GCC_ACCELERATOR_$(2)) (GCC)),\
    versions before $(MIN_OFFLOAD_GCC) are not supported)

# The host model must use this compiler's libgomp, which may be older than that of CC.
gcc_host_directory = $(if $(filter $(call get_version,$(1)),$(CC_VERSION)),$(CC_OBJ),$(OBJ)/host-gcc$(call get_major,$(1)))
define gcc_host_rules
GCC_HOST_DIRECTORIES += $(gcc_host_directory)
$(call toolchain_rules,$(gcc_host_directory),$(call get_path,$(1)) $(KERNEL_C),\
    $(KERNEL_FLAGS) -fopenmp $(SITE_KERNEL_FLAGS),$(ISAS))
endef

gcc_worker = $(call modular_worker,$(call name_worker,$(3),gcc,$(1),$(2)),$(3),\
    $(gcc_driver) $(KERNEL_C) -DOFFLOAD_BY_GCC -DOFFLOAD_TO_$(if $(filter amd,$(2)),AMD,NVIDIA),$(gcc_flags),\
    $(gcc_linker),$(call host_objects,$(gcc_host_directory)),$(gcc_linker))

define gcc_workers
GCC_OFFLOADS += $(gcc_mkoffload)
$(if $(filter $(gcc_host_directory),$(CC_OBJ) $(GCC_HOST_DIRECTORIES)),,$(gcc_host_rules))
$(call gcc_worker,$(1),$(2),omp)
$(call gcc_worker,$(1),$(2),acc)
endef

$(foreach compiler,$(GCC_COMPILERS),$(foreach target,nvidia amd,\
    $(call declare_worker,gcc$(call get_major,$(compiler))-$(target),$(target),\
    omp and acc for $(target) from GCC $(call get_version,$(compiler)) ($(call get_path,$(compiler))),\
    probe_gcc,gcc_workers,$(compiler))))

$(BUILD)/tidy/bench/models/acc/%: TIDY_FLAGS += -D_OPENACC -idirafter $(shell $(CC) -print-file-name=include)
