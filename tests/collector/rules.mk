# One set of objects, with sanitizers and coverage, serves the collector under test and the fuzzers.
FUZZ_CC ?= $(CLANG)
CHECKED := $(TEST_BIN)/collector
checked_objects = $(patsubst %.c,$(CHECKED)/obj/%.o,$(1))
CHECKED_OBJECTS := $(call checked_objects,$(DATASET_SOURCES) $(STORE_SOURCES) \
    $(filter-out collector/main.c,$(COLLECTOR_SOURCES)))
CHECKED_PROGRAMS := $(addprefix $(CHECKED)/,offbench-collector fuzz_records fuzz_requests)
TEST_PROGRAMS += $(CHECKED_PROGRAMS)

$(CHECKED)/obj/%.o: %.c
	$(call say,CC) $(FUZZ_CC) -std=gnu23 $(BASE_CPPFLAGS) $(C_WARNINGS) -g1 $(SANITIZE) \
	    -fsanitize=fuzzer-no-link $(call package_cflags,$(COLLECTOR_PACKAGES)) -MMD -MP -c $< -o $@

$(CHECKED)/offbench-collector: $(call checked_objects,collector/main.c tests/collector/faults.c)
$(CHECKED)/fuzz_records: $(call checked_objects,tests/collector/fuzz_records.c)
$(CHECKED)/fuzz_requests: $(call checked_objects,tests/collector/fuzz_requests.c)
$(CHECKED_PROGRAMS): $(CHECKED_OBJECTS) $(WEB_OBJECT)
	$(call say,LINK) $(FUZZ_CC) $(SANITIZE) $(if $(findstring fuzz_,$(@F)),-fsanitize=fuzzer) $^ \
	    $(call package_libs,$(COLLECTOR_PACKAGES)) -lm -o $@

# The importer's fuzzer shares the dataset's objects.
IMPORTER_SOURCES := $(addprefix bench/cli/,cli.c device_name.c log_date.c named_regex.c number.c \
    printed_number.c) $(wildcard bench/cli/babelstream*.c bench/cli/imported*.c)
TEST_PROGRAMS += $(TEST_BIN)/fuzz_babelstream
$(TEST_BIN)/fuzz_babelstream: $(call checked_objects,tests/cli/fuzz_babelstream.c \
    $(IMPORTER_SOURCES) $(DATASET_SOURCES))
	$(call say,LINK) $(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $^ \
	    $(call package_libs,$(CLI_PACKAGES)) -lm -o $@
