# One non-recursive build. Each folder's local.mk appends to the lists started here.

ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/markers \
	$(HWLOC_CFLAGS) $(JANSSON_CFLAGS)
AM_CFLAGS = -std=c23 -pthread -fvisibility=hidden -Wall -Wextra -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes $(WERROR)
AM_CXXFLAGS = -std=c++23 -Wall -Wextra $(WERROR)
AM_FCFLAGS = $(FORTRAN_WARNINGS)
# The archives take the same objects as the shared libraries, so nothing is compiled twice.
%.lo: AM_LIBTOOLFLAGS = --tag=disable-static

bin_PROGRAMS =
sbin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
check_LTLIBRARIES =
include_HEADERS =
pkgconfig_DATA =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = .clang-format .clang-tidy docs scripts

# The two leaf folders, linked into the libraries and tools above them.
noinst_LTLIBRARIES = libcomponent.la libreport.la
libcomponent_la_SOURCES =
nodist_libcomponent_la_SOURCES =
libcomponent_la_LIBADD = $(HWLOC_LIBS) -ldl -lm
libreport_la_SOURCES =
nodist_libreport_la_SOURCES =
libreport_la_LIBADD = $(JANSSON_LIBS) -lm
marker_sources =
marker_libraries =
tool_sources =
tool_libraries =

# NAME here makes tmk_NAME_source a counter source, tmk_NAME_observer an observer of the markers,
# or tmk_NAME_command a subcommand.
counter_sources =
observers =
commands =
# Group files to compile into the library.
group_files =

# quick_tests also run under the sanitizers; slow_tests run once.
quick_tests =
slow_tests =
# Programs or scripts that `make bench` runs, and what they need built.
benchmarks =
bench_needs =

include $(srcdir)/component/local.mk
include $(srcdir)/component/uncore/local.mk
include $(srcdir)/component/pci/local.mk
include $(srcdir)/component/papi/local.mk
include $(srcdir)/report/local.mk
include $(srcdir)/markers/sampling/local.mk
include $(srcdir)/markers/checkpoint/local.mk
include $(srcdir)/markers/local.mk
include $(srcdir)/markers/adapters/local.mk
include $(srcdir)/fortran/local.mk
include $(srcdir)/mpi/local.mk
include $(srcdir)/component/instrumented/local.mk
include $(srcdir)/tools/daemon/local.mk
include $(srcdir)/tools/instrument/local.mk
include $(srcdir)/tools/peak/local.mk
include $(srcdir)/tools/run/local.mk
include $(srcdir)/tools/local.mk
include $(srcdir)/examples/local.mk
include $(srcdir)/packaging/local.mk
include $(srcdir)/tests/rigs/local.mk
include $(srcdir)/tests/bench/local.mk
include $(srcdir)/tests/fuzz/local.mk
include $(srcdir)/tests/local.mk

# Writes one ENTRY(name) line per word, and keeps the file's date when nothing changed.
write_list = $(MKDIR_P) $(@D) && for name in $(1); do echo "ENTRY($$name)"; done >$@.new && \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

BUILT_SOURCES += component/sources.def markers/observers.def tools/commands.def
CLEANFILES += component/sources.def markers/observers.def tools/commands.def
component/sources.def: Makefile
	$(AM_V_at)$(call write_list,$(counter_sources))
markers/observers.def: Makefile
	$(AM_V_at)$(call write_list,$(observers))
tools/commands.def: Makefile
	$(AM_V_at)$(call write_list,$(sort $(commands)))

# Fills in a .in file's install paths at make time, as the GNU coding standards ask.
substitute = $(MKDIR_P) $(@D) && sed -e 's|@prefix[@]|$(prefix)|g' -e 's|@libdir[@]|$(libdir)|g' \
	-e 's|@bindir[@]|$(bindir)|g' -e 's|@sbindir[@]|$(sbindir)|g' \
	-e 's|@includedir[@]|$(includedir)|g' -e 's|@datadir[@]|$(datadir)|g' \
	-e 's|@mandir[@]|$(mandir)|g' -e 's|@VERSION[@]|$(VERSION)|g'
substitute_with_libraries = . ./libtallymark.la && $(substitute) \
	-e "s|@private_libraries[@]|$$dependency_libs -pthread|"

.PHONY: built-sources
built-sources: config.h $(BUILT_SOURCES)
