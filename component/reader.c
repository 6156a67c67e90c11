#include "component/planning.h"

#include <errno.h>
#include <stdlib.h>

struct whole_reader {
    struct tmk_reader head;
    const struct tmk_plan *plan;
    struct tmk_reader_part parts[];
};

static const struct whole_reader *whole(const struct tmk_reader *reader)
{
    return (const struct whole_reader *)reader;
}

static const struct tmk_source *source_of(const struct tmk_reader *reader,
                                          const struct tmk_reader_part *part)
{
    return whole(reader)->plan->parts[part - reader->parts].source;
}

static void release(struct tmk_reader *reader, bool forked)
{
    if (!reader)
        return;
    int saved_errno = errno;
    /* Last first: a source that follows the others may look at them until it is closed. */
    for (const struct tmk_reader_part *part = reader->parts_end; part != reader->parts; part--)
        source_of(reader, part - 1)->close(part[-1].state, forked);
    free(reader);
    errno = saved_errno;
}

struct tmk_reader *tmk_reader_open(const struct tmk_plan *plan, struct tmk_target target)
{
    int saved_errno = errno;
    struct whole_reader *reader =
        calloc(1, sizeof *reader + plan->part_count * sizeof *reader->parts);
    if (reader) {
        reader->plan = plan;
        reader->head.parts = reader->head.parts_end = reader->parts;
    }
    for (size_t i = 0; reader && i < plan->part_count; i++) {
        const struct tmk_plan_part *planned = &plan->parts[i];
        if (planned->source->open(planned->layout, target, &reader->parts[i])) {
            reader->parts[i].first_word = planned->first_word;
            reader->head.parts_end++;
            reader->head.wants_waits |= planned->source->wait && planned->width > 0;
        } else {
            release(&reader->head, false);
            reader = nullptr;
        }
    }
    int estimate = reader ? tmk_plan_traffic_estimate(plan) : -1;
    for (size_t i = 0; estimate >= 0 && i < plan->part_count; i++)
        if (plan->parts[i].source->follow)
            plan->parts[i].source->follow(reader->parts[i].state, &reader->head, (size_t)estimate,
                                          reader->parts[i].first_word);
    errno = saved_errno;
    return reader ? &reader->head : nullptr;
}

void tmk_reader_close(struct tmk_reader *reader) { release(reader, false); }

void tmk_reader_abandon(struct tmk_reader *reader) { release(reader, true); }

void tmk_reader_peek(const struct tmk_reader *reader, uint64_t *words)
{
    for (const struct tmk_reader_part *part = reader->parts; part != reader->parts_end; part++)
        source_of(reader, part)->peek(part->state, words + part->first_word);
}

void tmk_reader_wait(const struct tmk_reader *reader, uint64_t now, bool waiting)
{
    for (const struct tmk_reader_part *part = reader->parts; part != reader->parts_end; part++)
        if (source_of(reader, part)->wait)
            source_of(reader, part)->wait(part->state, now, waiting);
}

void tmk_reader_pause(const struct tmk_reader *reader, bool paused)
{
    for (const struct tmk_reader_part *part = reader->parts; part != reader->parts_end; part++)
        if (source_of(reader, part)->pause)
            source_of(reader, part)->pause(part->state, paused);
}

bool tmk_reader_plain(const struct tmk_reader *reader, size_t index, struct tmk_plain *plain)
{
    const struct tmk_plan *plan = whole(reader)->plan;
    const struct tmk_metric *metric = tmk_plan_metric(plan, index);
    if (metric->reason || metric->term_count != 1)
        return false;
    const struct tmk_candidate *candidate = plan->counters[metric->terms[0].counter];
    const struct tmk_reader_part *part = &reader->parts[candidate->part];
    const struct tmk_source *source = candidate->counter.source;
    if (!source->plain || !source->plain(part->state, candidate->place, plain))
        return false;
    plain->word += part->first_word;
    plain->guard += plain->guard == TMK_NO_GUARD ? 0 : part->first_word;
    plain->factor *= metric->terms[0].weight;
    return true;
}

/* A sum is covered as well as its least covered term. */
static void add_term(struct tmk_figure *sum, struct tmk_figure term, double weight)
{
    sum->value += weight * term.value;
    sum->doubts |= term.doubts;
    sum->ran_on |= term.ran_on;
    sum->counted_on |= term.counted_on;
    sum->reason = sum->reason ? sum->reason : term.reason;
    if (term.possible > 0 &&
        (sum->possible == 0 || term.observed * sum->possible < sum->observed * term.possible)) {
        sum->observed = term.observed;
        sum->possible = term.possible;
    }
}

struct tmk_figure tmk_reader_evaluate(const struct tmk_reader *reader, size_t index,
                                      const uint64_t *differences)
{
    const struct tmk_plan *plan = whole(reader)->plan;
    const struct tmk_metric *metric = tmk_plan_metric(plan, index);
    struct tmk_figure sum = {.doubts = metric->doubts, .reason = metric->reason};
    if (!sum.reason && metric->numerator)
        sum.reason = "a ratio has no count of its own";
    for (size_t i = 0; i < metric->term_count && !metric->reason; i++) {
        const struct tmk_candidate *candidate = plan->counters[metric->terms[i].counter];
        const struct tmk_reader_part *part = &reader->parts[candidate->part];
        add_term(&sum,
                 candidate->counter.source->evaluate(part->state, candidate->place,
                                                     differences + part->first_word),
                 metric->terms[i].weight);
    }
    if (sum.ran_on & ~sum.counted_on) {
        sum.doubts |= TMK_DOUBT_LOWER_BOUND;
        if (!sum.reason && !(sum.ran_on & sum.counted_on))
            sum.reason = "it ran only on cores that lack this event; bind it to the other kind";
    }
    /* Terms that are subtracted may have been scaled apart. */
    if (sum.reason || sum.value < 0)
        sum.value = 0;
    return sum;
}
