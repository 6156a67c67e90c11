/* The profiles of a script's processes, on their way into one rank. Processes that did not overlap
 * share a track and its thread numbers, so that their times add up. */
#ifndef TMK_RUN_PROCESSES_H
#define TMK_RUN_PROCESSES_H

#include "report/profile.h"

/* Starts zeroed. */
struct tmk_processes {
    struct tmk_track *tracks;
    size_t track_count, count;
};

/* Takes over the profile of a process that began then and has just ended, even if this fails. */
bool tmk_processes_keep(struct tmk_processes *processes, struct tmk_profile *profile,
                        uint64_t began_ns);

/* Adds them to an open rank, and frees them. False when memory runs out. */
bool tmk_processes_add_all(struct tmk_processes *processes, struct tmk_profile *rank);

#endif
