commands += instrument
tool_sources += tools/instrument/launcher.c tools/instrument/process.c tools/instrument/process.h \
	tools/instrument/words.c tools/instrument/words.h tools/instrument/memory.h \
	tools/instrument/link_time.c tools/instrument/link_time.h \
	tools/instrument/link_parts.c tools/instrument/link_parts.h

# The launcher finds its assembler by a relative path, so that an installation can be moved.
BUILT_SOURCES += tools/instrument/paths.h
CLEANFILES += tools/instrument/paths.h
tools/instrument/paths.h: Makefile
	$(AM_V_at)$(MKDIR_P) $(@D) && printf '#define TMK_BIN_TO_LIBEXEC "%s"\n' \
	  "$$(realpath -ms --relative-to='$(bindir)' '$(pkglibexecdir)')" >$@

if HAVE_ZYDIS
noinst_LTLIBRARIES += libinstrument.la
libinstrument_la_SOURCES = \
	tools/instrument/callees.c tools/instrument/callees.h tools/instrument/calls.c \
	tools/instrument/calls.h tools/instrument/counting.c tools/instrument/counting.h \
	tools/instrument/decode.c tools/instrument/decode.h tools/instrument/frames.c \
	tools/instrument/frames.h tools/instrument/graph.c tools/instrument/graph.h \
	tools/instrument/lexer.c tools/instrument/lexer.h tools/instrument/listing.c \
	tools/instrument/listing.h tools/instrument/liveness.c tools/instrument/loops.c \
	tools/instrument/loops.h tools/instrument/module.c tools/instrument/module.h \
	tools/instrument/placement.c tools/instrument/placement.h tools/instrument/probe.c \
	tools/instrument/probe.h tools/instrument/rewrite.c tools/instrument/rewrite.h \
	tools/instrument/symbols.c tools/instrument/symbols.h tools/instrument/words.c \
	tools/instrument/writer.c tools/instrument/writer.h
libinstrument_la_CPPFLAGS = $(AM_CPPFLAGS)
libinstrument_la_LIBADD = -lZydis
tests/fuzz/assembly.fuzzer: private CPPFLAGS += $(addprefix $(srcdir)/,$(filter %.c,$(libinstrument_la_SOURCES)))
tests/fuzz/assembly.fuzzer: private tool_libraries = -lZydis
tests/fuzz/assembly.fuzzer: $(libinstrument_la_SOURCES)

# It runs for every file that is compiled, so it loads no library that it does not need.
pkglibexec_PROGRAMS += tools/instrument/as
tools_instrument_as_SOURCES = tools/instrument/as.c tools/instrument/process.c component/pool.c
tools_instrument_as_CPPFLAGS = $(AM_CPPFLAGS)
tools_instrument_as_LDADD = libinstrument.la
endif

include $(srcdir)/tests/instrument/local.mk
