# The simulated node is loaded into uninstrumented programs too, so it takes no sanitizer flags.
node_headers = $(addprefix tests/rigs/node/,files.h kernel.h machine.h sim.h)
node_library_sources = $(addprefix tests/rigs/node/,contexts.c cpuid_sites.c encodings.c events.c \
	models.c placement.c preload.c samples.c traps.c)
node_launcher_sources = $(addprefix tests/rigs/node/,files.c models.c simnode.c)
compile_node = $(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE -I$(srcdir) $(CPPFLAGS) $(AM_CFLAGS) -O1 -g \
	-o $@

tests/rigs/simnode.so: $(node_library_sources) $(node_headers)
	$(AM_V_CCLD)$(compile_node) -shared -fPIC -Wl,-z,initfirst,-z,now $(filter %.c,$^) \
	  $(filter -L% -Wl%,$(LDFLAGS)) $(node_libraries)
tests/rigs/simnode: $(node_launcher_sources) $(node_headers) tests/rigs/simnode.so
	$(AM_V_CCLD)$(compile_node) $(filter %.c,$^)

EXTRA_DIST += $(node_headers) $(node_library_sources) $(node_launcher_sources) tests/rigs/mix.h \
	tests/rigs/node.sh tests/rigs/guest.sh tests/rigs/guest_init
CLEANFILES += tests/rigs/simnode tests/rigs/simnode.so

.PHONY: clean-guest
clean-local: clean-guest
clean-guest:
	rm -rf tests/rigs/arm64

nodist_check_SCRIPTS =
if HAVE_ZYDIS
nodist_check_SCRIPTS += tests/rigs/simnode
node_libraries = -lZydis
endif

quick_tests += tests/rigs/node_against_papi.sh
if HAVE_PAPI_READER
check_PROGRAMS += tests/rigs/papi_reader
tests_rigs_papi_reader_LDADD = -lpapi -ldl
endif

check_PROGRAMS += tests/rigs/workload
tests_rigs_workload_CFLAGS = $(AM_CFLAGS) -fopenmp
tests_rigs_workload_LDADD = libtallymark.la
check_PROGRAMS += tests/rigs/targets
tests_rigs_targets_LDADD = libcomponent.la
quick_tests += tests/rigs/field_cases.sh
slow_tests += tests/rigs/guest_markers.sh tests/rigs/guest_papi.sh tests/rigs/arm_tables.sh \
	tests/rigs/generations.sh
benchmarks += tests/rigs/guest_bench.sh
EXTRA_DIST += tests/rigs/figures.sh tests/rigs/guest_cost.c tests/rigs/guest_markers.c \
	tests/rigs/guest_papi.c tests/rigs/guest_with_papi.sh tests/rigs/loop.h
