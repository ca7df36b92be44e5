# The raja model, from each installation in RAJA_ROOT. CAMP_ROOT is for a camp installed apart.
raja_backend = $(call backend_in,$(call header_of,RAJA_ROOT,$(1),RAJA/config.hpp),RAJA_ENABLE_%)

$(foreach root,$(RAJA_ROOT),$(call framework_worker,framework_rules,raja,$(call raja_backend,$(root)),c++17,\
    $(patsubst %,-isystem %/include,$(root) $(CAMP_ROOT)),\
    $(call library_path,$(root) $(CAMP_ROOT)) -lRAJA -lcamp))

$(if $(RAJA_ROOT),,$(call report_omitted,$(TARGETS),raja: no installed copy (RAJA_ROOT)))
