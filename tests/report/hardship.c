/* Saving and merging when memory runs out and files misbehave. The allocator is wrapped at link
 * time. */
#include "tests/report/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static long allocations_left = -1; /* the one that finds 0 fails */

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters, *__wrap_##name parameters;                                     \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return allocations_left-- ? __real_##name arguments : nullptr;                             \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))

static char error[TMK_ERROR_SIZE];

/* What a rank does at the end of a job. Returns null if any step owned up to a failure. */
static char *finish_job(const struct tmk_profile *peer)
{
    struct tmk_profile *job = tmk_profile_new();
    if (!job)
        return nullptr;
    struct tmk_tally tally = {1, 5, .values = (struct tmk_value[]){{.amount = 7}}};
    bool whole =
        tmk_profile_column(job, &(struct tmk_column){.name = "flops", .source = "declared"}) >= 0;
    whole &= tmk_profile_record(job, (struct tmk_thread_identity){0, 0},
                                tmk_profile_row(job, 0, "own", 3), &tally);
    whole &= tmk_profile_add_samples(job, 0, &(struct tmk_samples){.file = "a.c", .count = 1});
    whole &= tmk_profile_note(job, "note") && tmk_profile_describe(job, "cpu", "cpu");
    whole &=
        tmk_profile_close_rank(job, &(struct tmk_rank_identity){0, 2, "a", true, true, true, 20});
    size_t size;
    void *bytes = tmk_profile_pack(peer, &size);
    struct tmk_profile *received = bytes ? tmk_profile_unpack(bytes, size, error) : nullptr;
    whole &= received && tmk_profile_merge(job, received);
    CHECK(whole || !tmk_is_complete(job));

    struct tmk_buffer text = {};
    tmk_render_json(&text, job, &(struct tmk_layout){.by = TMK_BY_JOB});
    tmk_render_table(&text, job, &(struct tmk_layout){TMK_BY_JOB, 120, 2, true});
    tmk_render_csv(&text, job, &(struct tmk_layout){.by = TMK_BY_NODE});
    tmk_put_char(&text, '\0');
    whole &= !text.failed && !job->lossy;
    free(bytes);
    tmk_profile_free(received);
    tmk_profile_free(job);
    if (whole)
        return text.bytes;
    free(text.bytes);
    return nullptr;
}

/* Whichever allocation fails, the result is right or the failure is reported. */
static void check_failing_allocations(const struct tmk_profile *peer)
{
    char *expected = finish_job(peer);
    CHECK(expected);
    long failures = 0;
    for (long nth = 0; allocations_left < 0; nth++) {
        allocations_left = nth;
        char *text = finish_job(peer);
        failures += !text;
        if (text && strcmp(text, expected) != 0)
            FAIL("allocation %ld failed unnoticed:\n%s", nth, text);
        free(text);
    }
    allocations_left = -1;
    CHECK(failures > 100);
    free(expected);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    CHECK(!lstat(path, &status));
    return status;
}

static void check_links_and_devices(const struct tmk_profile *job)
{
    CHECK(!symlink("target", "link") && tmk_profile_save(job, "link", true, error));
    CHECK(!chmod("target", 0600) && tmk_profile_save(job, "link", true, error));
    CHECK(S_ISLNK(status_of("link").st_mode) && status_of("target").st_mode == (S_IFREG | 0600));
    CHECK(!tmk_profile_save(job, "link", false, error) && errno == EEXIST);
    CHECK(!tmk_profile_save(job, "no/such", true, error));
    CHECK_CONTAINS(error, "no/such: No such file");

    /* A file that is open, as a job's log behind /dev/stdout is, is added to. */
    char path[64];
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    CHECK(write(log, "kept", 4) == 4);
    snprintf(path, sizeof path, "/proc/self/fd/%d", log);
    CHECK(tmk_profile_save(job, path, true, error) && !close(log));
    CHECK_EQUAL(status_of("log").st_size, 4 + status_of("target").st_size);

    CHECK(!mkfifo("fifo", 0600) && !tmk_profile_save(job, "fifo", true, error));
    CHECK_CONTAINS(error, "nothing is reading");
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    CHECK(tmk_profile_save(job, "fifo", true, error));
    CHECK(read(reader, path, 9) == 9 && !memcmp(path, "{\"format\"", 9) && !close(reader));
    /* Only now that a FIFO is known to stay in place is it safe to try the machine's devices. */
    CHECK(S_ISFIFO(status_of("fifo").st_mode));
    CHECK(tmk_profile_save(job, "/dev/null", true, error));
    CHECK(!tmk_profile_save(job, "/dev/full", true, error) && errno == ENOSPC);
}

/* SIGXFSZ or SIGPIPE would end this test. */
static void check_no_signal_is_raised(const struct tmk_profile *job)
{
    struct rlimit limit;
    off_t size = status_of("target").st_size;
    CHECK(signal(SIGXFSZ, SIG_DFL) != SIG_ERR && signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    CHECK(!getrlimit(RLIMIT_FSIZE, &limit) &&
          !setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max}));
    bool saved = tmk_profile_save(job, "target", true, error);
    CHECK(!setrlimit(RLIMIT_FSIZE, &limit) && !saved);
    CHECK_CONTAINS(error, "too large");
    CHECK_EQUAL(status_of("target").st_size, size);

    int ends[2];
    CHECK(!pipe(ends) && !close(ends[0]));
    FILE *unread = fdopen(ends[1], "w");
    CHECK(unread && !setvbuf(unread, nullptr, _IONBF, 0) && !tmk_profile_print(job, unread));
    fclose(unread);
}

int main(void)
{
    char folder[] = "hardship-XXXXXX";
    CHECK(mkdtemp(folder) && !chdir(folder));
    struct tmk_profile *job = plain_rank(1, 2, 2, 4);
    check_failing_allocations(job);
    check_links_and_devices(job);
    check_no_signal_is_raised(job);
    tmk_profile_free(job);
    /* The folder empties only if no temporary file is left. */
    CHECK(!unlink("link") && !unlink("target") && !unlink("log") && !unlink("fifo"));
    CHECK(!chdir("..") && !rmdir(folder));
    return 0;
}
