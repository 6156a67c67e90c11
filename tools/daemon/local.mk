libcomponent_la_SOURCES += component/daemon/client.c component/daemon/protocol.c \
	component/daemon/protocol.h component/rights.c component/rights.h
