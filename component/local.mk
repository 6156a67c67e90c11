libcomponent_la_SOURCES += component/clock.c component/clock.h component/plan.h \
	component/reader.h component/source.h
