/* The registry of counter sources. */
#include "component/source.h"

#include <pthread.h>
#include <stdlib.h>

#define ENTRY(name) extern const struct tmk_source tmk_##name##_source;
#include "component/sources.def"
#undef ENTRY

static const struct tmk_source *sources[] = {
#define ENTRY(name) &tmk_##name##_source,
#include "component/sources.def"
    nullptr};

static int by_order(const void *a, const void *b)
{
    const struct tmk_source *const *first = a, *const *second = b;
    return (*first)->order - (*second)->order;
}

static void sort_sources(void)
{
    qsort(sources, sizeof sources / sizeof *sources - 1, sizeof *sources, by_order);
}

const struct tmk_source *const *tmk_sources(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sort_sources);
    return sources;
}

void tmk_list_events(tmk_event_fn *each, void *context)
{
    for (const struct tmk_source *const *source = tmk_sources(); *source; source++)
        if ((*source)->list)
            (*source)->list(each, context);
}

void tmk_read_nothing(void *, uint64_t, uint64_t, uint64_t *) {}
