libcomponent_la_SOURCES += component/sampling/recipe.c component/sampling/recipe.h \
	component/sampling/ring.c component/sampling/ring.h
marker_sources += markers/sampling/mappings.c markers/sampling/mappings.h \
	markers/sampling/ranges.c markers/sampling/ranges.h markers/sampling/sampler.c \
	markers/sampling/sites.c markers/sampling/sites.h markers/sampling/symbols.c \
	markers/sampling/symbols.h markers/sampling/trail.c markers/sampling/trail.h
marker_libraries += $(DW_LIBS)
AM_CPPFLAGS += $(DW_CFLAGS)
observers += sampling

include $(srcdir)/tests/sampling/local.mk
