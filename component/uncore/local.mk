libcomponent_la_SOURCES += component/job.c component/job.h component/node_memory.c \
	component/node_memory.h component/uncore/boxes.c component/uncore/boxes.h

EXTRA_DIST += tests/uncore/standin.sh
