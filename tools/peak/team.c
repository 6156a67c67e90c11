#include "tools/peak/team.h"

#include "component/clock.h"
#include "tools/command.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

/* Short samples fit between disturbances. The warm-up settles the clock speed and the caches. */
enum { WARM_UP_NS = 3000000, SAMPLE_NS = 6000000 };
/* The work between two looks at the clock: tens of microseconds. */
enum { STEPS = 10000, CACHED_ELEMENTS = 1 << 17, SLICE_ELEMENTS = 1 << 16 };
enum { BLOCK_ELEMENTS = TMK_PEAK_BLOCK / sizeof(double), HUGE_PAGE = 2 << 20, STACK = 256 << 10 };

constexpr double GROWTH = 1e-12; /* keeps every value ordinary: no zero, overflow or subnormal */

struct member {
    struct tmk_team *team;
    const struct tmk_seat *seat;
    pthread_t thread;
    double *data;
    size_t capacity; /* of the data, in bytes */
    size_t cursor;   /* where in the arrays the next slice of memory starts */
    double work;
    uint64_t begin_ns, end_ns, cpu_ns;
};

struct tmk_team {
    hwloc_topology_t topology;
    pthread_barrier_t barrier;
    const struct tmk_trial *trial; /* null tells the threads to end */
    atomic_int arrived;
    _Atomic uint64_t start_ns;
    int count;
    struct member members[];
};

static double compute(const struct tmk_trial *trial)
{
    const struct tmk_instruction_set *set = trial->set;
    bool is_double = trial->ceiling == TMK_CEILING_FLOPS_DP;
    size_t lanes = set->vector_bytes() / (is_double ? sizeof(double) : sizeof(float));
    (is_double ? set->doubles : set->singles)(STEPS, GROWTH);
    return (double)STEPS * set->chains * set->flops_per_lane * (double)lanes;
}

/* The length of a stream matters: Zen 5 moves a quarter more through L2 just beyond 512 KiB than
 * just below. */
static size_t bytes_of(const struct tmk_seat *seat, enum tmk_ceiling level, unsigned round)
{
    size_t bytes = seat->bytes[level];
    return round % 2 && level != TMK_CEILING_MEMORY ? bytes + bytes / 4 : bytes;
}

/* So does its place: small pages, also a host's under a guest's huge ones, may crowd some of a
 * cache's sets. */
static double *place_of(const struct member *member, size_t bytes, unsigned round)
{
    size_t places = (member->capacity - bytes) / HUGE_PAGE + 1;
    return member->data + round % places * (HUGE_PAGE / sizeof(double));
}

static double move_data(struct member *member, const struct tmk_trial *trial)
{
    const struct tmk_pattern *pattern = trial->pattern;
    size_t bytes = bytes_of(member->seat, trial->ceiling, trial->round);
    size_t blocks = bytes / pattern->arrays / TMK_PEAK_BLOCK;
    size_t array = (blocks ? blocks : 1) * BLOCK_ELEMENTS, length = array;
    size_t passes = 1 + CACHED_ELEMENTS / array;
    double *a = place_of(member, array * pattern->arrays * sizeof *a, trial->round);
    if (trial->ceiling == TMK_CEILING_MEMORY) { /* a whole pass would outlast the sample */
        if (member->cursor >= array)
            member->cursor = 0;
        a += member->cursor;
        length = array - member->cursor < SLICE_ELEMENTS ? array - member->cursor : SLICE_ELEMENTS;
        member->cursor += length;
        passes = 1;
    }
    const double *c = a + (pattern->arrays - 1) * array, *b = pattern->arrays == 3 ? a + array : a;
    trial->set->sweeps[pattern->sweep](a, b, c, GROWTH, length, passes);
    return (double)length * (double)passes * pattern->bytes_per_element;
}

static double work_until(struct member *member, uint64_t deadline_ns)
{
    const struct tmk_trial *trial = member->team->trial;
    double work = 0;
    do
        work += trial->pattern ? move_data(member, trial) : compute(trial);
    while (tmk_monotonic_ns() < deadline_ns);
    return work;
}

static void take_sample(struct member *member)
{
    struct tmk_team *team = member->team;
    /* Until the caches are full of this kernel's lines, its stores cause no write-backs. */
    if (team->trial->ceiling == TMK_CEILING_MEMORY)
        for (double moved = 0; moved < 2.0 * (double)member->seat->cache_bytes;)
            moved += move_data(member, team->trial);
    /* A barrier wakes its threads one by one; they must load the memory all at once. */
    if (++team->arrived == team->count)
        team->start_ns = tmk_monotonic_ns();
    while (!team->start_ns)
        sched_yield();
    work_until(member, team->start_ns + WARM_UP_NS);
    uint64_t cpu_before = tmk_ns_on(CLOCK_THREAD_CPUTIME_ID);
    member->begin_ns = tmk_monotonic_ns();
    member->work = work_until(member, team->start_ns + WARM_UP_NS + SAMPLE_NS);
    member->end_ns = tmk_monotonic_ns();
    member->cpu_ns = tmk_ns_on(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct tmk_team *team = member->team;
    if (hwloc_set_cpubind(team->topology, member->seat->cpu->cpuset, HWLOC_CPUBIND_THREAD) != 0)
        err(TMK_EXIT_TROUBLE, "cannot pin a thread to CPU %u", member->seat->cpu->os_index);

    size_t bytes = 3 * TMK_PEAK_BLOCK;
    for (int level = 0; level < TMK_CEILING_COUNT; level++)
        if (bytes_of(member->seat, level, 1) > bytes)
            bytes = bytes_of(member->seat, level, 1);
    member->capacity = bytes = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    if (!(member->data = aligned_alloc(HUGE_PAGE, bytes)))
        err(TMK_EXIT_TROUBLE, "cannot allocate %zu MiB", bytes >> 20);
    madvise(member->data, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < bytes / sizeof(double); i++) /* the first touch makes the pages local */
        member->data[i] = 1;

    for (pthread_barrier_wait(&team->barrier); team->trial; pthread_barrier_wait(&team->barrier)) {
        take_sample(member);
        pthread_barrier_wait(&team->barrier);
    }
    free(member->data);
    return nullptr;
}

struct tmk_team *tmk_team_start(hwloc_topology_t topology, const struct tmk_seats *seats)
{
    struct tmk_team *team = calloc(1, sizeof *team + seats->count * sizeof *team->members);
    if (!team)
        err(TMK_EXIT_TROUBLE, "cannot start the threads");
    team->topology = topology;
    team->count = seats->count;
    pthread_barrier_init(&team->barrier, nullptr, seats->count + 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    for (int i = 0; i < seats->count; i++) {
        struct member *member = &team->members[i];
        *member = (struct member){.team = team, .seat = &seats->items[i]};
        if ((errno = pthread_create(&member->thread, &attributes, serve, member)))
            err(TMK_EXIT_TROUBLE, "cannot start the threads");
    }
    pthread_attr_destroy(&attributes);
    return team;
}

struct tmk_sample tmk_team_run(struct tmk_team *team, const struct tmk_trial *trial)
{
    team->trial = trial;
    team->arrived = 0;
    team->start_ns = 0;
    pthread_barrier_wait(&team->barrier);
    pthread_barrier_wait(&team->barrier);

    uint64_t begin = UINT64_MAX, end = 0, least_cpu = UINT64_MAX;
    double work = 0;
    for (const struct member *member = team->members; member < team->members + team->count;
         member++) {
        begin = member->begin_ns < begin ? member->begin_ns : begin;
        end = member->end_ns > end ? member->end_ns : end;
        least_cpu = member->cpu_ns < least_cpu ? member->cpu_ns : least_cpu;
        work += member->work;
    }
    /* Threads that were all held up did a moment's work, which may have come from a cache. */
    double ns = end - begin > SAMPLE_NS * 9 / 10 ? (double)(end - begin) : SAMPLE_NS;
    return (struct tmk_sample){work / ns * 1e9, (double)least_cpu < 0.9 * ns};
}

void tmk_team_stop(struct tmk_team *team)
{
    team->trial = nullptr;
    pthread_barrier_wait(&team->barrier);
    for (int i = 0; i < team->count; i++)
        pthread_join(team->members[i].thread, nullptr);
    pthread_barrier_destroy(&team->barrier);
    free(team);
}
