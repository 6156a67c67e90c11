libreport_la_SOURCES += report/profile.h report/ceilings.h
