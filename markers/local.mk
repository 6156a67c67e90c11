lib_LTLIBRARIES += libtallymark.la
include_HEADERS += markers/tallymark.h markers/tallymark_counters.h
libtallymark_la_SOURCES = $(marker_sources) markers/crossings.c markers/fortran_strings.h \
	markers/arena.c markers/arena.h markers/charges.c markers/columns.c markers/columns.h \
	markers/counters.c markers/courtesy.h markers/errors.c markers/gomp.c markers/gomp.h \
	markers/gomp_runtime.c \
	markers/gomp_tasks.c markers/host.h markers/interpose.c markers/interpose.h markers/key.h \
	markers/loans.c markers/loans.h markers/lock.c markers/lock.h markers/notes.c \
	markers/observer.c markers/observer.h markers/ompt.c markers/output.c markers/output.h \
	markers/path.c markers/path.h markers/process.c markers/process.h markers/pthreads.c \
	markers/publish.c markers/query.c markers/query.h markers/reset.c markers/settings.c markers/settings.h \
	markers/regions.c markers/regions.h markers/rows.c markers/rows.h \
	markers/snapshot.c markers/snapshot.h markers/sums.c markers/sums.h markers/table.c \
	markers/table.h markers/team.c markers/team.h markers/thread.h markers/threads.c \
	markers/threads.h markers/tree.c markers/tree.h
libtallymark_la_LIBADD = libcomponent.la libreport.la $(marker_libraries)
# Only the shared library defines pthread_create: in the archive it would displace the C library's.
libtallymark_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,now \
	-Wl,--defsym=pthread_create=tmk_create_thread

pkgconfig_DATA += markers/tallymark.pc
EXTRA_DIST += markers/tallymark.pc.in
CLEANFILES += markers/tallymark.pc
markers/tallymark.pc: $(srcdir)/markers/tallymark.pc.in libtallymark.la Makefile
	$(AM_V_GEN)$(substitute_with_libraries) $< >$@

include $(srcdir)/tests/markers/local.mk
