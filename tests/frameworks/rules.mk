# OpenACC's kernels on the host, where they can be run. They are the frameworks' items for GPUs too.
ACC_ON_HOST := $(CC) -fopenacc -foffload=disable
$(eval $(call toolchain_rules,$(OBJ)/acc-on-host,$(ACC_ON_HOST) $(KERNEL_C) -DACC_ON_HOST,$(KERNEL_FLAGS)))

TEST_PROGRAMS += $(TEST_BIN)/acc-on-host $(if $(MPI_LIBRARY),$(TEST_BIN)/liboffbench-mpi.so)
$(TEST_BIN)/liboffbench-mpi.so: $(MPI_LIBRARY)
	$(call say,COPY) cp $< $@
$(TEST_BIN)/acc-on-host: $(HARNESS) $(call target_objects,cpu) $(CC_HOST) \
    $(call model_objects,$(OBJ)/acc-on-host,acc)
	$(call say,LINK) $(CC_LINK) -fopenacc -foffload=disable $(LDFLAGS) $^ $(WORKER_LIBS) -o $@
