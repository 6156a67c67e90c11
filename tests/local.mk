TESTS = $(quick_tests) $(slow_tests)
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
test_environment = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
	CC='$(CC)' CXX='$(CXX)' FC='$(FC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' MAKE='$(MAKE)';
AM_TESTS_ENVIRONMENT = $(test_environment)
EXTRA_DIST += tests/check.h tests/cpus.h tests/descriptors.h tests/sleep.h tests/lib.sh \
	$(filter %.sh,$(quick_tests) $(slow_tests) $(benchmarks))

# Libtool's wrapper would link a program again at its first run, under the feet of another test.
$(check_PROGRAMS) $(EXTRA_PROGRAMS): private override LDFLAGS += -no-install

.PHONY: check-quick bench
check-quick:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(quick_tests)'

bench: all $(bench_needs) $(filter-out %.sh,$(benchmarks))
	@$(test_environment) for benchmark in $(benchmarks); do \
	  echo; \
	  case $$benchmark in *.sh) bash $(srcdir)/$$benchmark ;; *) ./$$benchmark ;; esac; \
	  status=$$?; test $$status = 0 || test $$status = 77 || exit $$status; \
	done
