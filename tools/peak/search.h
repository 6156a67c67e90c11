/* Finds each ceiling as the best of many short samples of several kernels. */
#ifndef TMK_PEAK_SEARCH_H
#define TMK_PEAK_SEARCH_H

#include "tools/peak/team.h"

struct tmk_record {
    struct tmk_sample sample; /* a rate of 0 was not measured */
    const char *kernel;
};

/* Takes about `seconds`, or up to twice that while other programs disturb it. Shows its progress on
 * standard error. */
void tmk_search_ceilings(hwloc_topology_t topology, const struct tmk_seats *seats, double seconds,
                         struct tmk_record records[TMK_CEILING_COUNT]);

#endif
