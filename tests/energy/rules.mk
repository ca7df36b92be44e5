# A rig for each target, and stand-ins for the vendors' monitoring libraries.
ENERGY_TESTS := $(TEST_BIN)/energy
RIG := $(ENERGY_TESTS)/offbench-worker-cuda-rig
RIGS := $(RIG)-cpu $(RIG)-nvidia $(RIG)-amd

$(OBJ)/tests/energy/%.o $(RIGS) $(ENERGY_TESTS)/steady-worker: PACKAGES := $(WORKER_PACKAGES)
$(foreach target,cpu nvidia amd,$(eval $(RIG)-$(target): $(call target_objects,$(target))))
$(RIGS): $(call objects,tests/energy/rig.c $(filter-out %/clock.c,$(HARNESS_SOURCES))) \
    $(addprefix $(CC_OBJ)/host/,threads.c.o runtime.c.o)
	$(call say,LINK) $(LINK_C) -fopenmp -ldl -Wl,--export-dynamic-symbol=rig_joules \
	    -Wl,--wrap=pthread_create,--wrap=pthread_join,--wrap=usleep

$(ENERGY_TESTS)/steady-worker: $(OBJ)/tests/energy/steady.o $(HARNESS) $(call target_objects,cpu) \
    $(CC_HOST) $(CC_OBJ)/host/worker.c.o
	$(call say,LINK) $(LINK_C) -fopenmp -ldl -Wl,--wrap=meters_add_packages

NVML_HEADER := $(call cuda_file,$(CUDA_TOOLKITS),include/nvml.h)
METER_HEADERS := tests/energy/rig.h tests/gpu/drivers/standin.h

$(ENERGY_TESTS)/libraries/libnvidia-ml.so.1: tests/energy/nvml.c $(METER_HEADERS)
	$(call say,CC) $(STANDIN) -lm $(if $(NVML_HEADER),-idirafter $(dir $(NVML_HEADER)))

$(ENERGY_TESTS)/libraries/libamd_smi.so.27: tests/energy/amd_smi.c bench/models/targets/amd_smi.h \
    $(METER_HEADERS)
	$(call say,CC) $(STANDIN) -lm

# A worker looks for MPI beside itself, and the command for workers.
$(ENERGY_TESTS)/offbench $(ENERGY_TESTS)/liboffbench-mpi.so: $(ENERGY_TESTS)/%: $(BIN)/%
	$(call say,COPY) cp $< $@

.PHONY: energy-tests
energy-tests: $(RIGS) $(addprefix $(ENERGY_TESTS)/,steady-worker offbench) \
    $(if $(MPI_LIBRARY),$(ENERGY_TESTS)/liboffbench-mpi.so) \
    $(addprefix $(ENERGY_TESTS)/libraries/,$(if $(NVML_HEADER),libnvidia-ml.so.1) libamd_smi.so.27)
energy-tests: fake-drivers
TEST_PROGRAMS += energy-tests
