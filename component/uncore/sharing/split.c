#include "component/uncore/sharing/split.h"

/* A little weight comes with the credit itself, so that it is split evenly if no core missed. */
enum { CREDIT_PER_WEIGHT = 256 };

static void weigh(struct tmk_split *split, const struct tmk_sharing *sharing,
                  struct tmk_account *account, const uint64_t *words)
{
    struct tmk_figure core =
        tmk_reader_evaluate(split->reader, split->metric, words - split->first_word);
    TMK_SET(account->follows_core, !core.reason);
    double misses = !core.reason && core.value > split->misses ? core.value - split->misses : 0;
    split->misses += misses;

    uint64_t active = TMK_GET(account->active_ticks), pooled = TMK_GET(account->pooled_ticks);
    if (active > split->active_ticks)
        misses *= (double)(pooled - split->pooled_ticks) / (double)(active - split->active_ticks);
    split->active_ticks = active;
    split->pooled_ticks = pooled;

    for (size_t i = 0; i < sharing->spec.count; i++) {
        struct tmk_split_value *value = &split->values[i];
        struct tmk_traffic_pool *pool = &sharing->ledger->pools[i];
        uint64_t amount = TMK_GET(account->credits[i].pooled) - value->collected;
        if (!amount)
            continue;
        uint64_t weight = (uint64_t)misses + amount / CREDIT_PER_WEIGHT + 1;
        value->collected += amount;
        atomic_fetch_add(&value->weight, weight);
        atomic_fetch_add(&pool->collected, amount);
        atomic_fetch_add(&pool->amount, (int64_t)amount);
        atomic_fetch_add(&pool->weight, (int64_t)weight);
    }
}

void tmk_split_collect(struct tmk_split *split, const struct tmk_sharing *sharing,
                       struct tmk_account *account, const uint64_t *words, uint64_t *weights)
{
    /* A marker and a peek may meet here; what one skips, the next collects. */
    if (split->reader && !atomic_flag_test_and_set(&split->busy)) {
        weigh(split, sharing, account, words);
        atomic_flag_clear(&split->busy);
    }
    for (size_t i = 0; i < sharing->spec.count; i++)
        weights[i] = TMK_GET(split->values[i].weight);
}

/* Ranks evaluate at different times, so each takes its part out of the pool as it does. Later ones
 * split what is left, and the sum stays whole. */
static void fix_rate(struct tmk_split_value *value, struct tmk_traffic_pool *pool)
{
    int64_t own_weight = (int64_t)TMK_GET(value->weight);
    int64_t amount = TMK_GET(pool->amount) + value->fixed_amount;
    int64_t weight = TMK_GET(pool->weight) + value->fixed_weight;
    if (weight <= 0)
        return;
    value->rate = amount > 0 ? (double)amount / (double)weight : 0;
    int64_t own_amount = (int64_t)(value->rate * (double)own_weight + 0.5);
    atomic_fetch_add(&pool->amount, value->fixed_amount - own_amount);
    atomic_fetch_add(&pool->weight, value->fixed_weight - own_weight);
    value->fixed_amount = own_amount;
    value->fixed_weight = own_weight;
}

double tmk_split_rate(struct tmk_split *split, struct tmk_sharing *sharing, size_t index,
                      unsigned *doubts)
{
    struct tmk_split_value *value = &split->values[index];
    struct tmk_traffic_pool *pool = &sharing->ledger->pools[index];
    if (tmk_ledger_lock(sharing, true)) {
        fix_rate(value, pool);
        tmk_ledger_unlock(sharing);
    } else if (value->fixed_weight == 0 && TMK_GET(value->weight)) {
        value->rate = (double)value->collected / (double)TMK_GET(value->weight);
        *doubts |= TMK_DOUBT_SHARED;
    }
    if ((double)TMK_GET(pool->collected) < 0.98 * (double)TMK_GET(pool->credited))
        *doubts |= TMK_DOUBT_SHARED;
    return value->rate;
}
