bin_PROGRAMS += tools/tallymark
tools_tallymark_SOURCES = tools/main.c tools/command.h $(tool_sources)
tools_tallymark_LDADD = libcomponent.la libreport.la $(tool_libraries)
