/* The compact form of a profile, for messages and checkpoints.
 *
 * One walk over the model serves both directions: each `move` either writes a field or reads and
 * checks it. All numbers are varints, so the form does not depend on the machine. */
#include "report/lane.h"

#include <limits.h>
#include <stdlib.h>

static const char magic[] = "tmkpack";
enum { PACK_VERSION = 1 };

struct mover {
    struct tmk_profile *profile; /* only read when packing */
    bool reading;
    struct tmk_buffer out;
    struct tmk_cursor in;
    /* A text is spelled out once, and from then on it is a number. */
    size_t *numbers; /* when packing, by place in the pool */
    const char **texts;
    size_t text_count, text_capacity;
};

static bool sound(const struct mover *m) { return !m->in.failed && !m->out.failed; }

static bool require(struct mover *m, bool condition)
{
    m->in.failed |= !condition;
    return sound(m);
}

/* Returns the value that was written or read. One above `most` fails, and becomes 0. */
static uint64_t move(struct mover *m, uint64_t value, uint64_t most)
{
    if (!m->reading) {
        tmk_put_varint(&m->out, value);
        return value;
    }
    value = tmk_take_varint(&m->in);
    return require(m, value <= most) ? value : 0;
}

#define MOVE(m, field, most)                                                                       \
    ((m)->reading ? (void)((field) = move(m, 0, most)) : tmk_put_varint(&(m)->out, field))

/* Each item takes a byte at least, which bounds what damaged input can make us allocate. */
static size_t move_count(struct mover *m, size_t count) { return move(m, count, m->in.left); }

/* For -1 and up. */
static int move_optional(struct mover *m, int value)
{
    return (int)((int64_t)move(m, (int64_t)value + 1, (uint64_t)INT_MAX + 1) - 1);
}

static void move_real(struct mover *m, double *value)
{
    if (m->reading)
        *value = tmk_take_real(&m->in);
    else
        tmk_put_real(&m->out, *value);
}

static void move_sum(struct mover *m, struct tmk_sum *sum)
{
    MOVE(m, sum->billions, UINT64_MAX);
    MOVE(m, sum->billionths, TMK_SUM_CARRY - 1);
}

static const char *move_bytes(struct mover *m, const char *bytes, size_t *size)
{
    *size = move_count(m, *size);
    if (m->reading)
        return tmk_take_bytes(&m->in, *size);
    tmk_put_bytes(&m->out, bytes, *size);
    return bytes;
}

static const char *move_text_or_null(struct mover *m, const char *text)
{
    enum { NO_TEXT, NEW_TEXT, FIRST_NUMBER };
    if (!m->reading) {
        size_t *number = text ? &m->numbers[tmk_text_number(text)] : nullptr;
        tmk_put_varint(&m->out, !number ? NO_TEXT : *number ? *number : NEW_TEXT);
        if (number && !*number) {
            *number = FIRST_NUMBER + m->text_count++;
            move_bytes(m, text, &(size_t){tmk_text_length(text)});
        }
        return text;
    }
    size_t number = move(m, 0, FIRST_NUMBER + m->text_count - 1), length = 0;
    if (number != NEW_TEXT)
        return number == NO_TEXT ? nullptr : m->texts[number - FIRST_NUMBER];
    const char *bytes = move_bytes(m, nullptr, &length);
    text = bytes ? tmk_text_pool_add(&m->profile->pool, bytes, length) : nullptr;
    if (text && TMK_RESERVE(m->texts, m->text_capacity, m->text_count + 1))
        return m->texts[m->text_count++] = text;
    require(m, bytes && tmk_lose(m->profile));
    return nullptr;
}

static const char *move_text(struct mover *m, const char *text)
{
    text = move_text_or_null(m, text);
    require(m, text);
    return text ? text : m->profile->rows[TMK_TOTAL_ROW].name;
}

static void move_texts(struct mover *m, struct tmk_texts *texts)
{
    size_t count = move(m, texts->count, 10 * TMK_MOST_NOTES);
    for (size_t i = 0; i < count && sound(m); i++) {
        struct tmk_ordered_text item = m->reading ? (struct tmk_ordered_text){} : texts->items[i];
        item.text = move_text(m, item.text);
        MOVE(m, item.order, UINT64_MAX);
        if (m->reading)
            require(m, tmk_texts_add(m->profile, texts, count, item.text, item.order));
    }
}

static void move_ranks(struct mover *m, struct tmk_rank_set *set)
{
    for (size_t i = 0, count = move_count(m, set->count); i < count && sound(m); i++) {
        struct tmk_rank_range range = m->reading ? (struct tmk_rank_range){} : set->ranges[i];
        MOVE(m, range.first, INT_MAX);
        MOVE(m, range.last, INT_MAX);
        if (m->reading &&
            require(m, tmk_ranks_can_append(set, range.first, range.last, m->profile->job_size)))
            require(m, tmk_ranks_append(set, range.first, range.last) || tmk_lose(m->profile));
    }
}

static void move_field(struct mover *m, char *field, size_t capacity)
{
    size_t length = strnlen(field, capacity - 1);
    const char *bytes = move_bytes(m, field, &length);
    if (m->reading && require(m, length < capacity) && bytes)
        memcpy(field, bytes, length);
}

static void move_ceilings(struct mover *m, struct tmk_ceilings *ceilings)
{
    move_field(m, ceilings->cpu, sizeof ceilings->cpu);
    move_field(m, ceilings->node, sizeof ceilings->node);
    move_field(m, ceilings->date, sizeof ceilings->date);
    move_field(m, ceilings->instructions, sizeof ceilings->instructions);
    MOVE(m, ceilings->cores, INT_MAX);
    MOVE(m, ceilings->sockets, INT_MAX);
    MOVE(m, ceilings->disturbed, 1);
    for (size_t i = 0; i < TMK_CEILING_COUNT; i++) {
        move_real(m, &ceilings->all_cores[i]);
        move_real(m, &ceilings->one_core[i]);
    }
}

static void move_nodes(struct mover *m)
{
    struct tmk_profile *profile = m->profile;
    MOVE(m, profile->stated_nodes, INT_MAX);
    for (size_t i = 0, count = move_count(m, profile->node_count); i < count && sound(m); i++) {
        uint64_t node = move(m, m->reading ? 0 : profile->nodes[i], UINT64_MAX);
        if (m->reading && require(m, i < TMK_MOST_NODES && (!i || node > profile->nodes[i - 1])))
            require(m, tmk_nodes_add(profile, &node, 1));
    }
}

static void move_job(struct mover *m)
{
    struct tmk_profile *profile = m->profile;
    MOVE(m, profile->job_size, INT_MAX);
    MOVE(m, profile->times_mpi, 1);
    MOVE(m, profile->lossy, 1);
    MOVE(m, profile->detail, TMK_DETAIL_NONE);
    MOVE(m, profile->has_ceilings, 1);
    if (profile->has_ceilings)
        move_ceilings(m, &profile->ceilings);
    move_real(m, &profile->pair_ns);
    move_ranks(m, &profile->present);
    move_ranks(m, &profile->unfinished);
    move_ranks(m, &profile->unmeasured);
    move_nodes(m);
    move_texts(m, &profile->notes);
    for (size_t i = 0, count = move(m, profile->fact_count, 1000); i < count && sound(m); i++) {
        const char *key = move_text(m, m->reading ? nullptr : profile->facts[i].key);
        struct tmk_texts *texts =
            m->reading ? tmk_fact_texts(profile, key) : &profile->facts[i].texts;
        if (require(m, texts) && texts)
            move_texts(m, texts);
    }
}

static void move_spread(struct mover *m, struct tmk_spread *spread)
{
    MOVE(m, spread->min_ns, UINT64_MAX);
    MOVE(m, spread->max_ns, UINT64_MAX);
    move_sum(m, &spread->seconds);
}

static void move_place(struct mover *m, struct tmk_rank_place *place)
{
    int rank = move_optional(m, place->rank);
    const char *node = move_text_or_null(m, place->node);
    if (m->reading)
        *place = (struct tmk_rank_place){rank, node};
}

static void move_totals(struct mover *m, struct tmk_totals *totals)
{
    MOVE(m, totals->flags, (1 << TMK_FLAG_COUNT) - 1);
    MOVE(m, totals->ranks, m->profile->job_size);
    if (!totals->ranks)
        return;
    MOVE(m, totals->threads, UINT64_MAX);
    MOVE(m, totals->calls, UINT64_MAX);
    MOVE(m, totals->mpi_calls, UINT64_MAX);
    MOVE(m, totals->mpi_bytes, UINT64_MAX);
    move_spread(m, &totals->time);
    move_spread(m, &totals->mpi_time);
    MOVE(m, totals->useful_max_ns, UINT64_MAX);
    MOVE(m, totals->overhead_max_ns, UINT64_MAX);
    move_place(m, &totals->slowest);
    move_place(m, &totals->busiest);
}

static void move_rows(struct mover *m)
{
    struct tmk_profile *profile = m->profile;
    size_t count = move_count(m, profile->row_count);
    move_totals(m, &profile->rows[TMK_TOTAL_ROW].totals);
    for (size_t i = 1; i < count && sound(m); i++) {
        int parent = move(m, m->reading ? 0 : profile->rows[i].parent, i - 1);
        const char *name = move_text(m, m->reading ? nullptr : profile->rows[i].name);
        if (m->reading &&
            !require(m, tmk_profile_row(profile, parent, name, tmk_text_length(name)) == (int)i))
            return;
        MOVE(m, profile->rows[i].order, UINT64_MAX);
        move_totals(m, &profile->rows[i].totals);
    }
}

static void move_cell(struct mover *m, int series, int row)
{
    const struct tmk_cell *old =
        m->reading ? nullptr : tmk_cell_at(&m->profile->series[series], row);
    struct tmk_cell cell = old ? *old : (struct tmk_cell){};
    MOVE(m, cell.ranks, m->profile->job_size);
    if (!cell.ranks)
        return;
    MOVE(m, cell.threads, UINT64_MAX);
    MOVE(m, cell.marks, (1 << TMK_MARK_COUNT) - 1);
    MOVE(m, cell.origins, (1 << TMK_ORIGIN_COUNT) - 1);
    move_sum(m, &cell.amount);
    move_sum(m, &cell.observed);
    move_sum(m, &cell.possible);
    if (m->reading)
        require(m, tmk_cell_add(m->profile, series, row, &cell));
}

static bool move_description(struct mover *m, size_t index)
{
    struct tmk_series series = m->reading ? (struct tmk_series){} : m->profile->series[index];
    const char **texts[] = {&series.name,        &series.source,    &series.unit,
                            &series.description, &series.numerator, &series.denominator};
    for (size_t i = 0; i < TMK_COUNT_OF(texts); i++)
        *texts[i] = move_text(m, *texts[i]);
    move_real(m, &series.factor);
    MOVE(m, series.order, UINT64_MAX);
    struct tmk_column column = tmk_series_column(&series);
    if (m->reading && !require(m, tmk_series_add(m->profile, &column, series.order) == (int)index))
        return false;
    move_texts(m, &m->profile->series[index].definitions);
    return sound(m);
}

static void move_series(struct mover *m)
{
    struct tmk_profile *profile = m->profile;
    size_t count = move(m, profile->series_count, TMK_MOST_COLUMNS);
    for (size_t i = 0; i < count && sound(m); i++) {
        if (i >= TMK_FIGURE_COUNT && !move_description(m, i))
            return;
        const struct tmk_series *series = &profile->series[i];
        if (move(m, series->cells != nullptr, 1))
            for (size_t row = 0; row < profile->row_count && sound(m); row++)
                move_cell(m, i, row);
        if (move(m, series->reasons != nullptr, 1))
            for (size_t row = 0; row < profile->row_count && sound(m); row++) {
                const char *reason = move_text_or_null(m, tmk_reason_at(series, row));
                if (m->reading)
                    require(m, tmk_reason_add(profile, i, row, reason));
            }
    }
}

static void move_lane(struct mover *m, struct tmk_lane *lane)
{
    struct tmk_profile *profile = m->profile;
    size_t count = move(m, lane->column_count, profile->series_count);
    for (size_t i = 0; i < count && sound(m); i++) {
        struct tmk_lane_column column = m->reading ? (struct tmk_lane_column){} : lane->columns[i];
        MOVE(m, column.series, profile->series_count - 1);
        column.reason = move_text_or_null(m, column.reason);
        if (m->reading && require(m, column.series >= TMK_FIGURE_COUNT))
            require(m, tmk_lane_add_column(profile, lane, column.series, column.reason));
    }
    count = move_count(m, lane->row_count);
    for (size_t i = 0; i < count && sound(m); i++) {
        int row = move(m, m->reading ? 0 : lane->rows[i], profile->row_count - 1);
        if (m->reading)
            require(m, tmk_lane_add_row(profile, lane, row));
    }
    size_t size = lane->records.size;
    const char *records = move_bytes(m, lane->records.bytes, &size);
    if (m->reading && records) {
        tmk_put_bytes(&lane->records, records, size);
        require(m, !lane->records.failed || tmk_lose(profile));
    }
}

static void move_lanes(struct mover *m)
{
    struct tmk_profile *profile = m->profile;
    for (size_t i = 0, count = move_count(m, profile->lane_count); i < count && sound(m); i++) {
        struct tmk_lane *lane = m->reading ? &(struct tmk_lane){} : &profile->lanes[i];
        int rank = move(m, lane->rank, TMK_MAX(profile->job_size, 1) - 1);
        int thread = move_optional(m, lane->thread), socket = move_optional(m, lane->socket);
        const char *node = move_text(m, lane->node);
        if (m->reading)
            lane = tmk_lane_add(profile, rank, thread, socket, node);
        if (require(m, lane) && lane)
            move_lane(m, lane);
    }
}

static void move_spots(struct mover *m)
{
    struct tmk_profile *profile = m->profile;
    for (size_t i = 0, count = move_count(m, profile->spot_count); i < count && sound(m); i++) {
        struct tmk_spot spot = m->reading ? (struct tmk_spot){} : profile->spots[i];
        MOVE(m, spot.row, profile->row_count - 1);
        MOVE(m, spot.kind, TMK_SPOT_KIND_COUNT - 1);
        spot.name = move_text(m, spot.name);
        MOVE(m, spot.samples, UINT64_MAX);
        MOVE(m, spot.timed_samples, UINT64_MAX);
        MOVE(m, spot.latency, UINT64_MAX);
        if (m->reading)
            require(m, tmk_spot_add(profile, &spot));
    }
}

static void move_profile(struct mover *m)
{
    move_job(m);
    move_rows(m);
    move_series(m);
    move_lanes(m);
    move_spots(m);
}

void *tmk_profile_pack(const struct tmk_profile *profile, size_t *size)
{
    struct mover m = {.profile = (struct tmk_profile *)profile,
                      .numbers = calloc(profile->pool.count, sizeof *m.numbers)};
    if (!m.numbers)
        return nullptr;
    tmk_put_bytes(&m.out, magic, sizeof magic);
    tmk_put_varint(&m.out, PACK_VERSION);
    move_profile(&m);
    free(m.numbers);
    *size = m.out.size;
    if (sound(&m))
        return m.out.bytes;
    free(m.out.bytes);
    return nullptr;
}

static const char *unpack(struct mover *m)
{
    const char *start = tmk_take_bytes(&m->in, sizeof magic);
    if (!start || memcmp(start, magic, sizeof magic) != 0)
        return "this is not a packed tallymark profile";
    if (tmk_take_varint(&m->in) != PACK_VERSION)
        return "the profile was packed by another release of tallymark";
    if (m->profile)
        move_profile(m);
    if (!m->profile || (!sound(m) && m->profile->lossy))
        return "there is not enough memory to unpack the profile";
    return sound(m) && !m->in.left ? nullptr : "the packed profile is damaged or cut short";
}

struct tmk_profile *tmk_profile_unpack(const void *bytes, size_t size, char error[TMK_ERROR_SIZE])
{
    struct mover m = {.profile = tmk_profile_new(), .reading = true, .in = {bytes, size, false}};
    const char *trouble = unpack(&m);
    free(m.texts);
    if (!trouble)
        return m.profile;
    if (error)
        snprintf(error, TMK_ERROR_SIZE, "%s", trouble);
    tmk_profile_free(m.profile);
    return nullptr;
}
