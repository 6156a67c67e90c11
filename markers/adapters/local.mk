include_HEADERS += markers/adapters/tallymark.hpp

group_files += markers/adapters/likwid.groups

# LIKWID's names stay in a folder and a library of their own, which only the .pc file points to.
likwidincludedir = $(includedir)/tallymark-likwid
likwidinclude_HEADERS = markers/adapters/likwid/likwid.h markers/adapters/likwid/likwid-marker.h
dist_likwidinclude_DATA = markers/adapters/likwid/likwid.f90
lib_LTLIBRARIES += libtallymark-likwid.la
libtallymark_likwid_la_SOURCES = markers/adapters/likwid.c
libtallymark_likwid_la_CFLAGS = $(AM_CFLAGS) -fno-plt
libtallymark_likwid_la_LIBADD = libtallymark.la

pkgconfig_DATA += markers/adapters/tallymark-likwid.pc
EXTRA_DIST += markers/adapters/tallymark-likwid.pc.in
CLEANFILES += markers/adapters/tallymark-likwid.pc
markers/adapters/tallymark-likwid.pc: markers/adapters/tallymark-likwid.pc.in Makefile
	$(AM_V_GEN)$(substitute) $< >$@

if HAVE_FORTRAN
likwidinclude_DATA = markers/adapters/likwid/likwid.mod
CLEANFILES += markers/adapters/likwid/likwid.mod
markers/adapters/likwid/likwid.mod: markers/adapters/likwid/likwid.f90
	$(AM_V_FC)$(MKDIR_P) $(@D) && cd $(@D) && \
	  $(FC) $(FCFLAGS) -c $(abs_srcdir)/markers/adapters/likwid/likwid.f90 && \
	  rm likwid.$(OBJEXT) && touch likwid.mod
endif

lib_LTLIBRARIES += libtallymark-kokkos.la
libtallymark_kokkos_la_SOURCES = markers/adapters/kokkos.c
libtallymark_kokkos_la_LIBADD = libtallymark.la
libtallymark_kokkos_la_LDFLAGS = -shared -avoid-version

if HAVE_PYTHON
pythonexecdir = $(pkglibdir)/python/tallymark
dist_pythonexec_DATA = markers/adapters/python/tallymark/__init__.py \
	markers/adapters/python/tallymark/_markers.pyi markers/adapters/python/tallymark/py.typed
pythonexec_LTLIBRARIES = markers/adapters/python/_markers.abi3.la
markers_adapters_python__markers_abi3_la_SOURCES = markers/adapters/python/markers.c
markers_adapters_python__markers_abi3_la_CPPFLAGS = $(AM_CPPFLAGS) $(PYTHON_CFLAGS)
markers_adapters_python__markers_abi3_la_LIBADD = libtallymark.la
markers_adapters_python__markers_abi3_la_LDFLAGS = -shared -module -avoid-version
# Installing relinks it. The variable keeps Automake from dropping its own rule.
install_python_module = install-pythonexecLTLIBRARIES
$(install_python_module): install-libLTLIBRARIES
endif

include $(srcdir)/tests/adapters/local.mk
