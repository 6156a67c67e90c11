#include "report/hotspots.h"

#include <stdlib.h>

const char *const tmk_spot_names[] = {"events", "functions", "lines", "arrays", "levels", "lost"};

static int compare_group(const struct tmk_spot *spot, int row, enum tmk_spot_kind kind)
{
    return spot->row != row ? TMK_COMPARE(spot->row, row) : TMK_COMPARE(spot->kind, kind);
}

static int compare_spots(const void *a, const void *b)
{
    const struct tmk_spot *x = a, *y = b;
    int order = compare_group(x, y->row, y->kind);
    if (!order)
        order = TMK_COMPARE(y->samples, x->samples);
    return order ? order : tmk_text_compare(x->name, y->name);
}

struct tmk_spots tmk_sort_spots(const struct tmk_profile *profile, bool *failed)
{
    size_t count = profile->spot_count;
    struct tmk_spot *items = count ? malloc(count * sizeof *items) : nullptr;
    if (!items) {
        *failed |= count > 0;
        return (struct tmk_spots){};
    }
    tmk_sort(memcpy(items, profile->spots, count * sizeof *items), count, sizeof *items,
             compare_spots);
    return (struct tmk_spots){items, count};
}

struct tmk_spots tmk_spots_of(struct tmk_spots sorted, int row, enum tmk_spot_kind kind)
{
    size_t first = 0;
    for (size_t end = sorted.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_group(&sorted.items[middle], row, kind) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t count = 0;
    while (first + count < sorted.count && !compare_group(&sorted.items[first + count], row, kind))
        count++;
    return (struct tmk_spots){count ? sorted.items + first : nullptr, count};
}

uint64_t tmk_spots_samples(struct tmk_spots spots)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < spots.count; i++)
        samples += spots.items[i].samples;
    return samples;
}

struct tmk_sampling tmk_sampling_of(const struct tmk_profile *profile)
{
    struct tmk_sampling sampling = {};
    for (size_t i = 0; i < profile->spot_count; i++) {
        const struct tmk_spot *spot = &profile->spots[i];
        if (spot->kind != TMK_SPOT_EVENT && spot->kind != TMK_SPOT_LOST)
            continue;
        *(spot->kind == TMK_SPOT_LOST ? &sampling.lost : &sampling.samples) += spot->samples;
        if (!sampling.event || strcmp(spot->name, sampling.event) < 0)
            sampling.event = spot->name;
    }
    return sampling;
}
