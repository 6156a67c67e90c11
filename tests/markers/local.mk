marker_test_programs = tests/markers/names tests/markers/nesting tests/markers/process \
	tests/markers/threads
check_PROGRAMS += $(marker_test_programs)
tests_markers_names_LDADD = libtallymark.la
tests_markers_nesting_LDADD = libtallymark.la -lm
tests_markers_process_LDADD = libtallymark.la -lm
tests_markers_threads_LDADD = libtallymark.la

quick_tests += tests/markers/names.sh tests/markers/nesting.sh tests/markers/openmp.sh \
	tests/markers/process.sh tests/markers/settings.sh tests/markers/threads.sh
slow_tests += tests/markers/crowds.sh tests/markers/libomp.sh tests/markers/limits.sh \
	tests/markers/linking.sh tests/markers/quiet.sh
EXTRA_DIST += tests/markers/failing_malloc.c tests/markers/guest.c tests/markers/host.c \
	tests/markers/lib.sh tests/markers/openmp.c tests/markers/scenario.h tests/markers/teams.sh

# What runs under ThreadSanitizer. It cannot see the OpenMP runtimes' own synchronisation.
race_tests = tests/markers/nesting.sh tests/markers/threads.sh
race_programs = tests/markers/nesting tests/markers/threads
