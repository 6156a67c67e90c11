/* Aligned columns of text, filled column by column. The first column names the rows. Columns that
 * do not fit the width continue in another block below, and columns with no text are left out. */
#ifndef TMK_REPORT_GRID_H
#define TMK_REPORT_GRID_H

#include "report/buffer.h"

enum tmk_align {
    TMK_ALIGN_RIGHT,
    TMK_ALIGN_LEFT,
    TMK_ALIGN_JOINED, /* to the right, and in the same block as the column before */
    TMK_ALIGN_SUFFIX  /* to the left, and close to the column before, which it qualifies */
};

enum { TMK_GRID_HEAD_LINES = 2 };

struct tmk_grid {
    size_t row_count;
    struct tmk_buffer text; /* write a cell here, as visible text, and then call tmk_grid_next */
    size_t *ends;           /* of the cells in `text` */
    size_t cell_count, cell_capacity;
    struct tmk_grid_column {
        enum tmk_align align;
        size_t width; /* 0 if it is left out */
    } *columns;
    size_t column_count, column_capacity;
};

/* Starts a column under a heading of two lines. row_count cells must follow. */
void tmk_grid_column(struct tmk_grid *grid, const char *title, const char *subtitle,
                     enum tmk_align align);
void tmk_grid_next(struct tmk_grid *grid);

/* Fills a column: the statement that follows writes the cell of each row `i`. */
#define TMK_EACH_CELL(i, grid, title, subtitle, align)                                             \
    for (size_t i = (tmk_grid_column(grid, title, subtitle, align), 0); i < (grid)->row_count;     \
         i++, tmk_grid_next(grid))

/* Also frees the grid. Writes nothing if only the first column has text. */
void tmk_grid_finish(struct tmk_grid *grid, struct tmk_buffer *out, size_t width);

#endif
