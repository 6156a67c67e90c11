/* CSV, a row at a time. One function writes both the header and the rows, by naming each field as
 * it gives its value, so the two cannot drift apart. */
#ifndef TMK_REPORT_CSV_H
#define TMK_REPORT_CSV_H

#include "report/view.h"

struct tmk_csv {
    struct tmk_buffer *out;
    struct tmk_buffer field; /* scratch; the owner frees it */
    bool header, started;
};

/* A field's name is `name` followed by `suffix`. NaN is an empty field. */
void tmk_csv_exact(struct tmk_csv *csv, const char *name, const char *suffix, double value);
void tmk_csv_rounded(struct tmk_csv *csv, const char *name, const char *suffix, double value);
/* Writes csv->field, which holds visible text, followed by `text` unless that is null. */
void tmk_csv_text(struct tmk_csv *csv, const char *name, const char *suffix, const char *text);
/* The names of the bits that are set, with blanks between. */
void tmk_csv_bits(struct tmk_csv *csv, const char *name, const char *suffix, unsigned bits,
                  const char *const *names);
/* The fields path, region and depth. */
void tmk_csv_path(struct tmk_csv *csv, const struct tmk_view *view, int row);
void tmk_csv_end_row(struct tmk_csv *csv);

enum { TMK_LABEL_SIZE = 512 };
/* An event goes by its name, and a metric by its name and source: "flops:hardware". */
const char *tmk_column_label(const struct tmk_series *series, char label[TMK_LABEL_SIZE]);

#endif
