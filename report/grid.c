#include "report/grid.h"

#include "report/store.h"
#include "report/text.h"

#include <stdlib.h>

enum { GAP = 2, WIDEST_NAME = 44, NARROWEST_NAME = 24 };

void tmk_grid_next(struct tmk_grid *grid)
{
    if (TMK_RESERVE(grid->ends, grid->cell_capacity, grid->cell_count + 1))
        grid->ends[grid->cell_count++] = grid->text.size;
    else
        grid->text.failed = true;
}

void tmk_grid_column(struct tmk_grid *grid, const char *title, const char *subtitle,
                     enum tmk_align align)
{
    if (TMK_RESERVE(grid->columns, grid->column_capacity, grid->column_count + 1))
        grid->columns[grid->column_count++].align = align;
    else
        grid->text.failed = true;
    tmk_put_prose(&grid->text, title);
    tmk_grid_next(grid);
    tmk_put_prose(&grid->text, subtitle);
    tmk_grid_next(grid);
}

struct cell {
    const char *text;
    size_t size, width;
};

static struct cell cell_at(const struct tmk_grid *grid, size_t column, size_t line)
{
    size_t at = column * (TMK_GRID_HEAD_LINES + grid->row_count) + line;
    size_t start = at ? grid->ends[at - 1] : 0, size = grid->ends[at] - start;
    const char *text = grid->text.bytes + start;
    return (struct cell){text, size, tmk_visible_width(text, size)};
}

static size_t measure(const struct tmk_grid *grid, size_t column, size_t most)
{
    size_t width = 0;
    for (size_t line = TMK_GRID_HEAD_LINES + grid->row_count; line--;) {
        if (line < TMK_GRID_HEAD_LINES && !width && column)
            return 0;
        size_t needed = cell_at(grid, column, line).width;
        width = needed <= most ? TMK_MAX(width, needed) : width;
    }
    return width;
}

static size_t room_for(const struct tmk_grid_column *column)
{
    return column->width ? column->width + (column->align == TMK_ALIGN_SUFFIX ? 1 : GAP) : 0;
}

static void put_line(const struct tmk_grid *grid, struct tmk_buffer *out, size_t line, size_t first,
                     size_t end)
{
    struct cell name = cell_at(grid, 0, line);
    size_t start = out->size, blanks = grid->columns[0].width;
    tmk_put_bytes(out, name.text, name.size);
    /* A long name is never cut; its figures follow on the next line. */
    if (name.width > blanks)
        tmk_put_char(out, '\n');
    else
        blanks -= name.width;
    for (size_t i = first; i < end; i++) {
        const struct tmk_grid_column *column = &grid->columns[i];
        if (!column->width)
            continue;
        struct cell cell = cell_at(grid, i, line);
        size_t after = column->align == TMK_ALIGN_RIGHT || column->align == TMK_ALIGN_JOINED
                           ? 0
                           : column->width - cell.width;
        blanks += room_for(column) - cell.width - after;
        if (cell.size) {
            tmk_put_repeated(out, ' ', blanks);
            tmk_put_bytes(out, cell.text, cell.size);
            blanks = 0;
        }
        blanks += after;
    }
    tmk_put_repeated(out, '\n', out->size > start);
}

/* The end of the block that starts at `first`. */
static size_t block_end(const struct tmk_grid *grid, size_t first, size_t width, size_t *used)
{
    size_t end = first;
    for (*used = grid->columns[0].width; end < grid->column_count;) {
        size_t next = end + 1, room = room_for(&grid->columns[end]);
        while (next < grid->column_count && grid->columns[next].align >= TMK_ALIGN_JOINED)
            room += room_for(&grid->columns[next++]);
        if (room && *used > grid->columns[0].width && *used + room > width)
            break;
        *used += room;
        end = next;
    }
    return end;
}

static void put_blocks(struct tmk_grid *grid, struct tmk_buffer *out, size_t width)
{
    size_t figures = 0;
    for (size_t i = 1; i < grid->column_count; i++) {
        grid->columns[i].width = measure(grid, i, SIZE_MAX);
        figures += room_for(&grid->columns[i]);
    }
    /* Names give way if that saves a second block. */
    bool tight = figures + NARROWEST_NAME <= width && figures + WIDEST_NAME > width;
    grid->columns[0].width = measure(grid, 0, tight ? width - figures : WIDEST_NAME);
    for (size_t first = 1, end, used; figures && first < grid->column_count; first = end) {
        end = block_end(grid, first, width, &used);
        tmk_put_char(out, '\n');
        for (size_t line = 0; line < TMK_GRID_HEAD_LINES + grid->row_count; line++) {
            if (line == TMK_GRID_HEAD_LINES) {
                tmk_put_repeated(out, '-', used);
                tmk_put_char(out, '\n');
            }
            put_line(grid, out, line, first, end);
        }
    }
}

void tmk_grid_finish(struct tmk_grid *grid, struct tmk_buffer *out, size_t width)
{
    if (grid->text.failed)
        out->failed = true;
    else if (grid->column_count && grid->row_count)
        put_blocks(grid, out, width);
    free(grid->text.bytes);
    free(grid->ends);
    free(grid->columns);
}
