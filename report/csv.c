#include "report/csv.h"

#include "report/numbers.h"
#include "report/text.h"

static void put_field(struct tmk_csv *csv)
{
    tmk_put_csv_text(csv->out, csv->field.bytes, csv->field.size);
    csv->out->failed |= csv->field.failed;
    csv->field.size = 0;
}

/* Returns whether a value should follow. */
static bool begin_field(struct tmk_csv *csv, const char *name, const char *suffix)
{
    tmk_put_repeated(csv->out, ',', csv->started);
    csv->started = true;
    if (!csv->header)
        return true;
    csv->field.size = 0;
    tmk_put_prose(&csv->field, name);
    tmk_put(&csv->field, suffix);
    put_field(csv);
    return false;
}

void tmk_csv_exact(struct tmk_csv *csv, const char *name, const char *suffix, double value)
{
    if (begin_field(csv, name, suffix) && isfinite(value))
        tmk_put_exact(csv->out, value);
}

void tmk_csv_rounded(struct tmk_csv *csv, const char *name, const char *suffix, double value)
{
    if (begin_field(csv, name, suffix) && isfinite(value))
        tmk_put_rounded(csv->out, value);
}

void tmk_csv_text(struct tmk_csv *csv, const char *name, const char *suffix, const char *text)
{
    if (!begin_field(csv, name, suffix))
        return;
    if (text)
        tmk_put_prose(&csv->field, text);
    put_field(csv);
}

void tmk_csv_bits(struct tmk_csv *csv, const char *name, const char *suffix, unsigned bits,
                  const char *const *names)
{
    for (; bits; bits &= bits - 1) {
        tmk_put_repeated(&csv->field, ' ', csv->field.size > 0);
        tmk_put(&csv->field, names[__builtin_ctz(bits)]);
    }
    tmk_csv_text(csv, name, suffix, nullptr);
}

void tmk_csv_path(struct tmk_csv *csv, const struct tmk_view *view, int row)
{
    tmk_put_path(&csv->field, view, row);
    tmk_csv_text(csv, "path", "", nullptr);
    tmk_put_name(&csv->field, view, row);
    tmk_csv_text(csv, "region", "", nullptr);
    tmk_csv_exact(csv, "depth", "", view->places[row].depth);
}

const char *tmk_column_label(const struct tmk_series *series, char label[TMK_LABEL_SIZE])
{
    if (tmk_is_event(series))
        return series->name;
    snprintf(label, TMK_LABEL_SIZE, "%s:%s", series->name, series->source);
    return label;
}

void tmk_csv_end_row(struct tmk_csv *csv)
{
    tmk_put_char(csv->out, '\n');
    csv->header = csv->started = false;
}
