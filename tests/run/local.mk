check_PROGRAMS += tests/run/family tests/run/marked
tests_run_marked_LDADD = libtallymark.la
quick_tests += tests/run/transparency.sh tests/run/descendants.sh
slow_tests += tests/run/jobs.sh tests/run/applications.sh
benchmarks += tests/run/hpcc_cost.sh
EXTRA_DIST += tests/run/ranks.c
EXTRA_DIST += tests/run/forward.c
