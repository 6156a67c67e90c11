EXTRA_DIST += tests/adapters/build.sh tests/adapters/likwid.c tests/adapters/likwid.f90 \
	tests/adapters/papi_hl.f90 tests/adapters/scope.cpp tests/adapters/kokkos.cpp \
	tests/adapters/regions.py
quick_tests += tests/adapters/likwid.sh tests/adapters/scope.sh
slow_tests += tests/adapters/foreign.sh tests/adapters/kokkos.sh tests/adapters/python.sh

benchmarks += tests/adapters/pair_cost.sh
EXTRA_DIST += tests/adapters/pair_cost.c tests/adapters/pair_cost_guard.cpp \
	tests/adapters/pair_cost.py
