EXTRA_DIST += mpi/tallymark-mpi.pc.in

if HAVE_MPI
lib_LTLIBRARIES += libtallymark-mpi.la
libtallymark_mpi_la_SOURCES = mpi/calls.def mpi/calls.h mpi/gather.c mpi/gather.h \
	mpi/library.c mpi/library.h mpi/meeting.c mpi/meeting.h mpi/polls.c mpi/polls.h \
	mpi/rebind.c mpi/report.c \
	mpi/session.c mpi/session.h mpi/tree.c mpi/tree.h mpi/volume.c mpi/volume.h mpi/wrappers.c \
	component/clock.c component/job.c
libtallymark_mpi_la_CFLAGS = $(AM_CFLAGS) -fno-plt
libtallymark_mpi_la_LIBADD = libtallymark.la libreport.la -ldl -lm
libtallymark_mpi_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete
include_HEADERS += mpi/tallymark_mpi.h
pkgconfig_DATA += mpi/tallymark-mpi.pc
CLEANFILES += mpi/tallymark-mpi.pc
endif

mpi/tallymark-mpi.pc: mpi/tallymark-mpi.pc.in Makefile
	$(AM_V_GEN)$(substitute) $(srcdir)/mpi/tallymark-mpi.pc.in >$@

include $(srcdir)/tests/mpi/local.mk
