/* Each row's samples, hottest first. */
#ifndef TMK_HOTSPOTS_H
#define TMK_HOTSPOTS_H

#include "report/view.h"

/* "functions", "lines", "arrays" and "levels", from TMK_SPOT_FUNCTION to TMK_SPOT_LEVEL. */
extern const char *const tmk_spot_names[TMK_SPOT_KIND_COUNT];

struct tmk_spots {
    struct tmk_spot *items;
    size_t count;
};

/* A sorted copy, whose items the caller frees. Sets *failed when memory runs out. */
struct tmk_spots tmk_sort_spots(const struct tmk_profile *profile, bool *failed);
/* The part of a sorted copy that is of one row and kind. */
struct tmk_spots tmk_spots_of(struct tmk_spots sorted, int row, enum tmk_spot_kind kind);
uint64_t tmk_spots_samples(struct tmk_spots spots);

struct tmk_sampling {
    const char *event; /* null if nothing was sampled */
    uint64_t samples, lost;
};

struct tmk_sampling tmk_sampling_of(const struct tmk_profile *profile);

/* In cycles, or NaN. */
static inline double tmk_mean_latency(const struct tmk_spot *spot)
{
    return spot->timed_samples ? (double)spot->latency / spot->timed_samples : NAN;
}

#endif
