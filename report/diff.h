/* Two profiles, region by region. */
#ifndef TMK_REPORT_DIFF_H
#define TMK_REPORT_DIFF_H

#include "report/view.h"

enum { TMK_BEFORE, TMK_AFTER, TMK_SIDES };

enum tmk_status {
    TMK_STATUS_BOTH,
    TMK_STATUS_NEW,
    TMK_STATUS_VANISHED,
    TMK_STATUS_TOO_SLOW /* in both, and it fails the limit */
};

struct tmk_diff_limits {
    double slowdown;      /* as a share; NaN for no limit */
    double least_share;   /* of either run's time, for a region to matter */
    double least_seconds; /* a smaller slowdown is noise */
};

struct tmk_diff {
    const char *names[TMK_SIDES];
    struct tmk_view sides[TMK_SIDES];
    struct tmk_diff_limits limits;
    struct tmk_profile *tree; /* every path of either */
    struct tmk_view paths;
    int (*rows)[TMK_SIDES];    /* by row of the tree: the row on each side, or -1 */
    int (*columns)[TMK_SIDES]; /* by series of the tree, likewise */
    size_t too_slow;
};

/* Call tmk_diff_close whether or not it succeeds. */
bool tmk_diff_open(struct tmk_diff *diff, struct tmk_profile *const profiles[TMK_SIDES],
                   const char *const names[TMK_SIDES], struct tmk_diff_limits limits);
void tmk_diff_close(struct tmk_diff *diff);

/* One quantity on both sides. What is not known, or cannot be compared, is NaN. */
struct tmk_change {
    struct tmk_reading sides[TMK_SIDES];
    double change;  /* after / before - 1 */
    unsigned marks; /* of the change */
    bool unlike;    /* the sources differ */
    bool unbounded; /* both sides are bounds in the same direction */
};

/* For a row of the tree. */
struct tmk_row_change {
    enum tmk_status status;
    struct tmk_change calls, seconds, mpi_seconds;
    struct tmk_change amounts[TMK_FIGURE_COUNT], rates[TMK_FIGURE_COUNT];
};

struct tmk_row_change tmk_diff_row(const struct tmk_diff *diff, int row);
/* For a column of the tree: an event or metric that either side has. */
struct tmk_change tmk_diff_column(const struct tmk_diff *diff, int column, int row);
/* Whether both sides have values for that column, and it is not a source of the two figures. */
bool tmk_diff_has_column(const struct tmk_diff *diff, int column);

/* diff_table.c and diff_data.c. Only a table has a width. */
void tmk_diff_table(struct tmk_buffer *out, const struct tmk_diff *diff, size_t width);
void tmk_diff_csv(struct tmk_buffer *out, const struct tmk_diff *diff, size_t width);
void tmk_diff_json(struct tmk_buffer *out, const struct tmk_diff *diff, size_t width);

#endif
