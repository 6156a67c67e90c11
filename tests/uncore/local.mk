EXTRA_DIST += tests/uncore/standin.sh

check_PROGRAMS += tests/uncore/node_memory_test tests/uncore/sharing_test
tests_uncore_node_memory_test_SOURCES = tests/uncore/node_memory_test.c tests/uncore/ranks.h
tests_uncore_node_memory_test_LDADD = libcomponent.la
tests_uncore_sharing_test_SOURCES = tests/uncore/sharing_test.c tests/uncore/actors.h \
	tests/uncore/ranks.h
tests_uncore_sharing_test_LDADD = libcomponent.la
tests_uncore_sharing_test_LDFLAGS = -Wl,--wrap=sched_getaffinity,--wrap=tmk_reader_evaluate
quick_tests += tests/uncore/node_memory_test tests/uncore/sharing_test
