/* A sample as a table for people. */
#include "component/machine.h"
#include "report/legend.h"
#include "report/numbers.h"
#include "report/text.h"
#include "tools/top/show.h"

#include <stdlib.h>

enum { CORE_WIDTH = 4, FIGURE_WIDTH = 9, GUTTER = 3 };

static void put_aligned(struct tmk_buffer *out, struct tmk_buffer *cell, size_t width)
{
    tmk_put_repeated(out, ' ', cell->size < width ? width - cell->size : 1);
    tmk_put_bytes(out, cell->bytes, cell->size);
    out->failed |= cell->failed;
    free(cell->bytes);
}

static void put_figure(struct tmk_buffer *out, const struct tmk_top_row *row, int column)
{
    const struct tmk_figure *figure = &row->figures[column];
    if (figure->reason) {
        tmk_put(out, "n/a");
        return;
    }
    tmk_put_mark_signs(out, figure->doubts);
    tmk_put_fixed(out, figure->value, tmk_top_headings[column].decimals);
    tmk_put_mark_letters(out, figure->doubts);
}

/* With no row, the titles. */
static void put_core(struct tmk_buffer *out, const struct tmk_top *top,
                     const struct tmk_top_row *row, size_t cpus_width)
{
    struct tmk_buffer cell = {};
    if (row) {
        tmk_put_format(out, "%*d", CORE_WIDTH, row->core);
        tmk_top_put_cpus(&cell, row);
    } else {
        tmk_put(out, "core");
        tmk_put(&cell, "CPUs");
    }
    put_aligned(out, &cell, cpus_width);
    for (int column = 0; column < TMK_TOP_BANDWIDTH; column++) {
        if (!tmk_top_shows(top, nullptr, column))
            continue;
        cell = (struct tmk_buffer){};
        if (row)
            put_figure(&cell, row, column);
        else
            tmk_put(&cell, tmk_top_headings[column].title);
        put_aligned(out, &cell, column == TMK_TOP_GFLOPS || !top->has_pmu ? FIGURE_WIDTH : 7);
    }
}

static void put_cores(struct tmk_buffer *out, const struct tmk_top *top,
                      const struct tmk_top_row *cores, size_t count, size_t width)
{
    enum { SHORT_LIST = 8 };
    size_t cpus_width = strlen(" CPUs");
    for (size_t i = 0; i < count; i++) {
        size_t length = 1 + (size_t)hwloc_bitmap_list_snprintf(nullptr, 0, cores[i].cpus);
        cpus_width = length > cpus_width ? length : cpus_width;
    }
    size_t start = out->size;
    put_core(out, top, nullptr, cpus_width);
    size_t block = out->size - start + GUTTER, across = (width + GUTTER) / block;
    size_t lines = across > 1 && count > SHORT_LIST ? (count + across - 1) / across : count;
    for (size_t first = lines; first < count; first += lines) {
        tmk_put_repeated(out, ' ', GUTTER);
        put_core(out, top, nullptr, cpus_width);
    }
    tmk_put_char(out, '\n');
    for (size_t line = 0; line < lines; line++) {
        for (size_t i = line; i < count; i += lines) {
            tmk_put_repeated(out, ' ', i == line ? 0 : GUTTER);
            put_core(out, top, &cores[i], cpus_width);
        }
        tmk_put_char(out, '\n');
    }
}

static void put_socket(struct tmk_prose *prose, const struct tmk_top *top,
                       const struct tmk_top_row *row)
{
    static const int columns[] = {TMK_TOP_BANDWIDTH, TMK_TOP_WATTS, TMK_TOP_DRAM_WATTS,
                                  TMK_TOP_GFLOPS};
    tmk_put_char(prose->out, '\n');
    tmk_put_format(&prose->text, "socket %d: memory ", row->socket);
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        if (!tmk_top_shows(top, row, columns[i]))
            continue;
        tmk_put(&prose->text, i ? ", " : "");
        put_figure(&prose->text, row, columns[i]);
        tmk_put_format(&prose->text, " %s", tmk_top_headings[columns[i]].title);
    }
    tmk_prose_end(prose);
}

static void put_notes(struct tmk_prose *prose, const struct tmk_top *top)
{
    struct tmk_top_gaps gaps = {};
    unsigned marks = 0;
    tmk_top_find_gaps(top, &gaps);
    for (const struct tmk_top_row *row = top->rows; row < top->rows + top->row_count; row++)
        for (int column = 0; column < TMK_TOP_COLUMNS; column++)
            if (tmk_top_shows(top, row, column) && !row->figures[column].reason)
                marks |= row->figures[column].doubts;
    tmk_put(prose->out, marks || gaps.count ? "\n" : "");
    tmk_put(&prose->text,
            marks ? "~ estimate, > lower bound, < upper bound, s multiplexed, i incomplete" : "");
    tmk_prose_end(prose);
    for (size_t i = 0; i < gaps.count; i++) {
        tmk_top_put_gap(&prose->text, &gaps.gaps[i]);
        tmk_prose_end(prose);
    }
}

void tmk_top_put_table(struct tmk_buffer *out, const struct tmk_top *top, size_t width)
{
    struct tmk_prose prose = tmk_wrapped_prose(out, width);
    tmk_put_format(&prose.text, "tallymark top, %.1f s: ", top->seconds);
    tmk_put_prose(&prose.text, tmk_cpu()->name);
    tmk_prose_end(&prose);
    for (size_t first = 0, end; first < top->row_count; first = end) {
        for (end = first + 1; end < top->row_count && top->rows[end].core >= 0;)
            end++;
        put_socket(&prose, top, &top->rows[first]);
        put_cores(out, top, &top->rows[first + 1], end - first - 1, width);
    }
    put_notes(&prose, top);
    free(prose.text.bytes);
}
