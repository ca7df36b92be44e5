HARNESS_TESTS := $(patsubst tests/harness/%.c,$(TEST_BIN)/harness/%,$(wildcard tests/harness/*.c))
UNIT_TESTS += $(HARNESS_TESTS)

$(TEST_BIN)/harness/% $(OBJ)/sanitized/tests/harness/%.o: PACKAGES := cmocka glib-2.0 $(WORKER_PACKAGES)

$(TEST_BIN)/harness/limits: $(call sanitized_objects,bench/models/host/limits.c)
$(TEST_BIN)/harness/disturbance: $(call sanitized_objects,bench/models/host/limits.c \
    $(addprefix bench/harness/,disturbance.c sampling.c clock.c))
$(TEST_BIN)/harness/sampling: $(call sanitized_objects,bench/harness/sampling.c)
$(TEST_BIN)/harness/timing: $(addprefix $(CC_OBJ)/host/,threads.c.o runtime.c.o) \
    $(call sanitized_objects,$(filter-out %/main.c %/clock.c,$(HARNESS_SOURCES)))

$(HARNESS_TESTS): $(TEST_BIN)/harness/%: $(OBJ)/sanitized/tests/harness/%.o
	$(call say,LINK) $(LINK_C) $(SANITIZE) -fopenmp -ldl
