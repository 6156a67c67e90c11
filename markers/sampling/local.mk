marker_sources += markers/sampling/mappings.c markers/sampling/mappings.h \
	markers/sampling/ranges.c markers/sampling/ranges.h markers/sampling/sampler.c \
	markers/sampling/sites.c markers/sampling/sites.h markers/sampling/symbols.c \
	markers/sampling/symbols.h markers/sampling/trail.c markers/sampling/trail.h
marker_libraries += $(DW_LIBS)
AM_CPPFLAGS += $(DW_CFLAGS)
observers += sampling

include $(srcdir)/tests/sampling/local.mk
