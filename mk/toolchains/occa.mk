# The occa model, from each installation in OCCA_ROOT.
OKL_SOURCES := $(wildcard bench/benchmarks/*/occa.okl)
JIT_SOURCES := $(wildcard bench/models/*.h) bench/models/host/vector.h \
    $(addprefix bench/models/occa/,loops.okl prelude.h) \
    $(OKL_SOURCES) $(wildcard $(OKL_SOURCES:occa.okl=*.h))

# A worker carries the text that it compiles, so it needs no source tree beside it.
$(OBJ)/jit_sources.c: $(JIT_SOURCES)
	$(call say,EMBED) printf '%s\n' 'const struct { const char *path, *text; } jit_sources[] = {' \
	    $(call embed_files,$^,strip) '{}};' >$@

jit_compiler_cpu = $(call find_program,$(FRAMEWORK_CXX))
jit_compiler_nvidia = $(abspath $(CUDA_ROOT))/bin/nvcc
jit_compiler_amd = $(call find_program,$(HIPCC))
# OCCA adds the architecture of the GPU at hand.
jit_flags_cpu = $(cxx_flags_cpu)
jit_flags_nvidia = -O3 -ccbin=$(nvcc_host_$(CUDA_ROOT)) $(NVCCFLAGS)
jit_flags_amd = $(HIP_KERNEL_FLAGS) $(HIPCCFLAGS)
# Without an architecture, hipcc looks for a GPU even to compile host code.
host_code_flags_amd = --offload-arch=$(firstword $(AMD_ARCHS))

# Takes the arguments of framework_rules. The C files only launch; what records state is the JIT's.
define occa_rules
$(call toolchain_rules,$(OBJ)/$(4),$(CC) $(KERNEL_C) $(6) -Wno-strict-prototypes $(call backend_macros,$(2)) \
    -DJIT_COMPILER='"$(jit_compiler_$(3))"',-O2 -fopenmp,$(cxx_isas_$(3)))
$(call toolchain_rules,$(OBJ)/$(4)-jit,$(call cxx_$(3),$(5),$(jit_flags_$(3))) $(6) \
    $(host_code_flags_$(3)) $(call backend_macros,$(2)),$(jit_flags_$(3)))
$(call worker,$(4),$(CC_LINK),$(CC_HOST) $(OBJ)/jit_sources.c,$(OBJ)/$(4)-jit/occa/built_in.cpp.o \
    $(addprefix $(OBJ)/$(4)/occa/,runtime.c.o jit.c.o launch.c.o) \
    $(call kernel_objects,$(OBJ)/$(4),occa.c,$(cxx_isas_$(3))),$(7) $(cxx_libs_$(3)),$(JIT_SOURCES))
endef

occa_backend = $(call backend_in,$(call header_of,OCCA_ROOT,$(1),occa/defines/compiledDefines.hpp),OCCA_%_ENABLED +1)

$(foreach root,$(OCCA_ROOT),$(call framework_worker,occa_rules,occa,$(call occa_backend,$(root)),c++17,\
    -isystem $(root)/include -DINSTALLED_OCCA='"$(abspath $(root))/"',$(call library_path,$(root)) -locca))

$(if $(OCCA_ROOT),,$(call report_omitted,$(TARGETS),occa: no installed copy (OCCA_ROOT)))
