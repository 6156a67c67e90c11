#include "component/uncore/sharing/split.h"

#include <stdlib.h>
#include <string.h>

/* A little weight comes with the credit itself, so that it is split evenly if no core missed. */
enum { CREDIT_PER_WEIGHT = 256 };

struct part {
    uint64_t collected;
    _Atomic uint64_t weight;
    int64_t fixed_amount, fixed_weight; /* what the thread's figures took out of the pool */
    double rate;
};

struct tmk_split {
    struct tmk_sharing *sharing;
    struct tmk_account *account;
    const struct tmk_reader *reader;
    size_t metric, first_word;
    struct tmk_split *next, **link; /* in the process's list */
    atomic_flag busy;
    uint64_t active_ticks, pooled_ticks;
    struct part parts[TMK_MOST_SHARED_VALUES];
    uint64_t *steps, *peeked;
    uint64_t core_words[]; /* as of the last collection */
};

struct tmk_split *tmk_split_new(struct tmk_sharing *sharing, struct tmk_account *account,
                                const struct tmk_reader *reader, size_t metric, size_t first_word)
{
    size_t words = 3 * first_word + tmk_sharing_width(sharing);
    struct tmk_split *split = calloc(1, sizeof *split + words * sizeof(uint64_t));
    if (!split || tmk_reader_evaluate(reader, metric, split->core_words).reason) {
        free(split);
        return nullptr;
    }
    split->sharing = sharing;
    split->account = account;
    split->reader = reader;
    split->metric = metric;
    split->first_word = first_word;
    split->steps = split->core_words + first_word;
    split->peeked = split->steps + first_word;
    TMK_SET(account->follows_core, true);

    pthread_mutex_lock(&sharing->splits_mutex);
    split->link = &sharing->splits;
    if ((split->next = sharing->splits))
        split->next->link = &split->next;
    sharing->splits = split;
    pthread_mutex_unlock(&sharing->splits_mutex);
    return split;
}

void tmk_split_free(struct tmk_split *split, bool forked)
{
    if (split && !forked) {
        pthread_mutex_lock(&split->sharing->splits_mutex);
        if ((*split->link = split->next))
            split->next->link = split->link;
        pthread_mutex_unlock(&split->sharing->splits_mutex);
    }
    free(split);
}

/* The misses since the last collection are taken to be spread evenly over the thread's activity.
 * Evaluating them takes floating point, which a FLOP counter sees, so it is done only at need. */
static void weigh(struct tmk_split *split, const uint64_t *core_words)
{
    struct tmk_account *account = split->account;
    uint64_t pooled = TMK_GET(account->pooled_ticks) - split->pooled_ticks;
    uint64_t active = TMK_GET(account->active_ticks) - split->active_ticks, misses = 0;
    split->pooled_ticks += pooled;
    split->active_ticks += active;
    for (size_t i = 0; i < split->first_word; i++) {
        split->steps[i] = tmk_since(core_words[i], split->core_words[i]);
        split->core_words[i] += split->steps[i];
    }
    if (pooled) {
        misses = (uint64_t)tmk_reader_evaluate(split->reader, split->metric, split->steps).value;
        misses = pooled < active ? tmk_scale(misses, pooled, active) : misses;
    }
    for (size_t i = 0; pooled && i < split->sharing->spec.count; i++) {
        struct part *part = &split->parts[i];
        struct tmk_traffic_pool *pool = &split->sharing->ledger->pools[i];
        uint64_t amount = TMK_GET(account->credits[i].pooled) - part->collected;
        if (!amount)
            continue;
        uint64_t weight = misses + amount / CREDIT_PER_WEIGHT + 1;
        part->collected += amount;
        atomic_fetch_add(&part->weight, weight);
        atomic_fetch_add(&pool->collected, amount);
        atomic_fetch_add(&pool->amount, (int64_t)amount);
        atomic_fetch_add(&pool->weight, (int64_t)weight);
    }
}

void tmk_split_collect(struct tmk_split *split, const uint64_t *words, uint64_t *weights)
{
    /* A marker and a peek may meet here; what one skips, the next collects. */
    if (!atomic_flag_test_and_set(&split->busy)) {
        weigh(split, words - split->first_word);
        atomic_flag_clear(&split->busy);
    }
    for (size_t i = 0; i < split->sharing->spec.count; i++)
        weights[i] = TMK_GET(split->parts[i].weight);
}

static bool lacks_weight(struct tmk_traffic_pool *pool)
{
    return TMK_GET(pool->collected) < TMK_GET(pool->credited) - TMK_GET(pool->credited) / 50;
}

/* A thread that ends before the others needs their misses, and a peek at them collects those. */
static void collect_for_siblings(const struct tmk_split *split)
{
    pthread_mutex_lock(&split->sharing->splits_mutex);
    for (struct tmk_split *other = split->sharing->splits; other; other = other->next)
        if (other != split && TMK_GET(other->account->pooled_ticks) != other->pooled_ticks)
            tmk_reader_peek(other->reader, other->peeked);
    pthread_mutex_unlock(&split->sharing->splits_mutex);
}

/* Threads evaluate at different times, so each takes its part out of the pool as it does. Later
 * ones split what is left, and the sum stays whole. */
static void fix_rate(struct part *part, struct tmk_traffic_pool *pool)
{
    int64_t own_weight = (int64_t)TMK_GET(part->weight);
    int64_t amount = TMK_GET(pool->amount) + part->fixed_amount;
    int64_t weight = TMK_GET(pool->weight) + part->fixed_weight;
    if (weight <= 0)
        return;
    part->rate = amount > 0 ? (double)amount / (double)weight : 0;
    int64_t own_amount = (int64_t)(part->rate * (double)own_weight);
    atomic_fetch_add(&pool->amount, part->fixed_amount - own_amount);
    atomic_fetch_add(&pool->weight, part->fixed_weight - own_weight);
    part->fixed_amount = own_amount;
    part->fixed_weight = own_weight;
}

double tmk_split_rate(struct tmk_split *split, size_t value, unsigned *doubts)
{
    struct part *part = &split->parts[value];
    struct tmk_traffic_pool *pool = &split->sharing->ledger->pools[value];
    if (lacks_weight(pool))
        collect_for_siblings(split);
    bool locked = tmk_ledger_lock(split->sharing, true);
    if (locked) {
        fix_rate(part, pool);
        tmk_ledger_unlock(split->sharing);
    } else if (!part->fixed_weight && TMK_GET(part->weight)) {
        part->rate = (double)part->collected / (double)TMK_GET(part->weight);
    }
    if (!locked || lacks_weight(pool))
        *doubts |= TMK_DOUBT_SHARED;
    return part->rate;
}
