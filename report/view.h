/* A profile as it is shown: rows and columns in order, and the figures that are derived from the
 * sums. Whatever is not known is NaN. */
#ifndef TMK_REPORT_VIEW_H
#define TMK_REPORT_VIEW_H

#include "report/model.h"

struct tmk_view {
    const struct tmk_profile *profile;
    int *rows; /* the total first, and each row before its children */
    struct tmk_place {
        int position; /* in `rows` */
        int depth;    /* 0 for the total */
        int end;      /* the position after its last descendant */
    } *places;        /* by row */
    int *columns;     /* the series other than the two figures */
    size_t row_count, column_count;
    bool *valued;       /* by series: whether any row has a value */
    int (*operands)[2]; /* by series: a ratio's numerator and denominator */
};

/* Call tmk_view_close whether or not it succeeds. */
bool tmk_view_open(struct tmk_view *view, const struct tmk_profile *profile);
void tmk_view_close(struct tmk_view *view);

/* Visits a row's children in order. */
#define TMK_EACH_CHILD(child, view, row)                                                           \
    for (int at_ = (view)->places[row].position + 1, child;                                        \
         at_ < (view)->places[row].end && (child = (view)->rows[at_], true);                       \
         at_ = (view)->places[child].end)

/* Fills `rows`, which has room for all, with about `most` of the slowest regions and with their
 * ancestors, in the tree's order. Returns how many, or 0 when memory runs out. */
size_t tmk_slowest_rows(const struct tmk_view *view, size_t most, int *rows);

/* Fills `path` with the rows from the outermost region down to `row`; it needs room for its depth.
 */
void tmk_row_path(const struct tmk_view *view, int row, int *path);
/* "step/halo", with tmk_put_visible's escapes. */
void tmk_put_path(struct tmk_buffer *out, const struct tmk_view *view, int row);
void tmk_put_name(struct tmk_buffer *out, const struct tmk_view *view, int row);

static inline bool tmk_is_ratio(const struct tmk_series *series) { return *series->numerator; }
static inline bool tmk_is_event(const struct tmk_series *series)
{
    return !strcmp(series->source, "event");
}
/* A source of FLOPs or bytes, as opposed to a metric in its own right. */
bool tmk_is_figure_source(const struct tmk_profile *profile, const struct tmk_series *series);
/* N for one socket's part of a metric, which is named METRIC@N; otherwise -1. */
int tmk_socket_of(const struct tmk_series *series);
/* The best series of that name that has values, or else the first; -1 if there is none. */
int tmk_series_named(const struct tmk_profile *profile, const char *name);

bool tmk_is_complete(const struct tmk_profile *profile);
size_t tmk_node_count(const struct tmk_profile *profile);
/* The most in any region. The total row also counts threads that only wait, such as MPI's own. */
uint64_t tmk_working_threads(const struct tmk_profile *profile);

/* derive.c */

struct tmk_reading {
    double value;
    double coverage;
    unsigned marks, origins;
    uint64_t ranks, threads; /* that have a value */
    const char *reason;      /* why there is no value, or why some lack one; else null */
};

struct tmk_reading tmk_read(const struct tmk_view *view, int series, int row);
/* Whether a column is shown beside the two figures: an event, or a metric that has values. */
bool tmk_is_shown_metric(const struct tmk_view *view, int index);
/* Per second of the slowest rank's time. */
struct tmk_reading tmk_rate(const struct tmk_view *view, int figure, int row);
struct tmk_reading tmk_intensity(const struct tmk_view *view, int row);
double tmk_exclusive(const struct tmk_view *view, int series, int row);

enum { TMK_BOTH_BOUNDS = TMK_MARK_LOWER_BOUND | TMK_MARK_UPPER_BOUND };
/* A bound on the divisor bounds the quotient the other way. With both, it is bounded neither way.
 */
unsigned tmk_marks_of_quotient(unsigned above, unsigned below);

/* "mixed" for several; "" for none. */
const char *tmk_source_name(unsigned origins);
bool tmk_counts_loads_and_stores(const struct tmk_series *series, unsigned origins);
/* Whether only some of the row's ranks or threads have the value. */
bool tmk_is_partial(const struct tmk_reading *reading, const struct tmk_totals *totals);

struct tmk_seconds {
    double min, mean, max;
};

struct tmk_timing {
    struct tmk_seconds time, mpi;
    double exclusive; /* the mean, without the children */
    double share;     /* of the whole run, slowest rank against slowest rank */
    double imbalance; /* (max - mean) of the time outside MPI, over the mean time */
    double mpi_share; /* of the mean */
    double overhead;  /* seconds, on the rank with the most */
    bool too_short;   /* the markers' own cost is over a tenth of the time */
    double load_balance, communication, parallel; /* the POP efficiencies */
};

struct tmk_timing tmk_timing_of(const struct tmk_view *view, int row);

extern const char tmk_never_entered[], tmk_mpi_not_timed[], tmk_loads_and_stores[];

#endif
