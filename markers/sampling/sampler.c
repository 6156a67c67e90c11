/* TALLYMARK_SAMPLE: samples every measured thread, and empties their rings from a thread of its
 * own, so that the program gets no signal and its markers do no extra work. */
#include "component/descriptors.h"
#include "markers/lock.h"
#include "markers/process.h"
#include "markers/sampling/mappings.h"
#include "markers/sampling/ranges.h"
#include "markers/sampling/sites.h"
#include "markers/sampling/trail.h"
#include "markers/settings.h"
#include "markers/tallymark.h"
#include "markers/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/epoll.h>

/* Addresses are looked up soon, while their mappings are likely to be there still. */
enum { ADDRESS_DRAIN_MS = 50, DRAIN_MS = 500 };
enum { YOUNG_SECONDS = 120 };

static char event[TMK_TERMS_SIZE];
static struct tmk_recipe recipe;
static _Atomic bool sampling;
static int wakeups = -1;
static uint64_t started_ns;
[[gnu::tls_model("initial-exec")]] static thread_local struct tmk_trail *own_trail;

/* Nothing calls malloc under this lock: a signal handler may be waiting for it inside malloc. */
static struct tmk_lock lock = TMK_LOCK_INITIALIZER;
static struct tmk_trail *trails;
static struct tmk_ranges arrays;
static struct tmk_ring_gaps gaps_of_ended;
static char thread_refusal[TMK_REASON_SIZE];

static void count_sample(const struct tmk_path *path, const struct tmk_sample *sample)
{
    const char *array = sample->address ? tmk_ranges_find(&arrays, sample->address) : nullptr;
    if (sample->address && !array)
        array = tmk_mapping_of(sample->address);
    tmk_sites_count(path, sample, array);
}

static void drain_all(void)
{
    tmk_mappings_doubt();
    for (struct tmk_trail *trail = trails; trail; trail = trail->next)
        tmk_trail_drain(trail, count_sample);
}

/* After pthread_exit in main, the process lasts as long as any thread does, even ours. */
static bool main_has_exited(void)
{
    char status[1024];
    const char *name_end =
        tmk_read_text(status, sizeof status, "/proc/self/stat") ? strrchr(status, ')') : nullptr;
    return name_end && strncmp(name_end, ") Z", 3) == 0;
}

/* A program may close every descriptor and reuse the numbers. Ours is told by its choice of signal,
 * which is never sent. */
enum { WAKEUPS_TAG = 61 };
static bool has_wakeups(void) { return fcntl(wakeups, F_GETSIG) == WAKEUPS_TAG; }

static void *collect(void *unused)
{
    int timeout = recipe.sample_type & PERF_SAMPLE_ADDR ? ADDRESS_DRAIN_MS : DRAIN_MS;
    for (bool idle = false; sampling && !(idle && main_has_exited());) {
        struct epoll_event ready[64];
        if (has_wakeups())
            epoll_wait(wakeups, ready, sizeof ready / sizeof *ready, timeout);
        else
            poll(nullptr, 0, timeout);
        tmk_lock(&lock);
        drain_all();
        idle = !trails;
        tmk_unlock(&lock);
    }
    return unused;
}

static void read_setting(const char *variable, char text[TMK_TERMS_SIZE])
{
    size_t length;
    const char *setting = tmk_bare_setting(secure_getenv(variable), &length);
    snprintf(text, TMK_TERMS_SIZE, "%.*s", (int)length, setting);
}

static bool read_period(uint64_t *period, char reason[TMK_REASON_SIZE])
{
    char number[TMK_TERMS_SIZE];
    read_setting("TALLYMARK_SAMPLE_PERIOD", number);
    return !*number ||
           (tmk_parse_unsigned(number, period) && *period > 0 && *period < 1ULL << 62) ||
           tmk_refuse(reason, "TALLYMARK_SAMPLE_PERIOD is \"%s\", not a positive whole number",
                      number);
}

static bool prepare(char reason[TMK_REASON_SIZE])
{
    uint64_t period = 0;
    struct tmk_ring trial;
    if (!read_period(&period, reason) || !tmk_recipe_for(event, period, &recipe, reason) ||
        !tmk_ring_open(&trial, &recipe, reason))
        return false;
    tmk_ring_close(&trial, false);
    wakeups = epoll_create1(EPOLL_CLOEXEC);
    fcntl(wakeups, F_SETSIG, WAKEUPS_TAG);
    return wakeups < 0 ? tmk_descriptor_shortage(reason) : tmk_descriptor_keep(wakeups, reason);
}

static void started(void)
{
    char reason[TMK_REASON_SIZE];
    read_setting("TALLYMARK_SAMPLE", event);
    if (!*event || strcasecmp(event, "none") == 0)
        return;
    started_ns = tmk_monotonic_ns();
    sampling = prepare(reason);
    if (!sampling)
        tmk_host_note("No samples of %s: %s", event, reason);
}

/* Without the collector, rings are emptied less often, and what overflows is reported as lost. */
static void activated(void)
{
    pthread_t collector;
    if (sampling && tmk_unmeasured_thread_create(&collector, collect, nullptr) == 0)
        pthread_detach(collector);
}

static void thread_started(int)
{
    if (!sampling)
        return;
    char reason[TMK_REASON_SIZE];
    struct tmk_trail *trail = own_trail = tmk_trail_open(&recipe, reason);
    tmk_lock(&lock);
    if (trail) {
        if (has_wakeups())
            epoll_ctl(wakeups, EPOLL_CTL_ADD, trail->ring.wake_fd,
                      &(struct epoll_event){.events = EPOLLIN | EPOLLET});
        if ((trail->next = trails))
            trails->link = &trail->next;
        *(trail->link = &trails) = trail;
    } else {
        memcpy(thread_refusal, reason, sizeof reason);
    }
    tmk_unlock(&lock);
}

static void thread_ending(void)
{
    struct tmk_trail *trail = own_trail;
    if (!trail)
        return;
    own_trail = nullptr;
    tmk_lock(&lock);
    tmk_mappings_doubt();
    tmk_trail_drain(trail, count_sample);
    tmk_ring_add_gaps(&trail->ring, &gaps_of_ended);
    if ((*trail->link = trail->next))
        trail->next->link = trail->link;
    tmk_unlock(&lock);
    tmk_trail_close(trail);
}

static void note_gaps(struct tmk_profile *profile, const struct tmk_ring_gaps *gaps,
                      const char *refusal)
{
    char text[2 * TMK_REASON_SIZE];
    snprintf(text, sizeof text, "Some threads were not sampled: %s", refusal);
    if (*refusal)
        tmk_profile_note(profile, text);
    if (gaps->throttled)
        tmk_profile_note(profile, "The kernel paused sampling because samples came too fast; "
                                  "raise TALLYMARK_SAMPLE_PERIOD.");
    if (gaps->saw_operations && !gaps->saw_loads)
        tmk_profile_note(profile, "IBS took samples, but the kernel described none as a load; "
                                  "sampling memory on AMD needs Linux 6.1 or later.");
    if (gaps->running_ns < gaps->enabled_ns - gaps->enabled_ns / 100)
        tmk_profile_note(profile, "The sampled event had a counter for only part of the time, or "
                                  "none of it; set TALLYMARK_EVENTS=none to free the counters.");
    tmk_profile_lose_samples(profile, event, gaps->lost);
}

/* Debug information would cost a young job more than all its samples. Checkpoints are taken on a
 * thread of tallymark's own, which is not measured. */
static bool is_early_checkpoint(enum tmk_moment moment)
{
    return moment == TMK_MID_RUN && !tmk_self &&
           tmk_monotonic_ns() - started_ns < YOUNG_SECONDS * UINT64_C(1000000000);
}

static void snapshot(struct tmk_profile *profile, enum tmk_moment moment)
{
    if (!sampling)
        return;
    char refusal[TMK_REASON_SIZE];
    tmk_lock(&lock);
    drain_all();
    struct tmk_ring_gaps gaps = gaps_of_ended;
    for (const struct tmk_trail *trail = trails; trail; trail = trail->next)
        tmk_ring_add_gaps(&trail->ring, &gaps);
    memcpy(refusal, thread_refusal, sizeof refusal);
    tmk_unlock(&lock);
    note_gaps(profile, &gaps, refusal);
    tmk_sites_report(profile, event, !is_early_checkpoint(moment));
}

static void finished(bool) { sampling = false; }

/* If another thread was changing the list at the fork, the descriptors stay open until exec. */
static void forked(void)
{
    if (!atomic_exchange(&sampling, false))
        return;
    if (has_wakeups())
        tmk_descriptor_close(wakeups);
    if (pthread_mutex_trylock(&lock.mutex) == 0)
        for (struct tmk_trail *trail = trails; trail; trail = trail->next)
            tmk_ring_close(&trail->ring, true);
}

const struct tmk_observer tmk_sampling_observer = {.started = started,
                                                   .activated = activated,
                                                   .thread_started = thread_started,
                                                   .thread_ending = thread_ending,
                                                   .snapshot = snapshot,
                                                   .finished = finished,
                                                   .forked = forked};

/* Samples that are still waiting were taken under the old names. */
static bool rename_range(struct tmk_range range, const char *name, size_t length)
{
    const struct tmk_label *label = length ? tmk_label_of(name, length) : nullptr;
    if (length && !label)
        return false;
    range.name = label ? label->text : nullptr;
    tmk_lock(&lock);
    drain_all();
    bool done = tmk_ranges_set(&arrays, range);
    tmk_unlock(&lock);
    return done;
}

int tallymark_name_array_n(const char *name, size_t length, const void *address, size_t bytes)
{
    struct tmk_range range = {(uintptr_t)address, (uintptr_t)address + bytes, nullptr};
    if ((!name && length) || length > TMK_MAX_NAME || (!address && bytes) ||
        range.end < range.start)
        return TALLYMARK_ERROR_ARGUMENT;
    int saved_errno = errno;
    bool wanted = tmk_start_process() && sampling && recipe.sample_type & PERF_SAMPLE_ADDR;
    bool done = !wanted || rename_range(range, name, length);
    errno = saved_errno;
    return done ? 0 : TALLYMARK_ERROR_LIMIT;
}

int tallymark_name_array(const char *name, const void *address, size_t bytes)
{
    return tallymark_name_array_n(name, name ? strlen(name) : 0, address, bytes);
}
