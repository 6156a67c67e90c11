/* The columns of the text table. table.c chooses the rows and puts the pieces together. */
#ifndef TMK_REPORT_TABLE_H
#define TMK_REPORT_TABLE_H

#include "report/grid.h"
#include "report/legend.h"

struct tmk_report_table {
    const struct tmk_view *view;
    const int *rows; /* those that are shown */
    const struct tmk_timing *timings;
    size_t row_count;
    bool all; /* as in tmk_layout */
    struct tmk_legend *legend;
    struct tmk_grid grid;
};

/* Each fills table->grid, which must be empty. */
void tmk_table_overview(struct tmk_report_table *table);
void tmk_table_ranks(struct tmk_report_table *table);
void tmk_table_metrics(struct tmk_report_table *table);

/* A row's name, indented to its depth. */
void tmk_put_tree_name(struct tmk_buffer *out, const struct tmk_view *view, int row);
/* With the decimals that suit a run of `longest` seconds. */
void tmk_put_seconds(struct tmk_buffer *out, double seconds, double longest);

#endif
