check_PROGRAMS += tests/papi/backend tests/papi/formula_test
tests_papi_formula_test_LDADD = libcomponent.la
tests_papi_backend_SOURCES = tests/papi/backend.c component/papi/backend.c
tests_papi_backend_CPPFLAGS = $(AM_CPPFLAGS)
tests_papi_backend_LDADD = libpapisets.la
quick_tests += tests/papi/backend tests/papi/formula_test
slow_tests += tests/papi/component.sh tests/papi/sde.sh tests/papi/source.sh \
	tests/papi/node_source.sh
EXTRA_DIST += tests/pages.h tests/papi/lib.sh tests/papi/debian_papi.sh tests/papi/both.c \
	tests/papi/count.c tests/papi/packets.c tests/papi/high_level.c tests/papi/preset.c

benchmarks += tests/papi/read_cost.sh
EXTRA_DIST += tests/papi/read_cost.c
