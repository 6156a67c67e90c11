/* Pinned threads that run one kernel together for a few milliseconds. */
#ifndef TMK_PEAK_TEAM_H
#define TMK_PEAK_TEAM_H

#include "tools/peak/kernels.h"
#include "tools/peak/seats.h"

/* A way to go over memory. Its bytes are those that surely move: a line that a store may have to
 * fetch first is not counted, so no rate is overstated. */
struct tmk_pattern {
    const char *name;
    enum tmk_sweep sweep;
    unsigned arrays, bytes_per_element;
};

struct tmk_trial {
    enum tmk_ceiling ceiling;
    const struct tmk_instruction_set *set;
    const struct tmk_pattern *pattern; /* null for arithmetic */
    unsigned round;                    /* varies the size and the place of a cache's data */
};

struct tmk_sample {
    double rate;       /* FLOPs or bytes per second, over all threads */
    bool is_disturbed; /* some thread had to share its CPU */
};

struct tmk_team;

/* Both `topology` and `seats` must outlive the team. Ends the program if it cannot start. */
struct tmk_team *tmk_team_start(hwloc_topology_t topology, const struct tmk_seats *seats);
struct tmk_sample tmk_team_run(struct tmk_team *team, const struct tmk_trial *trial);
void tmk_team_stop(struct tmk_team *team);

#endif
