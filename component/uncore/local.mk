# What the daemon shares with the library.
box_sources = component/uncore/boxes.c component/uncore/boxes.h component/uncore/kernel.c \
	component/uncore/recipes.c component/uncore/recipes.h

libcomponent_la_SOURCES += $(box_sources) component/uncore/bank.c component/uncore/bank.h \
	component/uncore/client.c component/uncore/cpus.c component/uncore/farewell.c \
	component/uncore/farewell.h component/uncore/names.c component/uncore/names.h \
	component/uncore/shares.c component/uncore/shares.h component/uncore/totals.c \
	component/uncore/totals.h component/uncore/source.c
counter_sources += uncore
group_files += component/uncore/uncore.groups
libcomponent_la_SOURCES += component/uncore/sharing.h component/uncore/sharing/apportion.c \
	component/uncore/sharing/ledger.c component/uncore/sharing/ledger.h \
	component/uncore/sharing/sharer.c component/uncore/sharing/split.c \
	component/uncore/sharing/split.h component/uncore/sharing/territory.c

include $(srcdir)/tests/uncore/local.mk
