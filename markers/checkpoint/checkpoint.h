/* What checkpoints offer the MPI layer. Like host.h, it is private.
 *
 * Besides outliving a killed job, they are how ranks learn of one another without an MPI call, and
 * how they merge when a collective call would wait for ever for a rank that lacks tallymark. */
#ifndef TMK_CHECKPOINT_H
#define TMK_CHECKPOINT_H

#include "markers/host.h"

/* Before MPI_Init: counts this process among its node's ranks. */
TMK_EXPORT void tmk_host_arrive(void);

/* After MPI_Init and tmk_host_join_job: from now on it checkpoints with them. */
TMK_EXPORT void tmk_host_enrol(int rank, int job_size);

/* Takes a last checkpoint of the whole node, and tells the user once. `how` completes "Rank 3". */
TMK_EXPORT void tmk_host_leave_early(const char *how);

/* Whether every rank of the job has tallymark. */
enum tmk_roll {
    TMK_ROLL_COMPLETE,   /* yes */
    TMK_ROLL_UNKNOWN,    /* there is no sign of the other nodes */
    TMK_ROLL_SHORT_HERE, /* the launcher put more ranks on this node than have arrived */
    TMK_ROLL_SHORT,      /* the folder holds the files of other nodes, but not of all */
    TMK_ROLL_APART       /* a rank has given up waiting */
};

/* Looks at this node, and at the folder of checkpoints too if `on_disk`. */
TMK_EXPORT enum tmk_roll tmk_host_call_roll(bool on_disk);

/* Makes `final` this rank's last checkpoint. Returns whether it is on disk. */
TMK_EXPORT bool tmk_host_hand_in(const struct tmk_profile *final);

/* Takes no more checkpoints: the ranks have met, and the profile is on its way. */
TMK_EXPORT void tmk_host_pause_checkpoints(void);

/* What tmk_host_finish does to checkpoints, for a rank with measuring off too. */
TMK_EXPORT void tmk_host_end_checkpoints(bool saved);

/* After tmk_host_hand_in: the lowest rank will publish what is on disk when it exits. */
TMK_EXPORT void tmk_host_finish_apart(void);

/* Seconds from an environment variable, or `otherwise` if it is unset or, with a note, wrong. */
TMK_EXPORT uint64_t tmk_host_duration_ns(const char *variable, uint64_t otherwise);

#endif
