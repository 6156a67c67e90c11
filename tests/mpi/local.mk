EXTRA_DIST += tests/mpi/lib.sh tests/mpi/cluster.sh tests/mpi/scenarios.c tests/mpi/volumes.c \
	tests/mpi/minimal.c tests/mpi/neighbours.c tests/mpi/binding.F90 tests/mpi/bench_calls.c \
	tests/mpi/bench_job.c tests/mpi/bench_wait.c tests/mpi/unlike_nodes.c tests/mpi/polls.c

check_PROGRAMS += tests/mpi/tree
quick_tests += tests/mpi/tree
tests_mpi_tree_SOURCES = tests/mpi/tree.c tests/mpi/simulated_ranks.h mpi/tree.c
tests_mpi_tree_CFLAGS = $(AM_CFLAGS)
tests_mpi_tree_LDADD = libreport.la

EXTRA_PROGRAMS += tests/mpi/bench_merge
benchmarks += tests/mpi/bench_merge
tests_mpi_bench_merge_SOURCES = tests/mpi/bench_merge.c tests/mpi/simulated_ranks.h mpi/tree.c
tests_mpi_bench_merge_CFLAGS = $(AM_CFLAGS)
tests_mpi_bench_merge_LDADD = libreport.la

if HAVE_MPI
quick_tests += tests/mpi/signatures.sh tests/mpi/job.sh tests/mpi/volumes.sh
slow_tests += tests/mpi/kills.sh tests/mpi/nodes.sh tests/mpi/slurm.sh tests/mpi/never_hang.sh \
	tests/mpi/early_end.sh tests/mpi/linking.sh tests/mpi/efficiency.sh tests/mpi/unlike_nodes.sh \
	tests/mpi/polls.sh
if HAVE_FORTRAN
slow_tests += tests/mpi/bindings.sh
endif
benchmarks += tests/mpi/bench.sh
endif
