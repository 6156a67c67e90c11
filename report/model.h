/* What a profile is made of. Those who only record or merge need no more than profile.h.
 *
 * Threads are recorded into lanes. Closing a rank folds its lanes into the rows and cells, which
 * are what merges; the lanes ride along, for reports by thread, rank, node and socket, until the
 * job outgrows the limits below. Every text is in the profile's pool. */
#ifndef TMK_REPORT_MODEL_H
#define TMK_REPORT_MODEL_H

#include "report/buffer.h"
#include "report/ceilings.h"
#include "report/profile.h"
#include "report/ranks.h"
#include "report/store.h"
#include "report/sum.h"

enum {
    TMK_MOST_DETAILED_RANKS = 4096,
    TMK_MOST_DETAILED_ROWS = 100000,
    TMK_MOST_NODES = 1 << 18,
    TMK_MOST_COLUMNS = 4096,
    TMK_MOST_NOTES = 100,
    TMK_MOST_VARIANTS = 4 /* of a fact or a definition, where ranks differ */
};

enum { TMK_MARK_COUNT = 7, TMK_FLAG_COUNT = 5 };
extern const char *const tmk_mark_names[TMK_MARK_COUNT], *const tmk_flag_names[TMK_FLAG_COUNT];

/* Best first. A set of sources has the bit 1 << source for each. */
enum tmk_origin {
    TMK_HARDWARE,
    TMK_UNCORE,
    TMK_CORE_ESTIMATE,
    TMK_INSTRUMENTED,
    TMK_DECLARED,
    TMK_ORIGIN_COUNT /* also stands for any other source */
};
extern const char *const tmk_origin_names[TMK_ORIGIN_COUNT];

/* Things are shown in order of first appearance: the lowest rank that has them, then their place
 * there. A rank that is still open counts as the last. */
#define TMK_ORDER(rank, place) ((uint64_t)(uint32_t)(rank) << 32 | (uint32_t)(place))
#define TMK_ORDER_OPEN(place) TMK_ORDER(UINT32_MAX, place)

/* The first few distinct texts. */
struct tmk_texts {
    struct tmk_ordered_text {
        const char *text;
        uint64_t order;
    } *items;
    size_t count, capacity;
};

struct tmk_fact {
    const char *key;
    struct tmk_texts texts;
};

/* One time over the ranks that entered a row. */
struct tmk_spread {
    uint64_t min_ns, max_ns;
    struct tmk_sum seconds;
};

struct tmk_rank_place {
    int rank; /* -1 if it is not known */
    const char *node;
};

struct tmk_totals {
    uint64_t calls, mpi_calls, mpi_bytes;
    uint64_t ranks, threads; /* that entered the row */
    struct tmk_spread time, mpi_time;
    uint64_t useful_max_ns, overhead_max_ns;
    struct tmk_rank_place slowest, busiest; /* with the most time; with the most outside MPI */
    unsigned flags;
};

struct tmk_row {
    int parent; /* below the row's own index; -1 for the total */
    const char *name;
    uint64_t order;
    struct tmk_totals totals;
};

struct tmk_cell {
    struct tmk_sum amount, observed, possible;
    uint64_t threads;
    uint32_t ranks; /* that have a value; with none, the cell is empty */
    uint16_t marks, origins;
};

/* The first two series are each rank's chosen figures; the columns that were added follow. */
enum { TMK_FLOPS, TMK_BYTES, TMK_FIGURE_COUNT };

struct tmk_series {
    const char *name, *source, *unit, *description, *numerator, *denominator; /* "" when unset */
    double factor;
    enum tmk_origin origin;
    uint64_t order;
    struct tmk_texts definitions;
    /* By row, and apart, since most series have only values or only reasons. */
    struct tmk_cell *cells;
    const char **reasons;
    size_t cell_capacity, reason_capacity;
};

/* The records of one thread, or of all of a rank's threads on one socket. They stay encoded, and
 * name rows and series through the two tables, so that moving a lane is a plain copy. */
struct tmk_lane {
    int rank, thread, socket; /* thread is -1 for several */
    const char *node;
    int *rows;
    size_t row_count, row_capacity;
    struct tmk_lane_column {
        int series;
        const char *reason; /* the first that the lane met */
    } *columns;
    size_t column_count, column_capacity;
    struct tmk_buffer records;
};

enum tmk_detail { TMK_DETAIL_THREADS, TMK_DETAIL_RANKS, TMK_DETAIL_NONE };

enum tmk_spot_kind {
    TMK_SPOT_EVENT, /* every sample of the row, under the sampled event's name */
    TMK_SPOT_FUNCTION,
    TMK_SPOT_LINE,
    TMK_SPOT_ARRAY,
    TMK_SPOT_LEVEL,
    TMK_SPOT_LOST, /* on the total row, under the event's name */
    TMK_SPOT_KIND_COUNT
};

struct tmk_spot {
    int row;
    enum tmk_spot_kind kind;
    const char *name;
    uint64_t samples, timed_samples, latency;
};

struct tmk_profile {
    struct tmk_text_pool pool;

    struct tmk_row *rows;
    size_t row_count, row_capacity;
    struct tmk_index row_index;

    struct tmk_series *series;
    size_t series_count, series_capacity;

    struct tmk_lane *lanes;
    size_t lane_count, lane_capacity;
    struct tmk_index lane_index; /* by thread, while the rank is open */
    size_t lane_rows;            /* the sum of the lanes' row_count */
    enum tmk_detail detail;

    struct tmk_spot *spots;
    size_t spot_count, spot_capacity;
    struct tmk_index spot_index;

    struct tmk_fact *facts; /* sorted by key */
    size_t fact_count, fact_capacity;
    struct tmk_texts notes;

    int job_size; /* 0 until a rank is closed */
    struct tmk_rank_set present, unfinished, unmeasured;
    uint64_t *nodes; /* the hashes of their names, rising */
    size_t node_count, node_capacity;
    size_t stated_nodes; /* a saved profile gives the number without the names */
    bool times_mpi;
    bool lossy; /* memory ran out, so something is missing */
    double pair_ns;

    bool has_ceilings;
    struct tmk_ceilings ceilings;
};

/* profile.c. What needs memory sets profile->lossy if there is none. */

/* Returns false, for `return tmk_lose(profile)`. */
bool tmk_lose(struct tmk_profile *profile);
/* Null counts as "". */
const char *tmk_own_text(struct tmk_profile *profile, const char *text);
/* For a text from another pool. Null stays null. */
const char *tmk_adopt(struct tmk_profile *profile, const char *pooled);
bool tmk_texts_add(struct tmk_profile *profile, struct tmk_texts *texts, size_t limit,
                   const char *pooled, uint64_t order);
/* Finds or adds. */
struct tmk_texts *tmk_fact_texts(struct tmk_profile *profile, const char *key);
/* The lowest rank's, or null. */
const char *tmk_fact(const struct tmk_profile *profile, const char *key);
/* Finds or adds. The description with the lowest order is the one that is kept. */
int tmk_series_add(struct tmk_profile *profile, const struct tmk_column *column, uint64_t order);
struct tmk_column tmk_series_column(const struct tmk_series *series);
enum tmk_origin tmk_origin_named(const char *source);

/* merge.c */
bool tmk_cell_add(struct tmk_profile *profile, int series, int row, const struct tmk_cell *cell);
/* `reason` is in this profile's pool, or null for none. */
bool tmk_reason_add(struct tmk_profile *profile, int series, int row, const char *reason);
bool tmk_nodes_add(struct tmk_profile *profile, const uint64_t *rising, size_t count);

/* Null when there is no value, or no reason. */
static inline const struct tmk_cell *tmk_cell_at(const struct tmk_series *series, size_t row)
{
    return row < series->cell_capacity && series->cells[row].ranks ? &series->cells[row] : nullptr;
}

static inline const char *tmk_reason_at(const struct tmk_series *series, size_t row)
{
    return row < series->reason_capacity ? series->reasons[row] : nullptr;
}

/* Whether a row's values need not be part of its parent's. */
static inline bool tmk_row_stands_apart(const struct tmk_row *row)
{
    return row->totals.flags & (TMK_ROW_OVERLAPPED | TMK_ROW_PROCESS_WIDE);
}

/* close.c: tmk_profile_close_rank, without applying the limits on detail. */
bool tmk_fold_rank(struct tmk_profile *profile, const struct tmk_rank_identity *rank);

/* figures.c: fills the first two series of a rank that is being closed. */
bool tmk_choose_figures(struct tmk_profile *profile);

/* processes.c: a closed rank's cell, as if one thread had recorded it. */
struct tmk_value tmk_value_at(const struct tmk_profile *rank, size_t series, size_t row);

/* samples.c */
bool tmk_spot_add(struct tmk_profile *profile, const struct tmk_spot *spot);

#endif
