commands += diff info list report selftest top
tool_sources += tools/cli.c tools/cli.h tools/diff.c tools/info.c tools/list.c tools/record.c \
	tools/record.h tools/report.c
tool_sources += tools/top/command.c tools/top/gaps.c tools/top/idle.c tools/top/idle.h \
	tools/top/lines.c tools/top/node.c tools/top/node.h tools/top/show.h tools/top/table.c \
	tools/top/terminal.c tools/top/terminal.h
selftest_sources = tools/selftest/command.c tools/selftest/trial.c tools/selftest/trial.h
tool_sources += $(selftest_sources)

bin_PROGRAMS += tools/tallymark
tools_tallymark_SOURCES = tools/main.c tools/command.h $(tool_sources)
tools_tallymark_LDADD = libcomponent.la libreport.la $(tool_libraries)
