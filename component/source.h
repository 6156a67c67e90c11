/* The interface behind which every kind of counter sits. To add one, define tmk_NAME_source and
 * list NAME in `counter_sources` in a local.mk. reader.h states the rules for readings. */
#ifndef TMK_SOURCE_H
#define TMK_SOURCE_H

#include "component/pool.h"
#include "component/reader.h"
#include "component/text.h"

enum tmk_claim {
    TMK_CLAIM_NOT_MINE,
    TMK_CLAIM_TAKEN,
    TMK_CLAIM_UNAVAILABLE /* the event is this source's, but cannot be counted here */
};

typedef void tmk_event_fn(void *context, const char *event, const char *unit,
                          const char *description);

struct tmk_source {
    const char *name;
    int order; /* sources are offered an event in rising order */

    /* Fills in unit, description and encoding; or `reason`, with the remedy. */
    enum tmk_claim (*claim)(const char *event, struct tmk_counter *counter,
                            char reason[TMK_REASON_SIZE]);
    /* Names the events that this machine offers. */
    void (*list)(tmk_event_fn *each, void *context);

    /* Optional: an event that it claimed as a weighted sum of events that other sources may read
     * faster; or null. */
    struct tmk_written_term *(*restate)(const struct tmk_counter *counter, struct tmk_pool *pool);

    /* Optional: whether these counters can all run at once, without multiplexing. */
    bool (*fits)(const struct tmk_counter *const *counters, size_t count);

    /* Once per plan: lays out the counters that this source claimed, and sets how many words they
     * take. Returns null only when memory runs out. */
    void *(*prepare)(const struct tmk_counter *const *counters, size_t count, enum tmk_plan_use use,
                     size_t *width);
    /* Optional: why counter `index` will open for no target, or null. */
    const char *(*refusal)(const void *layout, size_t index);
    /* Optional: what the user should hear of, beyond counters that will not open. */
    void (*notices)(const void *layout, tmk_notice_fn *notice, void *context);
    /* Optional, for a source that shares traffic out by the plan's core-estimate of bytes. Where
     * there is one, the first is called after `prepare` and may widen the reading, and the second
     * once a reader is open. Such a source is read after the others. */
    void (*will_follow)(void *layout, size_t *width);
    void (*follow)(void *state, const struct tmk_reader *reader, size_t metric, size_t first_word);
    void (*release)(void *layout);

    /* Once per reader. Sets part->read and part->state; false only when memory runs out. */
    bool (*open)(void *layout, struct tmk_target target, struct tmk_reader_part *part);
    void (*peek)(void *state, uint64_t *words);
    void (*wait)(void *state, uint64_t now, bool waiting); /* optional */
    void (*pause)(void *state, bool paused);               /* optional */
    /* `index` is the counter's place in the list that `prepare` got. */
    struct tmk_figure (*evaluate)(const void *state, size_t index, const uint64_t *differences);
    bool (*plain)(const void *state, size_t index, struct tmk_plain *plain); /* optional */
    void (*close)(void *state, bool forked);
};

/* The `read` of a part whose words stay at rest. */
void tmk_read_nothing(void *state, uint64_t now, uint64_t place, uint64_t *words);

/* Every source, in rising order; ends with null. */
const struct tmk_source *const *tmk_sources(void);

/* The events of every source. */
void tmk_list_events(tmk_event_fn *each, void *context);

#endif
