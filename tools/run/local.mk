commands += run
tool_sources += tools/run/channel.c tools/run/channel.h tools/run/child.c tools/run/child.h \
	tools/run/environment.c tools/run/environment.h tools/run/family.c tools/run/family.h \
	tools/run/results.c tools/run/results.h tools/run/run.c tools/run/witness.c tools/run/witness.h \
	tools/run/processes.c tools/run/processes.h

# The markers' stateless parts, without the constructor that starts measuring.
noinst_LTLIBRARIES += liboutput.la
liboutput_la_SOURCES = markers/columns.c markers/output.c markers/settings.c
tool_libraries += liboutput.la libreport.la libcomponent.la

lib_LTLIBRARIES += libtallymark-run.la
libtallymark_run_la_SOURCES = tools/run/preload.c tools/run/channel.c markers/adapters/papi_hl.c \
	markers/adapters/likwid.c
libtallymark_run_la_CFLAGS = $(AM_CFLAGS) -fno-plt
libtallymark_run_la_LIBADD = libtallymark.la liboutput.la libreport.la libcomponent.la
libtallymark_run_la_LDFLAGS = -shared -avoid-version

BUILT_SOURCES += tools/run/folders.h
CLEANFILES += tools/run/folders.h
tools/run/folders.h: Makefile
	$(AM_V_at)$(MKDIR_P) $(@D) && printf '#define TMK_LIBDIR%s "%s"\n' '' '$(libdir)' \
	  _FROM_BINDIR "$$(realpath -sm --relative-to='$(bindir)' '$(libdir)')" >$@

include $(srcdir)/tests/run/local.mk
