/* Samples, added up by row and by function, source line, array and memory level. */
#include "report/model.h"

#include <stdlib.h>

bool tmk_spot_add(struct tmk_profile *profile, const struct tmk_spot *spot)
{
    int at = -1, fresh = profile->spot_count;
    if (spot->name && TMK_RESERVE(profile->spots, profile->spot_capacity, profile->spot_count + 1))
        at = tmk_index_intern(&profile->spot_index,
                              (uint64_t)spot->row * TMK_SPOT_KIND_COUNT + spot->kind,
                              (uintptr_t)spot->name, fresh);
    if (at < 0)
        return tmk_lose(profile);
    if (at == fresh) {
        profile->spots[profile->spot_count++] = *spot;
    } else {
        profile->spots[at].samples += spot->samples;
        profile->spots[at].timed_samples += spot->timed_samples;
        profile->spots[at].latency += spot->latency;
    }
    return true;
}

bool tmk_profile_add_samples(struct tmk_profile *profile, int row,
                             const struct tmk_samples *samples)
{
    if (row < 0 || (size_t)row >= profile->row_count)
        return false;
    struct tmk_buffer line = {};
    if (samples->file) {
        tmk_put_format(&line, "%s:%u", samples->file, samples->line);
        tmk_put_char(&line, '\0');
    }
    const char *names[] = {[TMK_SPOT_EVENT] = samples->event ? samples->event : "",
                           [TMK_SPOT_FUNCTION] = samples->function,
                           [TMK_SPOT_LINE] = line.bytes,
                           [TMK_SPOT_ARRAY] = samples->array,
                           [TMK_SPOT_LEVEL] = samples->level};
    bool added = !line.failed || tmk_lose(profile);
    for (size_t kind = 0; added && samples->count && kind < TMK_COUNT_OF(names); kind++)
        if (names[kind])
            added = tmk_spot_add(
                profile,
                &(struct tmk_spot){row, kind, tmk_own_text(profile, names[kind]), samples->count,
                                   samples->latency ? samples->count : 0, samples->latency});
    free(line.bytes);
    return added;
}

bool tmk_profile_lose_samples(struct tmk_profile *profile, const char *event, uint64_t count)
{
    return tmk_spot_add(profile, &(struct tmk_spot){.row = TMK_TOTAL_ROW,
                                                    .kind = TMK_SPOT_LOST,
                                                    .name = tmk_own_text(profile, event),
                                                    .samples = count});
}
