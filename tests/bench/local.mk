EXTRA_PROGRAMS += tests/bench/memory tests/bench/pair tests/bench/threads
EXTRA_DIST += tests/bench/measure.h tests/bench/pair_loops.f90 tests/bench/pair.sh tests/bench/solver.sh
benchmarks += tests/bench/scaling.sh
bench_needs += tests/bench/memory tests/bench/threads $(nodist_check_SCRIPTS)

tests_bench_memory_LDADD = libtallymark.la
tests_bench_threads_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
tests_bench_threads_LDADD = libtallymark.la -ldl
tests_bench_pair_SOURCES = tests/bench/pair.c tests/bench/peers.c tests/bench/workload.h
tests_bench_pair_CFLAGS = $(AM_CFLAGS) $(patsubst -I%,-isystem %,$(GPTL_CFLAGS) $(CALIPER_CFLAGS))
tests_bench_pair_LDADD = tests/bench/pair_loops.o libtallymark-fortran.a libtallymark.la $(GPTL_LIBS) \
	$(CALIPER_LIBS) -ldl

if HAVE_FORTRAN
benchmarks += tests/bench/pair.sh
bench_needs += tests/bench/pair
CLEANFILES += tests/bench/pair_loops.o
tests/bench/pair_loops.o: $(srcdir)/tests/bench/pair_loops.f90 fortran/tallymark.mod
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FC) $(AM_FCFLAGS) $(FCFLAGS) -Ifortran -c $< -o $@
if HAVE_MPI
benchmarks += tests/bench/solver.sh
bench_needs += examples/cg
endif
endif
