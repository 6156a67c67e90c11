libcomponent_la_SOURCES += component/clock.c component/clock.h component/plan.h \
	component/reader.h component/source.h
libcomponent_la_SOURCES += component/text.c component/text.h component/pool.c component/pool.h \
	component/descriptors.c component/descriptors.h component/machine.c component/machine.h \
	component/perf/open.c component/perf/open.h component/perf/pmu.c component/perf/pmu.h \
	component/perf/names.h component/groups/catalog.h
