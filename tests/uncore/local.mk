EXTRA_DIST += tests/uncore/standin.sh

check_PROGRAMS += tests/uncore/node_memory_test tests/uncore/sharing_test
tests_uncore_node_memory_test_SOURCES = tests/uncore/node_memory_test.c tests/uncore/ranks.h
tests_uncore_node_memory_test_LDADD = libcomponent.la
tests_uncore_sharing_test_SOURCES = tests/uncore/sharing_test.c tests/uncore/actors.h \
	tests/uncore/ranks.h
tests_uncore_sharing_test_LDADD = libcomponent.la
tests_uncore_sharing_test_LDFLAGS = -Wl,--wrap=sched_getaffinity \
	-Wl,--wrap=tmk_reader_evaluate,--wrap=tmk_reader_peek \
	-Wl,--wrap=tmk_clock_start,--wrap=tmk_monotonic_ns
quick_tests += tests/uncore/node_memory_test tests/uncore/sharing_test

EXTRA_DIST += tests/uncore/traffic.c tests/uncore/traffic.h
slow_tests += tests/uncore/bandwidth.sh

check_PROGRAMS += tests/uncore/wraps_test
tests_uncore_wraps_test_LDADD = libcomponent.la
tests_uncore_wraps_test_LDFLAGS = -Wl,--wrap=tmk_monotonic_ns,--wrap=tmk_tap_read
quick_tests += tests/uncore/wraps_test

check_PROGRAMS += tests/uncore/probe
tests_uncore_probe_LDADD = libcomponent.la
tests_uncore_probe_LDFLAGS = -Wl,--wrap=syscall,--wrap=read,--wrap=tmk_cpu
quick_tests += tests/uncore/boxes.sh

check_PROGRAMS += tests/uncore/rigged_selftest
tests_uncore_rigged_selftest_SOURCES = tests/uncore/rigged_selftest.c $(selftest_sources)
tests_uncore_rigged_selftest_LDADD = tools/peak/libpeak.la libcomponent.la
quick_tests += tests/uncore/selftest.sh

EXTRA_PROGRAMS += tests/uncore/bench
tests_uncore_bench_SOURCES = tests/uncore/bench.c component/clock.c
tests_uncore_bench_CFLAGS = $(AM_CFLAGS)
tests_uncore_bench_LDADD = libtallymark.la
bench_needs += tests/uncore/bench
benchmarks += tests/uncore/bench.sh

EXTRA_DIST += tests/uncore/replay.sh
slow_tests += tests/uncore/record.sh
