# PAPI as a counter source.
AM_CPPFLAGS += $(PAPI_CFLAGS)
counter_sources += papi
libcomponent_la_SOURCES += component/papi/claim.c component/papi/claim.h \
	component/papi/formula.c component/papi/formula.h component/papi/restate.c component/papi/source.c
if HAVE_PAPI
libcomponent_la_SOURCES += component/papi/bank.c component/papi/bank.h \
	component/papi/libpapi.c component/papi/libpapi.h
endif

# Event sets in PAPI's terms, for the component's backend and for the software-defined events.
noinst_LTLIBRARIES += libpapisets.la
libpapisets_la_SOURCES = component/papi/catalog.c component/papi/catalog.h \
	component/papi/event_set.c component/papi/event_set.h \
	component/papi/overflow.c component/papi/overflow.h \
	component/papi/set_reading.c component/papi/set_reading.h
libpapisets_la_LIBADD = libcomponent.la

lib_LTLIBRARIES += libtallymark-backend.la
libtallymark_backend_la_SOURCES = component/papi/backend.c
libtallymark_backend_la_LIBADD = libpapisets.la
libtallymark_backend_la_LDFLAGS = -shared -version-info 1 -export-symbols-regex '^tallymark_backend$$'

if HAVE_SDE
lib_LTLIBRARIES += libtallymark-sde.la
libtallymark_sde_la_SOURCES = component/papi/sde.c
libtallymark_sde_la_LIBADD = libpapisets.la $(PAPI_LDFLAGS) -lsde
libtallymark_sde_la_LDFLAGS = -shared -avoid-version -Wl,-z,nodelete \
	-export-symbols-regex '^papi_sde_hook_list_events$$'
endif

# The component, which PAPI's own build compiles.
papicomponentdir = $(pkgdatadir)/papi-component
papitestsdir = $(papicomponentdir)/tests
dist_papicomponent_DATA = component/papi/tallymark/README.md \
	component/papi/tallymark/Rules.tallymark component/papi/tallymark/tallymark.c \
	component/papi/tallymark/tallymark_backend.h \
	component/papi/tallymark/tallymark_loader.c component/papi/tallymark/tallymark_loader.h
dist_papicomponent_SCRIPTS = component/papi/tallymark/add-to-papi
papicomponent_DATA = component/papi/installed.mk
dist_papitests_DATA = component/papi/tallymark/tests/Makefile \
	component/papi/tallymark/tests/tallymark_basic.c \
	component/papi/tallymark/tests/tallymark_options.c \
	component/papi/tallymark/tests/tallymark_overflow.c \
	component/papi/tallymark/tests/tallymark_test.h \
	component/papi/tallymark/tests/tallymark_threads.c

CLEANFILES += component/papi/installed.mk
component/papi/installed.mk: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo 'TALLYMARK_LIBDIR = $(libdir)' >$@

include $(srcdir)/tests/papi/local.mk
