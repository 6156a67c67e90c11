counter_tests = tests/counters/software_test tests/counters/limits_test tests/counters/plan_test \
	tests/counters/tables_test tests/counters/handles_test
check_PROGRAMS += $(counter_tests) tests/hardware/pmu_test tests/counters/handles_simulated
tests_counters_handles_simulated_LDADD = libtallymark.la
tests_counters_software_test_LDADD = libcomponent.la
tests_counters_limits_test_LDADD = libcomponent.la
tests_counters_plan_test_LDADD = libcomponent.la
tests_counters_tables_test_LDADD = libcomponent.la
tests_counters_handles_test_LDADD = libtallymark.la
tests_hardware_pmu_test_LDADD = libcomponent.la

quick_tests += $(counter_tests) tests/counters/handles_fortran.sh tests/counters/commands.sh \
	tests/counters/simulated.sh tests/counters/top.sh
slow_tests += tests/hardware/pmu_test tests/hardware/pmu_in_guest.sh tests/counters/top_hotplug.sh

EXTRA_PROGRAMS += tests/counters/bench
tests_counters_bench_LDADD = libcomponent.la
benchmarks += tests/counters/bench tests/counters/bench_top.sh tests/counters/bench_guest.sh

EXTRA_DIST += tests/counters/counting.h tests/counters/handles.f90 tests/counters/read_cost.c
