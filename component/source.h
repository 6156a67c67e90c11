/* The interface behind which every kind of counter sits. To add one, define tmk_NAME_source and
 * list NAME in `counter_sources` in a local.mk. reader.h states the rules for readings. */
#ifndef TMK_SOURCE_H
#define TMK_SOURCE_H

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

    /* Fills in scope, unit, description and encoding; or `reason`, with the remedy. */
    enum tmk_claim (*claim)(const char *event, struct tmk_counter *counter,
                            char reason[TMK_REASON_SIZE]);
    /* Names the events that this machine offers. */
    void (*list)(tmk_event_fn *each, void *context);

    /* Optional: whether these counters can all run at once, without multiplexing. */
    bool (*fits)(const struct tmk_counter *const *counters, size_t count);

    /* Once per plan: lays out the counters that this source claimed, and sets how many words they
     * take. Returns NULL only when memory runs out. */
    void *(*prepare)(const struct tmk_counter *const *counters, size_t count, enum tmk_plan_use use,
                     size_t *width);
    /* Optional: why counter `index` will open for no target, or NULL. */
    const char *(*refusal)(const void *layout, size_t index);
    void (*release)(void *layout);

    /* Once per reader. Sets part->read and part->state; false only when memory runs out. */
    bool (*open)(void *layout, struct tmk_target target, struct tmk_reader_part *part);
    void (*peek)(void *state, uint64_t *words);
    void (*wait)(void *state, uint64_t now, bool waiting); /* optional */
    /* `index` is the counter's place in the list that `prepare` got. */
    struct tmk_figure (*evaluate)(const void *state, size_t index, const uint64_t *differences);
    void (*close)(void *state, bool forked);
};

/* Every source, in rising order; ends with NULL. */
const struct tmk_source *const *tmk_sources(void);

#endif
