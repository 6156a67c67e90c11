/* Writing, reading and moving lanes; model.h says what they are. */
#ifndef TMK_LANE_H
#define TMK_LANE_H

#include "report/model.h"

/* Valid until the next is added. Null when memory runs out. */
struct tmk_lane *tmk_lane_add(struct tmk_profile *profile, int rank, int thread, int socket,
                              const char *node);
bool tmk_lane_add_column(struct tmk_profile *profile, struct tmk_lane *lane, int series,
                         const char *reason);
bool tmk_lane_add_row(struct tmk_profile *profile, struct tmk_lane *lane, int row);

/* tally->values has one entry for each of the lane's columns. A reason of "" means that there is
 * neither a value nor a reason of its own. */
bool tmk_lane_write(struct tmk_profile *profile, struct tmk_lane *lane, int row, uint64_t threads,
                    const struct tmk_tally *tally);
void tmk_lane_free(struct tmk_lane *lane);

/* By rank, thread and socket. */
int tmk_lane_compare(const void *a, const void *b);

struct tmk_lane_reader {
    const struct tmk_lane *lane;
    struct tmk_cursor cursor;
    size_t next;
    /* The current record; tally.values is not used. */
    int row;
    uint64_t threads;
    struct tmk_tally tally;
    size_t values_left;
};

struct tmk_lane_reader tmk_lane_open(const struct tmk_lane *lane);
/* False at the end. Damaged bytes give an early end. */
bool tmk_lane_next(struct tmk_lane_reader *reader);
/* The record's values, column by column. With no value, the reason is not null. */
struct tmk_value tmk_lane_value(struct tmk_lane_reader *reader, size_t column);

/* Copies rows, series and lanes from one profile to another, remembering where each went. */
struct tmk_transfer {
    struct tmk_profile *into;
    const struct tmk_profile *from;
    int *rows; /* the new index; 0 until it is known, except for the total */
    int *series;
};

/* Copies the series' descriptions. Call tmk_transfer_end whether or not it succeeds. */
bool tmk_transfer_begin(struct tmk_transfer *transfer, struct tmk_profile *into,
                        const struct tmk_profile *from);
/* The row's index in `into`, where it is added with its ancestors; -1 when memory runs out. */
int tmk_transfer_row(struct tmk_transfer *transfer, int row);
/* A lane with the same identity and columns, and no records yet. */
struct tmk_lane *tmk_transfer_empty_lane(struct tmk_transfer *transfer,
                                         const struct tmk_lane *lane);
bool tmk_transfer_lane(struct tmk_transfer *transfer, const struct tmk_lane *lane);
bool tmk_transfer_spots(struct tmk_transfer *transfer);
void tmk_transfer_end(struct tmk_transfer *transfer);

#endif
