# The kokkos model, from each installation in KOKKOS_ROOT. Debian ships Kokkos inside Trilinos.
KOKKOS_ROOT ?= $(if $(wildcard /usr/include/trilinos/KokkosCore_config.h),/usr)

kokkos_config = $(call header_of,KOKKOS_ROOT,$(1),KokkosCore_config.h */KokkosCore_config.h)
kokkos_has = $(shell grep -E '^.define +KOKKOS_ENABLE_($(2)) *$$' $(call kokkos_config,$(1)))
kokkos_libs = $(if $(findstring /trilinos/,$(call kokkos_config,$(1))),-ltrilinos_kokkoscore,\
    $(call library_path,$(1)) -lkokkoscore)
# A copy of Kokkos serves one GPU architecture, which only its CMake files name.
kokkos_architecture = $(sort $(shell grep -ohsE -e '-arch=sm_\w+|--offload-arch=gfx\w+' \
    $(1)/lib*/cmake/Kokkos/KokkosTargets.cmake))
KOKKOS_UNSUPPORTED := SYCL|OPENMPTARGET|OPENACC|THREADS|HPX|(CUDA|HIP)_RELOCATABLE_DEVICE_CODE

$(foreach root,$(KOKKOS_ROOT),\
    $(if $(call kokkos_has,$(root),$(KOKKOS_UNSUPPORTED)),$(error KOKKOS_ROOT: offbench cannot use \
    $(root), which has $(filter KOKKOS_%,$(call kokkos_has,$(root),$(KOKKOS_UNSUPPORTED)))))\
    $(foreach backend,$(call backend_in,$(call kokkos_config,$(root)),KOKKOS_ENABLE_%),\
    $(call framework_worker,framework_rules,kokkos,$(backend),\
    $(if $(call kokkos_has,$(root),CXX2[0-9]),c++20,c++17),\
    -isystem $(dir $(call kokkos_config,$(root))),$(call kokkos_libs,$(root)),$(call kokkos_architecture,$(root)))))

$(if $(KOKKOS_ROOT),,$(call report_omitted,$(TARGETS),kokkos: no installed copy (KOKKOS_ROOT)))
