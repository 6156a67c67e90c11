# The model and its merge.
libreport_la_SOURCES += report/profile.h report/profile.c report/model.h report/sum.h \
	report/lane.h report/lane.c report/transfer.c report/close.c report/figures.c report/merge.c \
	report/samples.c report/processes.c report/sockets.c report/detail.h report/detail.c report/pack.c
# Containers, text and files.
libreport_la_SOURCES += report/store.h report/store.c report/buffer.h report/buffer.c \
	report/ranks.h report/ranks.c report/text.h report/text.c report/file.h report/file.c \
	report/message.h report/message.c report/numbers.h report/numbers.c \
	report/prose.h report/prose.c
# What is derived from a profile.
libreport_la_SOURCES += report/view.h report/view.c report/derive.c report/hotspots.h \
	report/hotspots.c report/roofline.h report/roofline.c report/ceilings.h report/ceilings.c
# JSON.
libreport_la_SOURCES += report/json_write.h report/json_write.c report/save.h report/save.c \
	report/save_rows.c report/json_read.h report/json_read.c report/load.h report/load.c \
	report/load_rows.c report/json_get.c
# Checkpoints.
libreport_la_SOURCES += report/checkpoint.h report/checkpoint.c report/recover.h report/recover.c
# Tables and CSV.
libreport_la_SOURCES += report/render.h report/grid.h report/grid.c report/table.h report/table.c \
	report/table_columns.c report/legend.h report/legend.c report/csv.h report/csv.c \
	report/csv_report.c

# What only the command needs stays out of the library that programs load.
tool_sources += report/diff.h report/diff.c report/diff_table.c report/diff_data.c

# The web page. Its files are compiled in, so the command needs nothing beside it.
tool_sources += report/html/html.h report/html/html.c report/html/data.c report/html/map.c
EXTRA_DIST += report/.clang-format report/html/page.html report/html/page.css \
	report/html/common.js report/html/tree.js report/html/findings.js report/html/roofline.js \
	report/html/map.js

include $(srcdir)/tests/report/local.mk
