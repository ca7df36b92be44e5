# The workers. Each file in mk/toolchains declares those that its compiler can build.
include bench/benchmarks/benchmarks.mk

MPICC ?= mpicc
WORKER_PACKAGES := jansson hwloc

# One floating-point policy for every model: IEEE arithmetic, with fused multiply-adds.
KERNEL_FLAGS := -O3 -ffp-contract=fast -fno-math-errno
SITE_KERNEL_FLAGS := $(filter-out -O% -g%,$(CFLAGS)) $(KERNEL_CFLAGS)

MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
ISAS_x86_64 := sse2 avx2 avx512
ISAS_aarch64 := neon sve
ISAS := $(ISAS_$(MACHINE))
ISA_FLAGS_avx2 := -mavx2 -mfma
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512dq -mavx512vl -mavx512bw \
    -mprefer-vector-width=512
ISA_FLAGS_sve := -march=armv8.2-a+sve

BENCHMARKS ?= $(foreach row,$(BENCHMARK_TABLE),$(firstword $(subst :, ,$(row))))
precisions_of = $(filter 32 64,$(subst :, ,$(filter $(1):%,$(BENCHMARK_TABLE))))

# $(call kernel_objects,FOLDER,FILE[,ISAS[,BENCHMARKS]]): an object for each benchmark that has
# FILE, in each precision and instruction set, as FOLDER/fBITS-ISA/BENCHMARK/FILE.o.
kernel_objects = $(foreach benchmark,$(filter $(BENCHMARKS),$(or $(4),$(BENCHMARKS))),\
    $(foreach bits,$(call precisions_of,$(benchmark)),$(foreach isa,$(or $(3),any),\
    $(patsubst bench/benchmarks/%,$(1)/f$(bits)-$(isa)/%.o,\
    $(wildcard bench/benchmarks/$(benchmark)/$(2))))))

# $(call toolchain_rules,FOLDER,COMPILER,FLAGS[,ISAS]): how FOLDER's kernels and runtimes are
# compiled. FLAGS are what the record states, and a change to them or to COMPILER rebuilds FOLDER.
define kernel_rule
$(1)/f$(4)-$(5)/%.o: bench/benchmarks/% $(1)/settings
	$$(call say,KERNEL) $(2) $(3) $(ISA_FLAGS_$(5)) -DREAL_BITS=$(4) -DKERNEL_SUFFIX=_f$(4)_$(5) \
	    $(if $(filter-out any,$(5)),-DKERNEL_ISA='"$(5)"' -DKERNEL_ISA_FLAGS='"$(ISA_FLAGS_$(5))"') \
	    -MMD -MP -MF $$@.d -c $$< -o $$@

endef
define toolchain_rules
$(if $(call remember,$(1)/settings,$(filter-out -Werror%,$(2)) $(3)),)
$(foreach bits,32 64,$(foreach isa,$(or $(4),any),$(call kernel_rule,$(1),$(2),$(3),$(bits),$(isa))))
$(1)/%.o: bench/models/% $(1)/settings
	$$(call say,MODEL) $(2) $(3) -DKERNEL_FLAGS='"$(subst $(comma),\054,$(strip $(3)))"' \
	    -MMD -MP -MF $$@.d -c $$< -o $$@
endef
# The compilers under test may be older than CC.
KERNEL_C := -std=gnu17 $(BASE_CPPFLAGS) $(C_WARNINGS)

# The host model, which every worker holds, built by the compiler whose OpenMP runtime it links.
host_objects = $(1)/host/threads.c.o $(1)/host/runtime.c.o $(call kernel_objects,$(1),host*.c,$(ISAS))

# What is not timed is built once, by CC. The references in it must never see fast-math.
HARNESS_SOURCES := $(filter-out %/mpi_calls.c,$(wildcard bench/harness/*.c)) \
    $(addprefix bench/models/host/,limits.c machine.c pages.c)
MODEL_FILES := host% omp% acc% occa%
reference_sources = $(filter-out $(addprefix bench/benchmarks/$(1)/,$(MODEL_FILES)),\
    $(wildcard bench/benchmarks/$(1)/*.c))
REFERENCES := $(foreach benchmark,$(BENCHMARKS),$(foreach bits,$(call precisions_of,$(benchmark)),\
    $(patsubst bench/benchmarks/%,$(OBJ)/reference/f$(bits)/%.o,$(call reference_sources,$(benchmark)))))
HARNESS := $(call objects,$(HARNESS_SOURCES)) $(REFERENCES)
target_objects = $(call objects,$(wildcard bench/models/targets/$(1)*.c))

$(OBJ)/bench/harness/%.o $(OBJ)/bench/models/%.o $(OBJ)/reference/%.o \
$(OBJ)/sanitized/bench/harness/%.o $(OBJ)/sanitized/bench/models/%.o: PACKAGES := $(WORKER_PACKAGES)

define reference_rule
$(OBJ)/reference/f$(1)/%.o: bench/benchmarks/% $(C_SETTINGS)
	$$(call say,CC) $$(COMPILE_C) -MF $$@.d -O3 -fno-fast-math -ffp-contract=off -fno-math-errno -DREAL_BITS=$(1)
endef
$(foreach bits,32 64,$(eval $(call reference_rule,$(bits))))

# $(call model_objects,DIRECTORY,MODEL): a model that is written in C, for a GPU.
model_objects = $(1)/$(2)/runtime.c.o $(if $(filter omp,$(2)),$(1)/omp/probe.c.o) $(call kernel_objects,$(1),$(2).c)

# $(call worker,MODEL-COMPILER-TARGET,LINKER,HOST_MODEL_OBJECTS,OBJECTS[,LIBRARIES[,KERNEL_INPUTS]])
# KERNEL_INPUTS are the objects or sources of kernels that the executable loads at run time.
WORKER_LIBS = $(call package_libs,$(WORKER_PACKAGES)) -lm -ldl -pthread $(LDLIBS)
define worker
AVAILABLE_WORKERS += $(1)
$(OBJ)/$(1)/revisions.c: $(REFERENCES) $(4) $(6) scripts/kernel-revisions \
    $(foreach benchmark,$(HYBRID_BENCHMARKS),$(foreach object,$(3),$(if $(findstring /$(benchmark)/,$(object)),$(object))))
	$$(call say,DIGEST) scripts/kernel-revisions '$(CC)' '$(BENCHMARKS)' $$(filter %.o bench/%,$$^) >$$@
$(OBJ)/$(1)/revisions.o: $(OBJ)/$(1)/revisions.c
	$$(call say,CC) $(CC) $(C_FLAGS) -c $$< -o $$@
$(BIN)/offbench-worker-$(1): $(HARNESS) $(call target_objects,$(lastword $(subst -, ,$(1)))) $(3) $(4) \
    $(OBJ)/$(1)/revisions.o
	$$(call say,LINK) $(2) $(LDFLAGS) $$^ $(5) $$(WORKER_LIBS) -o $$@
endef

include mk/modules.mk mk/vendors.mk mk/frameworks.mk mk/toolchains/cc.mk \
    $(filter-out %/cc.mk,$(sort $(wildcard mk/toolchains/*.mk)))

WORKERS ?= $(filter $(addprefix %-,$(TARGETS)),$(AVAILABLE_WORKERS))
WORKER_PROGRAMS := $(WORKERS:%=$(BIN)/offbench-worker-%)

MPI_LIBRARY := $(if $(call find_program,$(MPICC)),$(BIN)/liboffbench-mpi.so)
$(BIN)/liboffbench-mpi.so: bench/harness/mpi_calls.c $(call remember,$(OBJ)/mpi,$(call find_program,$(MPICC)))
	$(call say,MPICC) OMPI_CC='$(CC)' MPICH_CC='$(CC)' $(MPICC) $(C_FLAGS) -fPIC -shared -MMD -MP -MF $(OBJ)/mpi.d $(LDFLAGS) $< -ldl -o $@

PROGRAMS += $(WORKER_PROGRAMS) $(MPI_LIBRARY)
TIDY_FLAGS += -fopenmp -DOFFLOAD_TO_CPU \
    $(if $(MPI_LIBRARY),$(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show))))

$(if $(MPI_LIBRARY),$(call report_found,MPI: $(call find_program,$(MPICC))),\
    $(call report_omitted,$(TARGETS),MPI: no $(MPICC) (MPICC)))

.PHONY: workers config
all: workers
workers: $(WORKER_PROGRAMS) $(MPI_LIBRARY)
	@:$(info Workers: $(WORKERS))$(call print_report,$(OMITTED_REPORT))

config:
	@:$(call print_report,$(FOUND_REPORT))$(info Workers: $(WORKERS))$(call print_report,$(OMITTED_REPORT))
