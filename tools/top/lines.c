/* A sample as CSV and as JSON lines. */
#include "component/clock.h"
#include "report/model.h"
#include "report/numbers.h"
#include "report/text.h"
#include "tools/top/show.h"

#include <stdlib.h>

void tmk_top_put_cpus(struct tmk_buffer *out, const struct tmk_top_row *row)
{
    char *list = nullptr;
    if (hwloc_bitmap_list_asprintf(&list, row->cpus) < 0)
        out->failed = true;
    else
        tmk_put(out, list);
    free(list);
}

static double unix_time(void) { return (double)tmk_ns_on(CLOCK_REALTIME) / 1e9; }

static void put_marks(struct tmk_buffer *out, unsigned marks, const char *quote,
                      const char *between)
{
    for (int bit = 0; bit < TMK_MARK_COUNT; bit++)
        if (marks >> bit & 1)
            tmk_put_format(out, "%s%s%s%s", quote, tmk_mark_names[bit], quote,
                           marks >> bit > 1 ? between : "");
}

void tmk_top_put_csv_header(struct tmk_buffer *out, const struct tmk_top *top)
{
    tmk_put(out, "time,interval,scope,socket,core,cpus");
    for (int column = 0; column < TMK_TOP_COLUMNS; column++)
        if (tmk_top_shows(top, nullptr, column))
            tmk_put_format(out, ",%s,%s_marks", tmk_top_headings[column].key,
                           tmk_top_headings[column].key);
    tmk_put_char(out, '\n');
}

void tmk_top_put_csv(struct tmk_buffer *out, const struct tmk_top *top)
{
    double now = unix_time();
    for (const struct tmk_top_row *row = top->rows; row < top->rows + top->row_count; row++) {
        tmk_put_format(out, "%.3f,%.4f,%s,%d,", now, top->interval,
                       row->core < 0 ? "socket" : "core", row->socket);
        if (row->core >= 0)
            tmk_put_integer(out, (uint64_t)row->core);
        tmk_put(out, ",\"");
        tmk_top_put_cpus(out, row);
        tmk_put_char(out, '"');
        for (int column = 0; column < TMK_TOP_COLUMNS; column++) {
            const struct tmk_figure *figure = &row->figures[column];
            if (!tmk_top_shows(top, nullptr, column))
                continue;
            bool known = tmk_top_shows(top, row, column) && !figure->reason;
            tmk_put_char(out, ',');
            if (known)
                tmk_put_rounded(out, figure->value);
            tmk_put_char(out, ',');
            put_marks(out, known ? figure->doubts : 0, "", " ");
        }
        tmk_put_char(out, '\n');
    }
}

static void put_json_figure(struct tmk_buffer *out, const char *key,
                            const struct tmk_figure *figure)
{
    tmk_put_format(out, ",\"%s\":{\"value\":", key);
    if (figure->reason) {
        tmk_put(out, "null,\"reason\":");
        tmk_put_json_text(out, figure->reason, strlen(figure->reason));
    } else {
        tmk_put_rounded(out, figure->value);
        tmk_put(out, figure->doubts ? ",\"marks\":[" : "");
        put_marks(out, figure->doubts, "\"", ",");
        tmk_put(out, figure->doubts ? "]" : "");
    }
    tmk_put_char(out, '}');
}

void tmk_top_put_json(struct tmk_buffer *out, const struct tmk_top *top)
{
    tmk_put_format(out, "{\"time\":%.3f,\"interval\":%.4f,\"sockets\":[", unix_time(),
                   top->interval);
    const struct tmk_top_row *end = top->rows + top->row_count;
    for (const struct tmk_top_row *row = top->rows; row < end; row++) {
        tmk_put_format(out, "{\"%s\":%d,\"cpus\":\"", row->core < 0 ? "socket" : "core",
                       row->core < 0 ? row->socket : row->core);
        tmk_top_put_cpus(out, row);
        tmk_put_char(out, '"');
        for (int column = 0; column < TMK_TOP_COLUMNS; column++)
            if (tmk_top_shows(top, row, column))
                put_json_figure(out, tmk_top_headings[column].key, &row->figures[column]);
        tmk_put(out, row->core < 0     ? ",\"cores\":["
                     : row + 1 == end  ? "}]}"
                     : row[1].core < 0 ? "}]},"
                                       : "},");
    }
    tmk_put(out, "]}\n");
}
