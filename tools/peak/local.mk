commands += peak
tool_sources += tools/peak/command.c tools/peak/search.c tools/peak/search.h tools/peak/team.c \
	tools/peak/team.h
tool_libraries += tools/peak/libpeak.la libcomponent.la

noinst_LTLIBRARIES += tools/peak/libpeak.la
tools_peak_libpeak_la_SOURCES = tools/peak/kernels.c tools/peak/kernels.h \
	tools/peak/kernels_template.h tools/peak/seats.c tools/peak/seats.h

# A debugging build must find the same ceilings, so these come after the user's own flags.
peak_kernels = tools/peak/kernels.lo
$(peak_kernels): override CFLAGS += -O2 -ffp-contract=fast -fno-sanitize=all

check_PROGRAMS += tests/peak/kernels_test tests/peak/seats_test
tests_peak_kernels_test_LDADD = tools/peak/libpeak.la
tests_peak_seats_test_LDADD = tools/peak/libpeak.la libcomponent.la
quick_tests += tests/peak/kernels_test tests/peak/seats_test
slow_tests += tests/peak/command.sh

EXTRA_DIST += tests/peak/peers.c
benchmarks += tests/peak/bench.sh
