# Workers whose offloaded kernels are in a shared library for each benchmark: see
# bench/harness/modules.h.
MODULES := $(BUILD)/lib/offbench
# All that a module may call in the worker. Exporting every symbol could interpose those of MPI.
MODULE_IMPORTS := $(addprefix -Xlinker --export-dynamic-symbol=,\
    kernels_register offload_register_probe)

# $(call module,WORKER,NAME,LINKER,OBJECTS)
define module
MODULES_$(1) += $(MODULES)/$(1)/$(2).so
$(MODULES)/$(1)/$(2).so: $(4)
	$$(call say,LINK) $(3) -fPIC -shared $(LDFLAGS) $$^ -lm -o $$@

endef

# $(call modular_worker,WORKER,MODEL,COMPILER,FLAGS,MODULE_LINKER,HOST_MODEL_OBJECTS,LINKER[,BENCHMARKS])
# With LLVM, LINKER must not offload: even an empty device image would start the runtime before main.
define modular_worker
$(call toolchain_rules,$(OBJ)/$(1),$(3) -fPIC -DMODULE_DIRECTORY='"$(1)"',$(4))
$(foreach benchmark,$(or $(8),$(BENCHMARKS)),$(if $(strip $(call kernel_objects,$(OBJ)/$(1),$(2).c,,$(benchmark))),\
$(call module,$(1),$(benchmark),$(5),$(call kernel_objects,$(OBJ)/$(1),$(2).c,,$(benchmark)))))
$(if $(filter omp,$(2)),$(call module,$(1),probe,$(5),$(OBJ)/$(1)/omp/probe.c.o))
$(call worker,$(1),$(7) $(MODULE_IMPORTS),$(6),$(OBJ)/$(1)/$(2)/runtime.c.o,,\
    $(call kernel_objects,$(OBJ)/$(1),$(2).c,,$(8)))
$(BIN)/offbench-worker-$(1): | $$(MODULES_$(1))
endef

# LLVM's runtime opens a driver by its unversioned name, which containers and hosts without development
# files lack, and which a toolkit's stub can shadow. The empty module `driver` has that soname and
# depends on the real driver, so the runtime finds the driver's symbols through it.
DRIVER_nvidia := libcuda.so
DRIVER_amd := libhsa-runtime64.so
# $(call driver_alias,WORKER,TARGET)
define driver_alias
$(OBJ)/$(1)/driver-stub.so:
	$$(call say,LINK) $(CC) -shared -nostdlib -Wl,-soname,$(DRIVER_$(2)).1 -x c /dev/null -o $$@
$(call module,$(1),driver,$(CC) -Wl$(comma)-soname$(comma)$(DRIVER_$(2))$(comma)--no-as-needed,$(OBJ)/$(1)/driver-stub.so)
endef

# $(call install_modules,PREFIX)
install_modules = set -e; $(foreach name,$(WORKERS),$(if $(MODULES_$(name)),\
    install -D -m 644 -t "$(1)/lib/offbench/$(name)" $(MODULES_$(name));))
