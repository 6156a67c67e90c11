#include "tools/run/results.h"

#include "component/clock.h"
#include "component/job.h"
#include "markers/columns.h"
#include "markers/output.h"
#include "report/checkpoint.h"
#include "report/recover.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file is replaced by way of a new one beside it. A link or a device leads elsewhere. */
static bool can_save(const char *path, const char *folder)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists ? !S_ISREG(status.st_mode) : errno != ENOENT)
        return exists;
    return access(folder, W_OK) == 0;
}

bool tmk_results_begin(struct tmk_results *results, char **argv)
{
    const char *slash = strrchr(argv[0], '/'), *named = getenv("TALLYMARK_OUTPUT");
    bool is_ours;
    *results = (struct tmk_results){
        .argv = argv,
        .events = getenv("TALLYMARK_EVENTS"),
        .date = time(nullptr),
        .output = tmk_output_path(named, slash ? slash + 1 : argv[0], &is_ours)};
    if (!results->output) {
        perror("tallymark run");
        return false;
    }
    results->may_replace = !is_ours;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", results->output);
    const char *folder = dirname(copy);
    stat(results->output, &results->output_then);
    if (named && *named && !can_save(results->output, folder)) {
        fprintf(stderr, "tallymark run: the profile cannot be saved in %s: %s\n", folder,
                strerror(errno));
        return false;
    }
    snprintf(results->receipt, sizeof results->receipt, "%.4000s/.tallymark-run-%ld-%llx", folder,
             (long)getpid(), (unsigned long long)tmk_monotonic_ns());
    /* The program may change its folder. */
    setenv("TALLYMARK_OUTPUT", is_ours ? folder : results->output, true);
    setenv(TMK_CHANNEL_VARIABLE, results->receipt, true);
    return true;
}

/* By a program that is out of the launcher's reach, such as a static one with markers. */
static bool output_was_written(const struct tmk_results *results)
{
    struct stat now;
    const struct stat *then = &results->output_then;
    return stat(results->output, &now) == 0 && S_ISREG(now.st_mode) &&
           (now.st_ino != then->st_ino || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

static bool save(struct tmk_results *results, struct tmk_profile *profile, const char *path)
{
    bool replace =
        results->may_replace && !strcmp(path, results->output) && !output_was_written(results);
    return tmk_save_and_print(profile, path, replace);
}

bool tmk_results_take(void *context, const struct tmk_message *message, const void *bytes)
{
    struct tmk_results *results = context;
    if (message->kind == TMK_MESSAGE_COUNTING) {
        results->started++;
        tmk_family_step_aside(results->family);
        return true;
    }
    if (message->kind == TMK_MESSAGE_JOINED) {
        results->joined++;
        memcpy(results->job_output, message->path, sizeof results->job_output);
        return true;
    }
    char error[TMK_ERROR_SIZE];
    struct tmk_profile *profile = tmk_profile_unpack(bytes, message->size, error);
    if (!profile)
        return false;
    if (message->kind == TMK_MESSAGE_PROCESS_PROFILE) {
        results->reported++;
        tmk_family_step_back(results->family, profile, message->cpu_ns);
        return tmk_processes_keep(&results->processes, profile, message->began_ns);
    }
    bool saved = save(results, profile, message->path);
    tmk_profile_free(profile);
    return saved;
}

/* Processes that were killed, or left through _exit or exec. */
static long silent_count(const struct tmk_results *results)
{
    return results->started - results->joined - results->reported;
}

/* What this run left in the checkpoints for a profile that it never saved, or null. */
static struct tmk_profile *recover(const struct tmk_results *results, const char *path)
{
    char folder[PATH_MAX + sizeof TMK_CHECKPOINT_SUFFIX], error[TMK_ERROR_SIZE];
    struct stat checkpoints, saved;
    snprintf(folder, sizeof folder, "%s" TMK_CHECKPOINT_SUFFIX, path);
    bool was_saved =
        strcmp(path, results->output) == 0 ? output_was_written(results) : stat(path, &saved) == 0;
    if (was_saved || stat(folder, &checkpoints) != 0 || checkpoints.st_mtime < results->date - 1)
        return nullptr;
    return tmk_profile_open(folder, error);
}

/* A launcher that stands after mpirun leaves a job alone, since other ranks may still be writing.
 */
static void salvage(struct tmk_results *results)
{
    struct tmk_profile *profile;
    if (results->joined > 0) {
        if (tmk_job()->size < 2 && (profile = recover(results, results->job_output))) {
            save(results, profile, results->job_output);
            tmk_profile_free(profile);
        }
    } else if (silent_count(results) > 0 && (profile = recover(results, results->output))) {
        tmk_processes_keep(&results->processes, profile, 0);
    }
}

static void add_notes(const struct tmk_results *results, struct tmk_profile *profile, int status)
{
    char note[200];
    if (WIFSIGNALED(status)) {
        snprintf(note, sizeof note, "the program was killed by signal %d (%s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
        tmk_profile_note(profile, note);
    }
    if (silent_count(results) > 0) {
        snprintf(note, sizeof note,
                 "%ld of the processes that may have markers did not end through exit(), so their "
                 "regions are missing or come from a checkpoint",
                 silent_count(results));
        tmk_profile_note(profile, note);
    }
}

static struct tmk_profile *whole_run(struct tmk_results *results, uint64_t ns, int status)
{
    struct tmk_profile *profile = tmk_family_profile(results->family, ns);
    if (!profile)
        return nullptr;
    bool whole = tmk_processes_add_all(&results->processes, profile);
    tmk_describe_job(profile, results->argv, results->events, results->date);
    add_notes(results, profile, status);
    struct utsname host;
    uname(&host);
    tmk_profile_close_rank(
        profile,
        &(struct tmk_rank_identity){.job_size = 1,
                                    .node = host.nodename,
                                    .complete = whole && status == 0 && silent_count(results) <= 0,
                                    .measured = true});
    return profile;
}

void tmk_results_publish(struct tmk_results *results, uint64_t ns, int status)
{
    bool had_job = unlink(results->receipt) == 0 || results->joined > 0;
    salvage(results);
    bool is_told = had_job || (output_was_written(results) && tmk_job()->size < 2);
    if (is_told && results->processes.count == 0)
        return;
    struct tmk_profile *profile = whole_run(results, ns, status);
    char *own = tmk_path_of_lone_rank(results->output);
    if (own)
        tmk_save_and_print(profile, own, results->may_replace);
    else
        save(results, profile, results->output);
    free(own);
    tmk_profile_free(profile);
}
