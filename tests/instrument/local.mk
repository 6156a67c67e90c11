EXTRA_DIST += tests/instrument/lib.sh tests/instrument/generate.py tests/instrument/kernels.c \
	tests/instrument/kernels.h tests/instrument/subjects tests/debian_source.sh

if HAVE_ZYDIS
check_PROGRAMS += tests/instrument/oracle
tests_instrument_oracle_LDADD = libcomponent.la -lZydis
tests_instrument_oracle_LDFLAGS = -export-dynamic

quick_tests += tests/instrument/counts.sh tests/instrument/coverage.sh
slow_tests += tests/instrument/launcher.sh tests/instrument/differential.sh tests/instrument/subjects.sh \
	tests/instrument/lapack.sh tests/instrument/beside.sh

EXTRA_PROGRAMS += tests/instrument/race
tests_instrument_race_LDADD = libcomponent.la
bench_needs += tests/instrument/race
benchmarks += tests/instrument/bench.sh
endif
