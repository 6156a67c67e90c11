libcomponent_la_SOURCES += component/clock.c component/clock.h component/hot_path.h component/text.c component/text.h \
	component/count_of.h component/pool.c component/pool.h \
	component/descriptors.c component/descriptors.h \
	component/machine.c component/machine.h component/topology.c component/meter.c component/meter.h \
	component/source.h component/sources.c \
	component/plan.c component/plan.h component/planning.h component/choose.c \
	component/reader.c component/reader.h \
	component/groups/catalog.c component/groups/catalog.h component/groups/parse.c \
	component/perf/open.c component/perf/open.h component/perf/pmu.c component/perf/pmu.h \
	component/perf/names.c component/perf/names.h component/perf/pfm.c component/perf/pfm.h \
	component/perf/group.c component/perf/group.h component/perf/anchor.h \
	component/perf/software.c component/perf/schedstat.c component/perf/schedstat.h \
	component/perf/core.c component/perf/core.h component/perf/slots.c component/perf/survey.c \
	component/perf/user_read.c component/perf/user_read.h
libcomponent_la_SOURCES += component/job.c component/job.h component/node_memory.c \
	component/node_memory.h component/resident.c component/resident.h component/sampling/recipe.c \
	component/sampling/recipe.h component/sampling/ring.c component/sampling/ring.h

# What the daemon shares with its clients.
protocol_sources = component/daemon/protocol.c component/daemon/protocol.h component/rights.c \
	component/rights.h
libcomponent_la_SOURCES += component/daemon/client.c $(protocol_sources)

counter_sources += software core
component/sources.lo: component/sources.def

# Where two files define a metric for a CPU, the earlier one is preferred.
group_files += component/groups/generic.groups \
	component/groups/intel-sandybridge.groups component/groups/intel-haswell.groups \
	component/groups/intel-skylake.groups component/groups/intel-icelake.groups \
	component/groups/intel-sapphirerapids.groups component/groups/intel-sierraforest.groups \
	component/groups/intel-hybrid.groups component/groups/intel-fp-arith.groups \
	component/groups/intel-any.groups \
	component/groups/amd-zen1.groups component/groups/amd-zen2.groups \
	component/groups/amd-zen3.groups component/groups/amd-zen5.groups \
	component/groups/arm-neoverse.groups component/groups/arm-a64fx.groups

# The library has them compiled in; the installed copies are there to be read and adapted.
groupsdir = $(pkgdatadir)/groups
dist_groups_DATA = $(group_files)
nodist_libcomponent_la_SOURCES += component/groups/built_in.c
EXTRA_DIST += component/groups/embed.sed
CLEANFILES += component/groups/built_in.c
component/groups/built_in.c: $(group_files) component/groups/embed.sed Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
	  echo '#include "component/groups/catalog.h"'; \
	  echo 'const struct tmk_built_in_file tmk_built_in_files[] = {'; \
	  for file in $(group_files); do \
	    echo "{\"$${file##*/}\","; \
	    sed -f $(srcdir)/component/groups/embed.sed $(srcdir)/$$file || exit; \
	    echo '},'; \
	  done; \
	  echo '{}};'; } >$@.new && mv $@.new $@

include $(srcdir)/tests/counters/local.mk
