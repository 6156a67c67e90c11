libtallymark_la_SOURCES += fortran/arrays.c fortran/by_name.h fortran/counters.c fortran/markers.c \
	fortran/queries.c fortran/regions.c

lib_LIBRARIES = libtallymark-fortran.a
libtallymark_fortran_a_SOURCES = fortran/regions.c
libtallymark_fortran_a_CFLAGS = $(AM_CFLAGS) -fPIC -DTMK_FORTRAN_VISIBILITY='"hidden"'

# Not beside tallymark.h: pkg-config drops -I/usr/include, and Fortran compilers do not look there.
moduledir = $(includedir)/tallymark
dist_module_DATA = fortran/tallymark.F90

if HAVE_FORTRAN
nodist_module_DATA = fortran/tallymark.mod
CLEANFILES += fortran/tallymark.mod fortran/module.o
fortran/tallymark.mod: $(dist_module_DATA)
	$(AM_V_GEN)$(MKDIR_P) fortran && cd fortran && \
	  $(FC) $(AM_FCFLAGS) $(FCFLAGS) -c $(abs_srcdir)/fortran/tallymark.F90 -o module.o && touch tallymark.mod
quick_tests += tests/fortran/module.sh
endif

slow_tests += tests/fortran/flang.sh
EXTRA_DIST += tests/fortran/api.f90 tests/fortran/checks.sh tests/fortran/fixed.f
