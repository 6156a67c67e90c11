EXTRA_DIST += component/instrumented/instrumented.groups
if X86_64
counter_sources += instrumented
group_files += component/instrumented/instrumented.groups
libcomponent_la_SOURCES += component/instrumented/abi.h component/instrumented/hooks.S \
	component/instrumented/modules.c component/instrumented/modules.h \
	component/instrumented/source.c component/instrumented/thread.c component/instrumented/thread.h
endif
