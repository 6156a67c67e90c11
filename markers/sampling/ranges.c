#include "markers/sampling/ranges.h"

#include <string.h>

static size_t first_ending_after(const struct tmk_ranges *ranges, uintptr_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->sorted[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const char *tmk_ranges_find(const struct tmk_ranges *ranges, uintptr_t address)
{
    size_t at = first_ending_after(ranges, address);
    return at < ranges->count && ranges->sorted[at].start <= address ? ranges->sorted[at].name
                                                                     : nullptr;
}

bool tmk_ranges_set(struct tmk_ranges *ranges, struct tmk_range range)
{
    if (range.start >= range.end)
        return true;
    if (!ranges->sorted)
        ranges->sorted = tmk_arena_take(&ranges->arena, TMK_MAX_RANGES * sizeof range);
    struct tmk_range *all = ranges->sorted, pieces[3];
    if (!all)
        return false;
    size_t first = first_ending_after(ranges, range.start), after = first, count = 0;
    while (after < ranges->count && all[after].start < range.end)
        after++;

    if (first < after && all[first].start < range.start)
        pieces[count++] = (struct tmk_range){all[first].start, range.start, all[first].name};
    if (range.name)
        pieces[count++] = range;
    if (first < after && all[after - 1].end > range.end)
        pieces[count++] = (struct tmk_range){range.end, all[after - 1].end, all[after - 1].name};

    size_t total = ranges->count - (after - first) + count;
    if (total > TMK_MAX_RANGES)
        return false;
    memmove(all + first + count, all + after, (ranges->count - after) * sizeof range);
    memcpy(all + first, pieces, count * sizeof range);
    ranges->count = total;
    return true;
}
