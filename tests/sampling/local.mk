check_PROGRAMS += tests/sampling/ranges tests/sampling/sampled
tests_sampling_ranges_LDADD = markers/sampling/ranges.lo markers/arena.lo
tests_sampling_sampled_CFLAGS = $(AM_CFLAGS) -fopenmp -g
tests_sampling_sampled_LDADD = libtallymark.la
quick_tests += tests/sampling/ranges tests/sampling/software.sh tests/sampling/precise.sh
EXTRA_DIST += tests/sampling/lib.sh

check_PROGRAMS += tests/sampling/traced
tests_sampling_traced_LDADD = libtallymark.la
slow_tests += tests/sampling/probes.sh
EXTRA_DIST += tests/sampling/ranks.F90
if HAVE_MPI
if HAVE_FORTRAN
slow_tests += tests/sampling/ranks.sh
endif
endif

EXTRA_PROGRAMS += tests/sampling/overhead
tests_sampling_overhead_LDADD = libtallymark.la
benchmarks += tests/sampling/overhead
