/* The profile as data. A process records each thread's rows, closes itself as a rank, and is then
 * merged with other ranks. The merge keeps only sums, minima and maxima, so its order is free.
 *
 * Nothing here exits or prints on its own. When memory runs out, functions return null, -1 or
 * false, and the profile stays usable. Strings are copied. */
#ifndef TMK_PROFILE_H
#define TMK_PROFILE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { TMK_TOTAL_ROW = 0, TMK_ERROR_SIZE = 512 };

/* Why a value is less than exact; shown wherever the value is. */
enum tmk_mark {
    TMK_MARK_ESTIMATE = 1 << 0,
    TMK_MARK_LOWER_BOUND = 1 << 1,
    TMK_MARK_UPPER_BOUND = 1 << 2,
    TMK_MARK_SCALED = 1 << 3,
    TMK_MARK_INCOMPLETE = 1 << 4,
    TMK_MARK_SHARED = 1 << 5,
    TMK_MARK_UNRESOLVED = 1 << 6
};

/* What the program did with a region's markers. */
enum tmk_row_flag {
    TMK_ROW_LEFT_OPEN = 1 << 0,
    TMK_ROW_UNMATCHED_END = 1 << 1,
    TMK_ROW_OVERLAPPED = 1 << 2,
    TMK_ROW_REENTERED = 1 << 3,
    TMK_ROW_PROCESS_WIDE = 1 << 4 /* it counts every thread, so it may exceed its parent */
};

/* Name and source identify a column. Sources are hardware, uncore, core-estimate, instrumented,
 * declared, and "event" for an event that the user named. */
struct tmk_column {
    const char *name, *source, *unit, *description, *definition;
    const char *numerator, *denominator; /* set for a ratio, which has no values of its own */
    double factor;
};

struct tmk_value {
    double amount;
    double observed, possible; /* coverage, as two sums; zero when not applicable */
    unsigned marks;
    const char *reason; /* if not null there is no amount: why, and the remedy; or "" */
};

/* One thread's totals for one row, children included. */
struct tmk_tally {
    uint64_t calls, ns;
    uint64_t overhead_ns; /* the cost of the markers that ran within it */
    uint64_t mpi_ns, mpi_calls, mpi_bytes;
    unsigned flags;
    const struct tmk_value *values; /* one for each column added so far, or null for none */
};

struct tmk_thread_identity {
    int number; /* in order of first appearance in the process */
    int socket; /* where it was last seen, or -1 */
};

struct tmk_rank_identity {
    int rank, job_size; /* 0 and 1 without MPI */
    const char *node;
    bool complete; /* false for a checkpoint or an early exit */
    bool measured; /* false when measuring is turned off */
    bool times_mpi;
    double pair_ns; /* the cost of one begin/end pair */
};

struct tmk_profile;

struct tmk_profile *tmk_profile_new(void);
void tmk_profile_free(struct tmk_profile *profile);

/* Find or add, and return the index. A name is any bytes. */
int tmk_profile_column(struct tmk_profile *profile, const struct tmk_column *column);
int tmk_profile_row(struct tmk_profile *profile, int parent, const char *name, size_t length);

/* Call once for a thread and row. */
bool tmk_profile_record(struct tmk_profile *profile, struct tmk_thread_identity thread, int row,
                        const struct tmk_tally *tally);

/* A line for the user, shown once per job however many ranks say it. */
bool tmk_profile_note(struct tmk_profile *profile, const char *text);

/* A fact about the job: command, date, cpu, topology, kernel, events, job_id, version. */
bool tmk_profile_describe(struct tmk_profile *profile, const char *key, const char *text);

/* Samples taken at one site while a row was the innermost open region. What is not known is null.
 */
struct tmk_samples {
    const char *event;    /* what was sampled: "cpu-clock", "memory" */
    const char *function; /* or the module, where there is no symbol */
    const char *file;
    unsigned line;
    const char *array; /* the named array that holds the data address, or else its mapping */
    const char *level; /* where the data was found: "L1", "DRAM" */
    uint64_t count;
    uint64_t latency; /* cycles, summed over these samples; 0 when not measured */
};

/* Both add to what is there, before or after the rank is closed. */
bool tmk_profile_add_samples(struct tmk_profile *profile, int row,
                             const struct tmk_samples *samples);
bool tmk_profile_lose_samples(struct tmk_profile *profile, const char *event, uint64_t count);

/* Makes a closed profile of one process part of this open rank, as a launcher does with the
 * processes of a script. Its threads are numbered from `first_thread`; times add up where numbers
 * coincide, which suits processes that ran one after another. The whole run's time and counts are
 * the caller's to record, beforehand; the process adds only its MPI time and its declared and
 * instrumented work to them. Returns the next free number, or -1. */
int tmk_profile_add_process(struct tmk_profile *profile, const struct tmk_profile *process,
                            int first_thread);

/* A closed profile's value for the whole run. The reason is "" if there is none. */
struct tmk_value tmk_profile_total(const struct tmk_profile *profile, const char *name,
                                   const char *source);

/* Turns the recorded threads into one rank, whose time in a row is its longest thread's. */
bool tmk_profile_close_rank(struct tmk_profile *profile, const struct tmk_rank_identity *rank);

/* Both hold threads of one open rank, or both hold closed ranks, or one is new. A rank that both
 * hold would count twice, so that fails with errno EINVAL and changes nothing. */
bool tmk_profile_merge(struct tmk_profile *into, const struct tmk_profile *from);

/* A compact form for messages and checkpoints. The caller frees the bytes. Unpacking trusts
 * nothing in them. */
void *tmk_profile_pack(const struct tmk_profile *profile, size_t *size);
struct tmk_profile *tmk_profile_unpack(const void *bytes, size_t size, char error[TMK_ERROR_SIZE]);

/* Writes JSON atomically. Unless `replace`, fails with errno EEXIST if the path is taken. */
bool tmk_profile_save(const struct tmk_profile *profile, const char *path, bool replace,
                      char error[TMK_ERROR_SIZE]);
struct tmk_profile *tmk_profile_load(const char *path, char error[TMK_ERROR_SIZE]);

/* Copies in the ceilings that `tallymark peak` keeps for the profile's "cpu", if there are any and
 * the profile has none. Call it once per job, before saving and printing. */
void tmk_profile_find_ceilings(struct tmk_profile *profile);

/* The job table with its legend and notes. */
bool tmk_profile_print(const struct tmk_profile *profile, FILE *out);

#endif
