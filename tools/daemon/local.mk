# Everything that runs with privilege is listed here, and it links the C library alone: the linker
# drops the functions of machine.c and pmu.c that call hwloc.
sbin_PROGRAMS += tools/tallymarkd
tools_tallymarkd_SOURCES = tools/daemon/main.c tools/daemon/answer.c tools/daemon/answer.h \
	tools/daemon/box_cpus.c tools/daemon/grants.c tools/daemon/grants.h tools/daemon/peers.c \
	tools/daemon/peers.h $(protocol_sources) $(box_sources) $(pci_sources) component/clock.c \
	component/descriptors.c component/machine.c component/text.c component/perf/open.c \
	component/perf/pmu.c
tools_tallymarkd_CFLAGS = $(AM_CFLAGS) -ffunction-sections -fdata-sections -fPIE \
	-fstack-protector-strong
tools_tallymarkd_LDFLAGS = -pie -Wl,--gc-sections,-z,relro,-z,now

systemdsystemunit_DATA = tools/daemon/tallymarkd.socket tools/daemon/tallymarkd.service
daemon_examplesdir = $(pkgdatadir)/systemd
daemon_examples_DATA = tools/daemon/pci.conf
daemon_generated = tools/daemon/tallymarkd.service tools/daemon/pci.conf
$(daemon_generated): %: $(srcdir)/%.in Makefile
	$(AM_V_GEN)$(substitute) $< >$@
CLEANFILES += $(daemon_generated)
EXTRA_DIST += tools/daemon/tallymarkd.socket tools/daemon/tallymarkd.service.in \
	tools/daemon/pci.conf.in

check_PROGRAMS += tests/daemon/daemon_test
tests_daemon_daemon_test_LDADD = libcomponent.la tests/pci/libmodel.la
tests_daemon_daemon_test_LDFLAGS = -Wl,--wrap=tmk_monotonic_ns
EXTRA_DIST += tests/daemon/privilege.sh
quick_tests += tests/daemon/serving.sh tests/daemon/starting.sh
slow_tests += tests/daemon/regions.sh
