slow_tests += tests/fuzz/corpus.sh
EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/fuzz/*.c)) tests/fuzz/corpus

# A harness is built by clang with the sanitizers, against an archive of the two leaf folders. Only
# the harness and what it includes guide the fuzzer, unless scripts/fuzz built the archives too.
FUZZ_CC = clang
tests/fuzz/%.fuzzer: $(srcdir)/tests/fuzz/%.c libcomponent.la libreport.la
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && . ./libcomponent.la && libraries=$$dependency_libs && \
	  . ./libreport.la && \
	  $(FUZZ_CC) -std=c23 -g -O1 -Wall -Wextra $(WERROR) -fsanitize=fuzzer,address,undefined \
	  -fno-sanitize-recover=all -I. $(AM_CPPFLAGS) $(CPPFLAGS) $< .libs/libcomponent.a \
	  .libs/libreport.a $$libraries $$dependency_libs $(filter-out %.la,$(tool_libraries)) -o $@

mostlyclean-local:
	rm -f tests/fuzz/*.fuzzer
