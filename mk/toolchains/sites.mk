# Vendors' compilers, each used only when its variable names it. docs/models.md says what was tried.

$(foreach name,NVC CRAYCC,$(if $($(name)),$(if $(call find_program,$($(name))),,\
    $(error $(name): there is no $($(name))))))

# Cray's wrapper takes the GPU from a craype-accel module, and its compiler from PrgEnv-cray.
ifneq ($(CRAYCC),)
CRAY_TARGET := $(if $(filter amd%,$(CRAY_ACCEL_TARGET)),amd,$(if $(filter nvidia%,$(CRAY_ACCEL_TARGET)),nvidia))
ifneq ($(PE_ENV)-$(if $(CRAY_TARGET),gpu),CRAY-gpu)
$(error CRAYCC: load PrgEnv-cray, and a craype-accel module for an AMD or NVIDIA GPU)
endif
# The definition changes no code: it puts the module's choice among the flags that records state.
CRAY_FLAGS := $(CLANG_FLAGS) -DCRAY_ACCEL_TARGET=$(CRAY_ACCEL_TARGET) $(CRAYCCFLAGS)
CRAY_DRIVER := $(CRAYCC) -DCLANG_VENDOR='"cce"' $(KERNEL_C) -Wno-pass-failed -Wno-unused-command-line-argument
probe_cray = $(call probe_compiler,$(CRAYCC) $(CRAY_FLAGS) mk/probes/offload.c -lm)

define cray_worker
$(call toolchain_rules,$(OBJ)/host-cce,$(CRAY_DRIVER),$(CLANG_FLAGS),$(ISAS))
$(call toolchain_rules,$(OBJ)/omp-cce-$(2),$(CRAY_DRIVER),$(CRAY_FLAGS))
$(call worker,omp-cce-$(2),$(CRAYCC) $(CRAY_FLAGS),$(call host_objects,$(OBJ)/host-cce),\
    $(call model_objects,$(OBJ)/omp-cce-$(2),omp))
endef
$(call declare_worker,cce,$(CRAY_TARGET),omp for $(CRAY_TARGET) from $(CRAYCC),probe_cray,cray_worker)
endif

# nvc's OpenMP runtime has GCC's interface too, so these link the host model of GCC as CC.
ifneq ($(NVC),)
# The policy of KERNEL_FLAGS, and host code that any node can run.
NVC_FLAGS := -O3 -Kieee -Mfma -tp=px -gpu=$(subst $() ,$(comma),$(NVIDIA_ARCHS:sm_%=cc%)) $(NVCFLAGS)

NVC_MODEL_FLAGS_omp := -mp=gpu
NVC_MODEL_FLAGS_acc := -acc=gpu -mp
nvc_flags = $(NVC_FLAGS) $(NVC_MODEL_FLAGS_$(3))
probe_nvc = $(call probe_compiler,$(NVC) $(nvc_flags) mk/probes/offload.c -lm)

# $(call nvc_worker,,,MODEL)
define nvc_worker
$(call toolchain_rules,$(OBJ)/$(3)-nvc-nvidia,$(NVC) $(filter -I% -D%,$(BASE_CPPFLAGS)),$(nvc_flags))
$(call worker,$(3)-nvc-nvidia,$(NVC) $(nvc_flags),$(CC_HOST),$(call model_objects,$(OBJ)/$(3)-nvc-nvidia,$(3)))
endef
$(foreach model,omp acc,\
    $(call declare_worker,$(model)-nvc,nvidia,$(model) for nvidia from $(NVC),probe_nvc,nvc_worker,,$(model)))
endif
