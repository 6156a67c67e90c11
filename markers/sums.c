/* A region's own node holds its time and counts with its children's. All else must rise to the
 * ancestors: charges, and a worker's part in an inherited path. Such a part is added at its path
 * and subtracted at the first ancestor that counts the thread anyway. */
#include "markers/sums.h"

#include "report/store.h"

#include <stdlib.h>

enum layer { FIXED, RISING, LAYERS };

#define NONE SIZE_MAX

/* For each path's id, its entry plus one. All zero between calls, and kept, so that a short-lived
 * thread costs only as much as the paths it used. */
static uint32_t *entry_by_id;
static size_t id_count;

static struct tmk_amounts *layer_at(const struct tmk_sums *sums, size_t index, enum layer layer)
{
    return (void *)(sums->amounts + (index * LAYERS + layer) * sums->stride);
}

struct tmk_amounts *tmk_sum_at(const struct tmk_sums *sums, size_t index)
{
    return layer_at(sums, index, FIXED);
}

static size_t count_of(const struct tmk_sums *sums)
{
    return (sums->stride - sizeof(struct tmk_amounts)) / sizeof(uint64_t);
}

static bool make_room(struct tmk_sums *sums, const struct tmk_path *path)
{
    size_t count = sums->count + path->depth + 1;
    return TMK_RESERVE(entry_by_id, id_count, path->id + 1) &&
           TMK_RESERVE(sums->entries, sums->capacity, count) &&
           (count <= sums->amount_capacity ||
            tmk_grow(&sums->amounts, &sums->amount_capacity, count, LAYERS * sums->stride));
}

/* Adds the path's missing ancestors too, top down, in a loop: thread stacks may be small. */
static size_t entry_of(struct tmk_sums *sums, const struct tmk_path *path)
{
    if (!make_room(sums, path))
        return NONE;
    const struct tmk_path *known = path;
    size_t first = sums->count;
    for (; known && !entry_by_id[known->id]; known = known->parent)
        sums->count++;
    size_t index = sums->count;
    for (const struct tmk_path *added = path; added != known; added = added->parent) {
        entry_by_id[added->id] = (uint32_t)index--;
        sums->entries[index].path = added;
        sums->entries[index].parent = index > first ? index - 1
                                      : known       ? entry_by_id[known->id] - 1
                                                    : 0;
    }
    return entry_by_id[path->id] - 1;
}

static void add_sum(const struct tmk_sums *sums, struct tmk_amounts *to,
                    const struct tmk_amounts *from, int64_t sign)
{
    to->flops += (double)sign * from->flops;
    to->bytes += (double)sign * from->bytes;
    to->pairs += (uint64_t)sign * from->pairs;
    for (size_t i = 0, count = count_of(sums); i < count; i++)
        to->counts[i] += (uint64_t)sign * from->counts[i];
}

static void add_charges(struct tmk_amounts *to, const struct tmk_charges *charges)
{
    to->flops += TMK_GET(charges->flops);
    to->bytes += TMK_GET(charges->bytes);
    to->counts[TMK_SUM_MPI_TICKS] += TMK_GET(charges->mpi_ticks);
    to->counts[TMK_SUM_MPI_CALLS] += TMK_GET(charges->mpi_calls);
    to->counts[TMK_SUM_MPI_BYTES] += TMK_GET(charges->mpi_bytes);
}

static void add_part(struct tmk_sums *sums, const struct tmk_amounts *part,
                     const struct tmk_path *path, const struct tmk_path *covered)
{
    add_sum(sums, layer_at(sums, entry_by_id[path->id] - 1, RISING), part, 1);
    add_sum(sums, layer_at(sums, entry_by_id[covered->id] - 1, RISING), part, -1);
}

/* A node, and its sums at one moment. */
struct copy {
    const struct tmk_node *node;
    bool open;
    struct tmk_amounts *sum;
};

static void add_node(struct tmk_sums *sums, const struct tmk_thread *thread, size_t index,
                     const struct copy *copy)
{
    const struct tmk_node *node = copy->node;
    uint64_t calls = TMK_GET(node->calls);
    add_charges(layer_at(sums, index, RISING), &node->own);
    layer_at(sums, index, RISING)->pairs += calls;
    if (node->kind == TMK_NODE_TEAM) {
        add_part(sums, copy->sum, node->path, tmk_common_ancestor(node->parent->path, node->path));
        return;
    }
    if (node->kind == TMK_NODE_ALIAS) {
        index = entry_by_id[tmk_path_named(node->path, node->name->label)->id] - 1;
        sums->entries[index].flags |= TMK_ROW_REENTERED;
    } else {
        const struct tmk_charges *stranded = node->stranded;
        if (stranded)
            add_charges(copy->sum, stranded);
        if (stranded && TMK_GET(node->detached))
            add_charges(copy->sum, &thread->charged);
        add_sum(sums, layer_at(sums, index, FIXED), copy->sum, 1);
    }
    sums->entries[index].calls += calls;
    sums->entries[index].flags |=
        TMK_GET(node->flags) | (copy->open && index ? TMK_ROW_LEFT_OPEN : 0);
}

/* The sums are copied before the counters are read, so that a region which opens meanwhile cannot
 * come out negative. */
static void copy_nodes(const struct tmk_thread *thread, const struct tmk_node *node,
                       struct copy *copies, size_t count, uint64_t *reading)
{
    for (size_t at = count; at--; node = node->older) {
        uint64_t *counts = copies[at].sum->counts, ticks = TMK_GET(node->ticks);
        copies[at].node = node;
        copies[at].open = tmk_is_open(ticks);
        for (size_t i = 0; i < thread->width; i++)
            counts[TMK_SUM_WORDS + i] = TMK_GET(node->words[i]);
        counts[TMK_SUM_TICKS] = ticks;
    }
    uint64_t now = tmk_clock_now(), mpi_since = TMK_GET(thread->mpi_since);
    tmk_reader_peek(thread->reader, reading);
    for (size_t at = 0; at < count; at++) {
        uint64_t *counts = copies[at].sum->counts;
        counts[TMK_SUM_TICKS] = tmk_settle(counts[TMK_SUM_TICKS], now);
        for (size_t i = 0; i < thread->width; i++)
            counts[TMK_SUM_WORDS + i] = tmk_settle(counts[TMK_SUM_WORDS + i], reading[i]);
        if (copies[at].open && mpi_since && mpi_since < now)
            counts[TMK_SUM_MPI_TICKS] = now - mpi_since;
    }
}

static bool add_nodes(struct tmk_sums *sums, const struct tmk_thread *thread)
{
    const struct tmk_node *newest = atomic_load_explicit(&thread->newest, memory_order_acquire);
    size_t count = 1;
    for (const struct tmk_node *node = newest; node->older; node = node->older)
        count++;
    struct copy *copies = calloc(count, sizeof *copies);
    char *space = calloc(count + 1, sums->stride);
    bool ok = copies && space;
    for (size_t at = 0; ok && at < count; at++)
        copies[at].sum = (void *)(space + at * sums->stride);
    if (ok)
        copy_nodes(thread, newest, copies, count, (void *)(space + count * sums->stride));
    for (size_t at = 0; ok && at < count; at++) {
        size_t index = entry_of(sums, copies[at].node->path);
        if ((ok = index != NONE))
            add_node(sums, thread, index, &copies[at]);
    }
    free(space);
    free(copies);
    return ok;
}

static bool add_loans(struct tmk_sums *sums, const struct tmk_thread *thread)
{
    struct tmk_amounts *part = thread->loans ? calloc(1, sums->stride) : nullptr;
    struct tmk_loan *loan = thread->loans;
    for (; loan && part && entry_of(sums, loan->path) != NONE; loan = loan->next) {
        tmk_bring_loan_up_to_date(thread, loan);
        part->flops = loan->flops;
        part->bytes = loan->bytes;
        memcpy(part->counts, loan->sums, count_of(sums) * sizeof *part->counts);
        add_part(sums, part, loan->path, loan->covered);
    }
    free(part);
    return !loan;
}

/* Followed by a tmk_amounts. */
struct tmk_debit {
    struct tmk_debit *next;
    const struct tmk_path *path;
    uint64_t calls;
};

bool tmk_add_debit(struct tmk_thread *thread, const struct tmk_sums *sums, size_t index)
{
    struct tmk_debit **link = &thread->debits;
    while (*link && (*link)->path != sums->entries[index].path)
        link = &(*link)->next;
    if (!*link && !(*link = calloc(1, sizeof **link + sums->stride)))
        return false;
    (*link)->path = sums->entries[index].path;
    (*link)->calls += sums->entries[index].calls;
    add_sum(sums, (struct tmk_amounts *)(*link + 1), tmk_sum_at(sums, index), 1);
    return true;
}

void tmk_forget_debits(struct tmk_thread *thread)
{
    for (struct tmk_debit *debit = thread->debits, *next; debit; debit = next) {
        next = debit->next;
        free(debit);
    }
}

static void subtract_debits(struct tmk_sums *sums, const struct tmk_thread *thread)
{
    for (const struct tmk_debit *debit = thread->debits; debit; debit = debit->next) {
        size_t index = entry_by_id[debit->path->id] - 1;
        sums->entries[index].calls -= debit->calls;
        add_sum(sums, tmk_sum_at(sums, index), (const struct tmk_amounts *)(debit + 1), -1);
    }
}

bool tmk_sum_thread(struct tmk_sums *sums, const struct tmk_thread *thread)
{
    *sums = (struct tmk_sums){.stride = sizeof(struct tmk_amounts) +
                                        (TMK_SUM_WORDS + thread->width) * sizeof(uint64_t)};
    bool ok = add_nodes(sums, thread) && add_loans(sums, thread);
    if (ok)
        subtract_debits(sums, thread);
    for (size_t index = sums->count; index--;) {
        const struct tmk_amounts *rising = layer_at(sums, index, RISING);
        add_sum(sums, layer_at(sums, index, FIXED), rising, 1);
        if (index)
            add_sum(sums, layer_at(sums, sums->entries[index].parent, RISING), rising, 1);
        entry_by_id[sums->entries[index].path->id] = 0;
    }
    return ok;
}

void tmk_free_sums(struct tmk_sums *sums)
{
    free(sums->entries);
    free(sums->amounts);
}
