/* PAPI's perf_event component counts what tallymark's own sources count, but reading it takes a
 * system call. This turns its names and presets into the native events behind them. */
#include "component/groups/catalog.h"
#include "component/papi/claim.h"
#include "component/papi/formula.h"

#include "config.h"

#include <string.h>

static struct tmk_written_term *prepend(struct tmk_pool *pool, double weight, const char *event,
                                        struct tmk_written_term *rest)
{
    struct tmk_written_term *term = tmk_pool_take(pool, sizeof *term);
    if (term)
        *term = (struct tmk_written_term){rest, weight, tmk_pool_print(pool, "%s", event)};
    return term;
}

#ifdef TMK_LIBPAPI
#include "component/papi/libpapi.h"

static struct tmk_written_term *restate_preset(const struct tmk_papi_encoding *preset,
                                               struct tmk_pool *pool)
{
    if (!preset || preset->reach != TMK_PAPI_THREAD || !(preset->code & PAPI_PRESET_MASK))
        return nullptr;
    union tmk_papi_answer *answer = tmk_pool_take(pool, sizeof *answer);
    double weights[TMK_FORMULA_EVENTS];
    if (!answer || tmk_libpapi(nullptr)->get_event_info(preset->code, &answer->info) != PAPI_OK)
        return nullptr;
    const PAPI_event_info_t *info = &answer->info;
    if (info->count > PAPI_MAX_INFO_TERMS ||
        !tmk_papi_weights(info->derived, info->postfix, info->count, weights))
        return nullptr;
    struct tmk_written_term *terms = nullptr;
    for (size_t i = info->count; i-- > 0;)
        if (weights[i] != 0 && !(terms = prepend(pool, weights[i], info->name[i], terms)))
            return nullptr;
    return terms;
}
#else
#define restate_preset(preset, pool) nullptr
#endif

struct tmk_written_term *tmk_papi_restate(const struct tmk_counter *counter, struct tmk_pool *pool)
{
    static const char prefix[] = "perf_event:::";
    if (!strncmp(counter->event, prefix, strlen(prefix)))
        return prepend(pool, 1, counter->event + strlen(prefix), nullptr);
    return restate_preset(counter->encoding, pool);
}
