#include "report/recover.h"

#include "report/checkpoint.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define SECOND_NS UINT64_C(1000000000)

enum { NOTE_SIZE = PATH_MAX + 2 * TMK_ERROR_SIZE };

struct recovery {
    struct tmk_checkpoint_header job;
    struct tmk_profile *profile;
    uint64_t ranks, earliest_ns, latest_ns;
    int unreadable;
    char fault[TMK_ERROR_SIZE]; /* of the first unreadable file */
};

/* Launchers use a job's number again sooner or later, and some give none. A job's nodes start
 * together, though their clocks may differ. */
static bool same_job(const struct tmk_checkpoint_header *a, const struct tmk_checkpoint_header *b)
{
    uint64_t apart = a->started_ns > b->started_ns ? a->started_ns - b->started_ns
                                                   : b->started_ns - a->started_ns;
    return a->job == b->job && a->job_size == b->job_size && apart < (a->job ? 600 : 5) * SECOND_NS;
}

static void describe_fault(char fault[TMK_ERROR_SIZE], const char *path, const char *cause)
{
    snprintf(fault, TMK_ERROR_SIZE, "checkpoint %.250s cannot be read: %.200s", path, cause);
}

static void merge_file(void *context, const char *path, const struct tmk_checkpoint_name *name)
{
    struct recovery *recovery = context;
    if (name->kind != TMK_CHECKPOINT_DATA || name->job != recovery->job.job)
        return;
    struct tmk_checkpoint_header header;
    struct tmk_profile *node = nullptr;
    char cause[TMK_ERROR_SIZE] = "its ranks are in another checkpoint too, or memory ran out";
    bool read = tmk_checkpoint_read(path, &header, &node, cause);
    if (read && !same_job(&header, &recovery->job)) {
        /* an earlier job's */
    } else if (read && tmk_profile_merge(recovery->profile, node)) {
        if (!recovery->ranks || header.written_ns < recovery->earliest_ns)
            recovery->earliest_ns = header.written_ns;
        if (header.written_ns > recovery->latest_ns)
            recovery->latest_ns = header.written_ns;
        recovery->ranks += name->ranks ? (uint64_t)name->ranks : 1;
    } else if (!recovery->unreadable++) {
        describe_fault(recovery->fault, path, cause);
    }
    tmk_profile_free(node);
}

static bool recover(struct recovery *recovery, const char *checkpoint, char error[TMK_ERROR_SIZE])
{
    char folder[PATH_MAX], note[NOTE_SIZE];
    if (!tmk_checkpoint_read(checkpoint, &recovery->job, nullptr, note)) {
        describe_fault(error, checkpoint, note);
        return false;
    }
    if (!realpath(checkpoint, folder) || !(recovery->profile = tmk_profile_new())) {
        describe_fault(error, checkpoint, strerror(errno));
        return false;
    }
    *strrchr(folder, '/') = '\0';
    describe_fault(recovery->fault, checkpoint, "its name does not match its header");
    tmk_checkpoint_visit(folder, merge_file, recovery);
    if (recovery->job.job && recovery->ranks < recovery->job.job_size)
        tmk_checkpoint_visit_beside(folder, merge_file, recovery);
    if (!recovery->ranks) {
        tmk_profile_free(recovery->profile);
        memcpy(error, recovery->fault, TMK_ERROR_SIZE);
        return false;
    }
    if (recovery->unreadable) {
        snprintf(note, sizeof note, "%d of the job's files had to be left out; %s.",
                 recovery->unreadable, recovery->fault);
        tmk_profile_note(recovery->profile, note);
    }
    return true;
}

struct tmk_profile *tmk_profile_recover(const char *checkpoint, char error[TMK_ERROR_SIZE])
{
    struct recovery recovery = {};
    return recover(&recovery, checkpoint, error) ? recovery.profile : nullptr;
}

static struct tmk_profile *recover_and_say_so(const char *checkpoint, char error[TMK_ERROR_SIZE])
{
    struct recovery recovery = {};
    if (!recover(&recovery, checkpoint, error))
        return nullptr;
    char date[64] = "an unknown time", spread[96] = "", note[NOTE_SIZE];
    struct tm fields;
    if (gmtime_r(&(time_t){(time_t)(recovery.latest_ns / SECOND_NS)}, &fields))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", &fields);
    unsigned long long seconds = (recovery.latest_ns - recovery.earliest_ns) / SECOND_NS;
    if (seconds)
        snprintf(spread, sizeof spread, " Some nodes' figures end up to %llu s earlier.", seconds);
    snprintf(note, sizeof note,
             "Recovered from checkpoints: the job ended early or is still running. Open regions "
             "count up to the last checkpoint, at %s.%s",
             date, spread);
    tmk_profile_note(recovery.profile, note);
    return recovery.profile;
}

struct search {
    char path[PATH_MAX]; /* a file of the job that started last; failing that, any file */
    uint64_t started_ns, modified_ns;
};

static uint64_t modified_ns(const char *path)
{
    struct stat status;
    return stat(path, &status)
               ? 0
               : (uint64_t)status.st_mtim.tv_sec * SECOND_NS + (uint64_t)status.st_mtim.tv_nsec;
}

static void consider_file(void *context, const char *path, const struct tmk_checkpoint_name *name)
{
    struct search *search = context;
    struct tmk_checkpoint_header header;
    char ignored[TMK_ERROR_SIZE];
    if (name->kind != TMK_CHECKPOINT_DATA)
        return;
    uint64_t started = tmk_checkpoint_read(path, &header, nullptr, ignored) ? header.started_ns : 0;
    if (started >= search->started_ns) {
        search->started_ns = started;
        snprintf(search->path, sizeof search->path, "%s", path);
    }
    uint64_t modified = modified_ns(path);
    if (modified > search->modified_ns)
        search->modified_ns = modified;
}

/* A killed job never printed its default path, so a wrong guess is answered with the right ones. */
static void suggest_killed_jobs(const char *path, char error[TMK_ERROR_SIZE])
{
    struct stat status;
    bool exists = !stat(path, &status);
    if (exists && !S_ISDIR(status.st_mode))
        return;
    const char *slash = strrchr(path, '/');
    size_t length = exists ? strlen(path) : slash ? (size_t)(slash + 1 - path) : 0, used = 0;
    char pattern[2 * PATH_MAX + 32];
    for (size_t i = 0; i < length && i < PATH_MAX; i++) {
        if (path[i] != '/')
            pattern[used++] = '\\';
        pattern[used++] = path[i];
    }
    snprintf(pattern + used, sizeof pattern - used, "%s*" TMK_CHECKPOINT_SUFFIX,
             length && path[length - 1] != '/' ? "/" : "");
    glob_t found;
    if (glob(pattern, GLOB_ONLYDIR, nullptr, &found))
        return;
    const char *latest = found.gl_pathv[0];
    for (size_t i = 1; i < found.gl_pathc; i++)
        if (modified_ns(found.gl_pathv[i]) > modified_ns(latest))
            latest = found.gl_pathv[i];
    used = strlen(error);
    snprintf(error + used, TMK_ERROR_SIZE - used,
             "; the latest unfinished job in that folder is %.*s",
             (int)(strlen(latest) - strlen(TMK_CHECKPOINT_SUFFIX)), latest);
    globfree(&found);
}

struct tmk_profile *tmk_profile_open(const char *path, char error[TMK_ERROR_SIZE])
{
    struct tmk_checkpoint_name name;
    const char *slash = strrchr(path, '/');
    if (tmk_checkpoint_parse_name(slash ? slash + 1 : path, &name))
        return recover_and_say_so(path, error);

    struct search search = {};
    tmk_checkpoint_visit(path, consider_file, &search);
    if (*search.path)
        return recover_and_say_so(search.path, error);

    char folder[PATH_MAX], note[NOTE_SIZE];
    if (snprintf(folder, sizeof folder, "%s" TMK_CHECKPOINT_SUFFIX, path) < PATH_MAX)
        tmk_checkpoint_visit(folder, consider_file, &search);
    uint64_t saved_ns = modified_ns(path);
    bool superseded = *search.path && search.modified_ns >= saved_ns;
    struct tmk_profile *profile =
        superseded ? recover_and_say_so(search.path, error) : tmk_profile_load(path, error);
    if (!profile && !*search.path)
        suggest_killed_jobs(path, error);
    if (profile && superseded && saved_ns && saved_ns < search.started_ns) {
        snprintf(note, sizeof note,
                 "The file at this path is from an earlier job. To see it, move %s away.", folder);
        tmk_profile_note(profile, note);
    }
    return profile;
}
