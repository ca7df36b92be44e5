# What Kokkos, RAJA and OCCA share. Each installed copy gives the worker of its back end.
target_of_serial := cpu
target_of_openmp := cpu
target_of_cuda := nvidia
target_of_hip := amd

# It must use the OpenMP runtime of CC, whose host model the worker links.
FRAMEWORK_CXX ?= $(CXX)

# $(call backend_in,HEADER,PATTERN): the first back end whose macro HEADER defines. % in PATTERN
# stands for its name.
backend_in = $(firstword $(foreach name,cuda hip openmp,$(if $(shell grep -iE \
    '^.define +$(subst %,$(name),$(2)) *$$' $(1)),$(name))) serial)
# $(call header_of,VARIABLE,ROOT,PATHS)
header_of = $(or $(firstword $(wildcard $(addprefix $(2)/include/,$(3)))),\
    $(error $(1): there is no $(2)/include/$(firstword $(3))))
library_path = $(foreach folder,$(wildcard $(addsuffix /lib,$(1)) $(addsuffix /lib64,$(1))),\
    -L$(abspath $(folder)) -Wl$(comma)-rpath$(comma)$(abspath $(folder)))
backend_macros = -DBACKEND='"$(1)"' $(if $(filter serial,$(1)),-DSERIAL_BACKEND) \
    $(if $(filter cpu,$(target_of_$(1))),-DCPU_KERNELS)

# For each target: the compiler's name, its command, the flags that records state, and libraries.
cxx_name_cpu = gcc
cxx_cpu = $(FRAMEWORK_CXX) -std=$(strip $(1)) $(BASE_CPPFLAGS) $(filter-out -Wshadow,$(WARNINGS))
cxx_flags_cpu = $(KERNEL_FLAGS) -fopenmp $(SITE_KERNEL_FLAGS)
cxx_libs_cpu = -lstdc++
cxx_isas_cpu = $(ISAS)
cxx_found_cpu = $(call find_program,$(FRAMEWORK_CXX))

cxx_name_nvidia = nvcc
cxx_nvidia = $(call nvcc,$(CUDA_ROOT)) -x cu -Xcompiler=-fopenmp \
    -Xcompiler=-Wno-missing-field-initializers \
    -DNVCC_FLAGS='"$(subst $(comma),\$(comma),$(strip $(2)))"'
cxx_flags_nvidia = -O3 $(or $(1),$(call gencode,$(call cuda_archs,$(CUDA_ROOT)))) \
    --extended-lambda --expt-relaxed-constexpr $(NVCCFLAGS)
cxx_libs_nvidia = $(call cuda_runtime,$(CUDA_ROOT)) -Wl,--as-needed \
    $(call cuda_file,$(CUDA_ROOT),lib*/stubs/libcuda.so)
cxx_found_nvidia = $(CUDA_ROOT)

cxx_name_amd = hipcc
cxx_amd = $(HIP) -x hip -fopenmp
cxx_flags_amd = $(if $(1),$(HIP_KERNEL_FLAGS) $(1) $(HIPCCFLAGS),$(HIP_FLAGS))
cxx_libs_amd = $(HIP_LIBS)
cxx_found_amd = $(HIP)

# Of the copies of an inline function, the linker keeps the first: it must run on any processor.
by_isa = $(foreach isa,any $(ISAS),$(foreach object,$(1),$(if $(findstring -$(isa)/,$(object)),$(object))))

# $(call framework_rules,MODEL,BACKEND,TARGET,NAME,STANDARD,CPPFLAGS,LIBRARIES,FLAGS)
define framework_rules
$(call toolchain_rules,$(OBJ)/$(4),$(call cxx_$(3),$(5),$(8)) $(6) $(call backend_macros,$(2)),$(8),$(cxx_isas_$(3)))
$(call worker,$(4),$(CC_LINK),$(CC_HOST),$(OBJ)/$(4)/$(1)/runtime.cpp.o \
    $(call by_isa,$(call kernel_objects,$(OBJ)/$(4),$(1).cpp,$(cxx_isas_$(3)))),$(7) $(cxx_libs_$(3)))
endef

# $(call framework_worker,RULES,MODEL,BACKEND,STANDARD,CPPFLAGS,LIBRARIES[,ARCHITECTURE_FLAGS])
framework_worker = $(foreach target,$(filter $(TARGETS),$(target_of_$(3))),$(foreach name,$(2)-$(cxx_name_$(target))-$(target),\
    $(if $(filter $(name),$(AVAILABLE_WORKERS)),$(error two copies of $(2) would both make $(name)))\
    $(if $(cxx_found_$(target)),\
    $(eval $(call $(1),$(2),$(3),$(target),$(name),$(4),$(5),$(6),$(call cxx_flags_$(target),$(7)))),\
    $(call report_omitted,$(target),$(name): no compiler for its $(3) back end))))
