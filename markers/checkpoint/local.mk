libreport_la_SOURCES += report/checkpoint.c report/checkpoint.h report/recover.c report/recover.h
