observers += checkpoint
marker_sources += markers/checkpoint/checkpoint.c markers/checkpoint/checkpoint.h \
	markers/checkpoint/file.c markers/checkpoint/file.h \
	markers/checkpoint/folder.c markers/checkpoint/folder.h \
	markers/checkpoint/keeper.c markers/checkpoint/keeper.h \
	markers/checkpoint/node.c markers/checkpoint/node.h \
	markers/checkpoint/schedule.c markers/checkpoint/schedule.h

include $(srcdir)/tests/checkpoint/local.mk
