/* Names for ranges of addresses. A newer name replaces what it overlaps. */
#ifndef TMK_SAMPLING_RANGES_H
#define TMK_SAMPLING_RANGES_H

#include "markers/arena.h"

#include <stdint.h>

enum { TMK_MAX_RANGES = 65536 };

struct tmk_range {
    uintptr_t start, end;
    const char *name;
};

/* Starts zeroed, and never calls malloc. */
struct tmk_ranges {
    struct tmk_range *sorted;
    size_t count;
    struct tmk_arena arena;
};

/* A null name clears the range. Past the limit or without memory, fails and changes nothing. */
bool tmk_ranges_set(struct tmk_ranges *ranges, struct tmk_range range);
const char *tmk_ranges_find(const struct tmk_ranges *ranges, uintptr_t address);

#endif
