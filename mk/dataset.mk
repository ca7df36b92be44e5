# The dataset library. Its store is an archive apart, so that only the collector links SQLite.
DATASET_PACKAGES := glib-2.0 jansson yaml-0.1
DATASET_SOURCES := $(wildcard dataset/*.c dataset/views/*.c)
DATASET_LIB := $(OBJ)/libdataset.a

STORE_PACKAGES := $(DATASET_PACKAGES) sqlite3
STORE_SOURCES := $(wildcard dataset/store/*.c)
STORE_LIB := $(OBJ)/libstore.a

$(OBJ)/dataset/%.o: PACKAGES = $(DATASET_PACKAGES)
$(OBJ)/dataset/store/%.o: PACKAGES = $(STORE_PACKAGES)

# Debian's ccache does not track the files of #embed, so it would return a stale object.
$(OBJ)/dataset/catalogue.o: export CCACHE_DISABLE = 1

$(DATASET_LIB): $(call objects,$(DATASET_SOURCES))
$(STORE_LIB): $(call objects,$(STORE_SOURCES))
$(DATASET_LIB) $(STORE_LIB):
	$(call say,AR) rm -f $@ && $(AR) rcsD $@ $^
