/* The notes on what is missing from a sample. */
#include "report/text.h"
#include "tools/top/show.h"

#include <string.h>

static void add_gap(struct tmk_top_gaps *gaps, const char *reason, int column)
{
    size_t i = 0;
    while (i < gaps->count && strcmp(gaps->gaps[i].reason, reason) != 0)
        i++;
    if (i == TMK_TOP_MOST_GAPS)
        return;
    if (i == gaps->count)
        gaps->gaps[gaps->count++] = (struct tmk_top_gap){reason, 0};
    gaps->gaps[i].columns |= 1U << column;
}

void tmk_top_find_gaps(const struct tmk_top *top, struct tmk_top_gaps *gaps)
{
    for (int column = TMK_TOP_GFLOPS; !top->has_pmu && column <= TMK_TOP_GHZ; column++)
        add_gap(gaps, top->rows[0].figures[TMK_TOP_GHZ].reason, column);
    for (const struct tmk_top_row *row = top->rows; row < top->rows + top->row_count; row++)
        for (int column = 0; column < TMK_TOP_COLUMNS; column++)
            if (tmk_top_shows(top, row, column) && row->figures[column].reason)
                add_gap(gaps, row->figures[column].reason, column);
}

void tmk_top_put_gap(struct tmk_buffer *out, const struct tmk_top_gap *gap)
{
    const char *before = "n/a ";
    for (int column = 0; column < TMK_TOP_COLUMNS; column++)
        if (gap->columns >> column & 1) {
            tmk_put_format(out, "%s%s", before, tmk_top_headings[column].title);
            before = ", ";
        }
    tmk_put(out, ": ");
    tmk_put_prose(out, gap->reason);
}
