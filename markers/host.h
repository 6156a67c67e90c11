/* What libtallymark offers tallymark's other libraries: the MPI layer and the adapters.
 * It is private, and changes with any release. */
#ifndef TMK_HOST_H
#define TMK_HOST_H

#include "report/profile.h"

#define TMK_EXPORT [[gnu::visibility("default")]]

/* False when TALLYMARK_ENABLE turns measuring off, and in a forked child. */
TMK_EXPORT bool tmk_host_enabled(void);

/* Asks for a table at exit, and for checkpoints, even if no marker is ever called. */
TMK_EXPORT void tmk_host_activate(void);

/* Makes this process a rank of a job whose MPI calls are timed, and activates it. `path` is the
 * job's profile if the ranks have agreed on one, else null. From here on, an exit that comes before
 * tmk_host_finish leaves a last checkpoint instead of a profile. */
TMK_EXPORT void tmk_host_join_job(int rank, int job_size, const char *path);

/* Where the profile will be saved. */
TMK_EXPORT const char *tmk_host_output_path(void);

/* Bracket an MPI call on the calling thread. `enter` returns false within another MPI call or when
 * measuring is off, and `leave` is then not called. */
TMK_EXPORT bool tmk_host_enter_mpi(void);
TMK_EXPORT void tmk_host_leave_mpi(uint64_t bytes_sent);

/* The same `leave`, which also tells when the call began and ended, in ticks. */
struct tmk_span {
    uint64_t began, ended;
};
TMK_EXPORT struct tmk_span tmk_host_leave_poll(void);
/* Charges polls that were not bracketed to the region of the last one that was. A wait by polling
 * has usually ended, and its region too, before they are added up. */
TMK_EXPORT void tmk_host_add_polls(uint64_t calls, uint64_t ticks);

enum tmk_moment {
    TMK_MID_RUN,    /* open regions count up to now; the profile is not complete */
    TMK_FINAL,      /* open regions are flagged as left open */
    TMK_EARLY_EXIT, /* they are flagged, and the profile is not complete */
};

/* This process as one closed rank, from any thread; null when memory runs out. With measuring off
 * it is a rank that says so. The caller frees it. */
TMK_EXPORT struct tmk_profile *tmk_host_snapshot(enum tmk_moment moment);

/* Saves the profile at `path`, or at the output path if that is null, and prints its table.
 * Returns whether it was saved. */
TMK_EXPORT bool tmk_host_publish(struct tmk_profile *profile, const char *path);

/* Prints the table without saving. */
TMK_EXPORT void tmk_host_print(struct tmk_profile *profile);

/* The job has its table, so nothing more happens at exit. Checkpoints stop, and are removed if the
 * profile was `saved`. */
TMK_EXPORT void tmk_host_finish(bool saved);

/* A line for the notes under the job's table. */
[[gnu::format(printf, 1, 2)]] TMK_EXPORT void tmk_host_note(const char *format, ...);

/* For adapters: forgets the calling thread's totals for a closed region; and fills `values` with
 * its measured metrics in the plan's order, returning how many, or a tallymark_error. */
TMK_EXPORT int tmk_host_reset_region(const char *name);
TMK_EXPORT int tmk_host_read_metrics(const char *name, double *values, int capacity);

/* Defined only by the library that `tallymark run` preloads, which reaches every child process. */
struct tmk_launcher {
    bool (*measures_from_start)(void); /* if not, the first marker or MPI_Init starts measuring */
    void (*starting)(void);            /* just before the first counters open */
    void (*joined)(void);
    /* True if the launcher took the profile, to save and print it itself. */
    bool (*publish)(struct tmk_profile *profile, const char *path);
};
[[gnu::weak]] TMK_EXPORT extern const struct tmk_launcher tmk_launcher;

#endif
