pci_sources = component/pci/events.c component/pci/events.h component/pci/functions.c \
	component/pci/functions.h component/pci/ledger.c component/pci/ledger.h \
	component/pci/packages.c component/pci/packages.h \
	component/pci/table.c component/pci/table.h component/pci/taps.c component/pci/taps.h
libcomponent_la_SOURCES += $(pci_sources)

# Shared, so that it can also be preloaded.
check_LTLIBRARIES += tests/pci/libmodel.la
tests_pci_libmodel_la_SOURCES = tests/pci/model.c tests/pci/model.h tests/pci/machines.c
tests_pci_libmodel_la_LDFLAGS = -avoid-version -rpath /nowhere

check_PROGRAMS += tests/pci/registers_test tests/pci/tool
tests_pci_registers_test_LDADD = libcomponent.la tests/pci/libmodel.la
tests_pci_tool_LDADD = tests/pci/libmodel.la

EXTRA_DIST += tests/pci/model.sh
quick_tests += tests/pci/registers.sh

check_PROGRAMS += tests/pci/marked
tests_pci_marked_LDADD = libtallymark.la
slow_tests += tests/pci/regions.sh
