/* The ways in which `tallymark top` shows a sample. */
#ifndef TMK_TOP_SHOW_H
#define TMK_TOP_SHOW_H

#include "report/buffer.h"
#include "tools/top/node.h"

enum { TMK_TOP_MOST_GAPS = 16 };

/* The distinct reasons for which figures are missing, and a bit for each column that they hit. */
struct tmk_top_gaps {
    size_t count;
    struct tmk_top_gap {
        const char *reason;
        unsigned columns;
    } gaps[TMK_TOP_MOST_GAPS];
};

/* Adds this sample's, after those that are there. */
void tmk_top_find_gaps(const struct tmk_top *top, struct tmk_top_gaps *gaps);
void tmk_top_put_gap(struct tmk_buffer *out, const struct tmk_top_gap *gap);

void tmk_top_put_cpus(struct tmk_buffer *out, const struct tmk_top_row *row);

void tmk_top_put_csv_header(struct tmk_buffer *out, const struct tmk_top *top);
void tmk_top_put_csv(struct tmk_buffer *out, const struct tmk_top *top);
void tmk_top_put_json(struct tmk_buffer *out, const struct tmk_top *top);

/* Lines of at most `width`, with the cores of a socket side by side as far as they fit. */
void tmk_top_put_table(struct tmk_buffer *out, const struct tmk_top *top, size_t width);

#endif
