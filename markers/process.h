/* The process's measurement, from the library's constructor to exit. */
#ifndef TMK_PROCESS_H
#define TMK_PROCESS_H

#include "component/plan.h"
#include "markers/host.h"
#include "markers/tallymark.h"

#include <stdatomic.h>

/* Fixed once tmk_start_process returns. */
struct tmk_process {
    const char *events; /* null for the default */
    const struct tmk_plan *plan;
    const char *output;
    bool output_is_ours; /* chosen by tallymark, so it must not replace a file */
    bool forked;
};

extern struct tmk_process tmk_process;

static inline bool tmk_is_off(void) { return TALLYMARK_IS_OFF_(); }

/* Reads the settings and makes the plan, the first time. Returns whether measuring is on. */
bool tmk_start_process(void);
bool tmk_is_measuring(void); /* the same answer, but never starts */

void tmk_activate_unless_in_handler(void);

/* Before a counter is opened by handle: gives up hardware counters that the program has not asked
 * for. */
void tmk_counters_wanted(void);

/* False until the process has joined a job. */
bool tmk_rank_in_job(int *rank, int *job_size);

/* Markers that had no effect. They are counted where they happen, and told of under the table. */
enum tmk_mishap { TMK_MISHAP_LIMIT, TMK_MISHAP_INTERRUPTED, TMK_MISHAP_ARGUMENT, TMK_MISHAP_KINDS };

void tmk_count_mishap(enum tmk_mishap mishap);
bool tmk_mishaps(enum tmk_mishap mishap);
void tmk_copy_notes(struct tmk_profile *profile);

/* Measures the calling thread from now on; null when measuring is off or memory runs out. */
struct tmk_thread *tmk_adopt_this_thread(void);

#endif
