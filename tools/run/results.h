/* What the measured processes report, and the tables and profiles that come of it.
 *
 * An MPI job is published as it arrives. Everything else is one profile at the end, unless all that
 * happened was such jobs. */
#ifndef TMK_RUN_RESULTS_H
#define TMK_RUN_RESULTS_H

#include "tools/run/channel.h"
#include "tools/run/family.h"
#include "tools/run/processes.h"

#include <sys/stat.h>
#include <time.h>

struct tmk_results {
    char **argv;
    const char *events;
    time_t date;
    struct tmk_family *family;

    char *output;
    bool may_replace;        /* the user named the file */
    struct stat output_then; /* zero if it did not exist */
    char receipt[PATH_MAX];
    char job_output[PATH_MAX]; /* of the latest MPI job */

    struct tmk_processes processes;
    long started, joined, reported; /* processes that counted for themselves */
};

/* Chooses the output from TALLYMARK_OUTPUT. False, with a message, if it cannot be written. */
bool tmk_results_begin(struct tmk_results *results, char **argv);

tmk_message_fn tmk_results_take;

/* `status` is from waitpid. */
void tmk_results_publish(struct tmk_results *results, uint64_t ns, int status);

#endif
