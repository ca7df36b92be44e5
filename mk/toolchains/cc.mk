# The host model from CC. Workers whose own compiler has no OpenMP link CC_HOST with CC_LINK.
CC_OBJ := $(OBJ)/host-cc
CC_HOST := $(call host_objects,$(CC_OBJ))

# $(call gcc_rpath,GCC): without it, the loader can take another GCC's libgomp.
gcc_rpath = -Wl$(comma)-rpath$(comma)$(dir $(realpath $(shell $(1) -print-file-name=libgomp.so)))
CC_LINK := $(CC) -fopenmp $(call gcc_rpath,$(CC))

$(eval $(call toolchain_rules,$(CC_OBJ),$(CC) $(KERNEL_C),\
    $(KERNEL_FLAGS) -fopenmp $(SITE_KERNEL_FLAGS),$(ISAS)))
$(eval $(call worker,host-gcc-cpu,$(CC_LINK),,$(CC_HOST) $(CC_OBJ)/host/worker.c.o))
