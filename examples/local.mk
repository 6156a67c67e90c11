exampledir = $(docdir)/examples
dist_example_DATA = examples/cg.F90 examples/triad.c examples/CMakeLists.txt examples/region-times.bt

if HAVE_MPI
if HAVE_FORTRAN
slow_tests += tests/examples/solver.sh
CLEANFILES += examples/cg examples/cg-instrumented examples/cg.d/poisson.mod \
	examples/cg-instrumented.d/poisson.mod

# $(1) goes before the compiler, and $(2) after it. Each build has a folder for its own .mod.
build_solver = $(MKDIR_P) $@.d && cd $@.d && \
	$(1) $(MPIFC) $(2) $(AM_FCFLAGS) $(FCFLAGS) $(OPENMP_FCFLAGS) -I$(abs_builddir)/fortran \
	$(abs_srcdir)/examples/cg.F90 -o $(abs_builddir)/$@ $(LDFLAGS) -L$(abs_builddir)/.libs \
	-Wl,-rpath,$(abs_builddir)/.libs -Wl,--no-as-needed -ltallymark-mpi -ltallymark
solver_needs = $(srcdir)/examples/cg.F90 fortran/tallymark.mod libtallymark.la libtallymark-mpi.la

examples/cg: $(solver_needs)
	$(AM_V_GEN)$(call build_solver,,-DDECLARE_WORK)
examples/cg-instrumented: $(solver_needs) $(bin_PROGRAMS) $(pkglibexec_PROGRAMS)
	$(AM_V_GEN)$(call build_solver,$(abs_builddir)/tools/tallymark instrument,)
endif
endif
