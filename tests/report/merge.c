/* Random jobs give the same profile however their threads and ranks are merged, packed and saved.
 */
#include "tests/report/jobs.h"

#include <errno.h>
#include <unistd.h>

enum { JOBS = 150, MOST_RANKS = 9, MOST_THREADS = 3 };

static const char *const paths[] = {"", "a", "b", "a/b", "b/a", "a/b/c", "\xff", "z/y"};
static const struct tmk_column columns[] = {
    {.name = "flops", .source = "hardware", .definition = "event=0x03"},
    {.name = "flops", .source = "instrumented"},
    {.name = "flops", .source = "declared"},
    {.name = "bytes", .source = "uncore"},
    {.name = "bytes", .source = "declared"},
    {.name = "cycles", .source = "hardware"},
    {.name = "cycles", .source = "event"},
    {.name = "clock", .source = "hardware", .numerator = "cycles", .denominator = "seconds"}};
static const char *const words[] = {"one", "two", "three", "four", "five", "six"};

static const char *some_word(uint64_t *seed) { return words[next_random(seed) % LENGTH(words)]; }

static struct tmk_value some_value(uint64_t *seed)
{
    /* Sizes far apart, so that a sum of doubles would depend on its order. */
    static const double scales[] = {1e-7, 0.1, 1, 1e9};
    if (next_random(seed) % 4 == 0)
        return (struct tmk_value){.reason = some_word(seed)};
    struct tmk_value value = {.amount =
                                  next_random(seed) * scales[next_random(seed) % LENGTH(scales)]};
    if (next_random(seed) % 4 == 0) {
        value.marks = next_random(seed) % (1 << TMK_MARK_COUNT);
        value.observed = next_random(seed) % 1000;
        value.possible = 1000;
    }
    return value;
}

/* A rank's threads share its columns, which are some of the job's, in its own order. */
static void add_thread(struct tmk_profile *profile, uint64_t rank_seed, int thread)
{
    uint64_t seed = rank_seed;
    size_t count = next_random(&seed) % (LENGTH(columns) + 1), first = next_random(&seed);
    for (size_t i = 0; i < count; i++)
        CHECK(tmk_profile_column(profile, &columns[(first + i) % LENGTH(columns)]) == (int)i);
    seed += thread;
    first = next_random(&seed);
    for (size_t i = 0; i < LENGTH(paths); i++) {
        if (next_random(&seed) % 3 == 0)
            continue;
        struct tmk_value values[LENGTH(columns)];
        for (size_t j = 0; j < count; j++)
            values[j] = some_value(&seed);
        struct tmk_tally tally = {.values = values};
        tally.calls = next_random(&seed) % 3;
        tally.ns = next_random(&seed) % 4 * UINT64_C(1234567891); /* so that ranks tie */
        tally.mpi_ns = next_random(&seed) % 2 * tally.ns / 3;
        tally.mpi_calls = tally.mpi_bytes = tally.overhead_ns = next_random(&seed) % 100;
        tally.flags = next_random(&seed) % 4 ? 0 : next_random(&seed) % (1 << TMK_FLAG_COUNT);
        record(profile, thread, paths[(first + i) % LENGTH(paths)], tally);
    }
}

/* Merges pairs at random, either way round, packing some on the way. */
static struct tmk_profile *merge_somehow(struct tmk_profile **parts, size_t count, uint64_t *seed)
{
    while (count > 1) {
        size_t at = next_random(seed) % count;
        struct tmk_profile *from = parts[at];
        parts[at] = parts[--count];
        if (next_random(seed) % 2) {
            struct tmk_profile *copy = repacked(from);
            tmk_profile_free(from);
            from = copy;
        }
        absorb(parts[next_random(seed) % count], from);
    }
    return parts[0];
}

/* With no `shuffle`, the threads go straight into one profile. */
static struct tmk_profile *some_rank(uint64_t seed, int rank, int size, uint64_t *shuffle)
{
    struct tmk_profile *threads[MOST_THREADS] = {tmk_profile_new()};
    int count = 1 + next_random(&seed) % MOST_THREADS;
    for (int i = 0; i < count; i++) {
        if (i && shuffle)
            threads[i] = tmk_profile_new();
        add_thread(threads[shuffle ? i : 0], seed, i);
    }
    struct tmk_profile *profile = merge_somehow(threads, shuffle ? count : 1, shuffle);
    CHECK(tmk_profile_note(profile, some_word(&seed)) &&
          tmk_profile_note(profile, some_word(&seed)));
    CHECK(tmk_profile_describe(profile, "cpu", some_word(&seed)));
    CHECK(tmk_profile_describe(profile, "date", some_word(&seed)));
    struct tmk_samples samples = {.event = "cpu-clock", .function = some_word(&seed), .count = 3};
    CHECK(tmk_profile_add_samples(profile, row_at(profile, some_word(&seed)), &samples));
    struct tmk_rank_identity identity = {rank, size, some_word(&seed), true, true, true, 20 + rank};
    identity.complete = next_random(&seed) % 8;
    CHECK(tmk_profile_close_rank(profile, &identity));
    return profile;
}

static void check_same(renderer *render, const struct tmk_profile *a, const struct tmk_profile *b,
                       enum tmk_by by, int job)
{
    char *x = rendered(render, a, by), *y = rendered(render, b, by);
    size_t at = 0;
    while (x[at] && x[at] == y[at])
        at++;
    size_t from = at > 200 ? at - 200 : 0;
    if (x[at] != y[at])
        FAIL("job %d differs:\n%.400s\n\n%.400s", job, x + from, y + from);
    free(x);
    free(y);
}

static void check_random_job(int job)
{
    uint64_t seed = job, shuffle = ~seed;
    int size = 1 + next_random(&seed) % MOST_RANKS, count = 0;
    struct tmk_profile *in_order = tmk_profile_new(), *ranks[MOST_RANKS];
    for (int rank = 0; rank < size; rank++) {
        uint64_t rank_seed = next_random(&seed);
        if (rank && rank_seed % 7 == 0)
            continue;
        absorb(in_order, some_rank(rank_seed, rank, size, nullptr));
        ranks[count++] = some_rank(rank_seed, rank, size, &shuffle);
    }
    struct tmk_profile *shuffled = merge_somehow(ranks, count, &shuffle);
    check_same(tmk_render_json, in_order, shuffled, TMK_BY_JOB, job);
    check_same(tmk_render_csv, in_order, shuffled, 1 + job % 4, job);

    if (job % 5 == 0) {
        char path[64], error[TMK_ERROR_SIZE];
        snprintf(path, sizeof path, "merge-%d.json", getpid());
        CHECK(tmk_profile_save(shuffled, path, true, error));
        struct tmk_profile *loaded = tmk_profile_load(path, error);
        unlink(path);
        if (!loaded)
            FAIL("%s", error);
        check_same(tmk_render_table, in_order, loaded, job % TMK_BY_COUNT, job);
        tmk_profile_free(loaded);
    }
    tmk_profile_free(in_order);
    tmk_profile_free(shuffled);
}

/* Past each limit on detail, what is kept does not depend on when the limit was met. */
static void check_limits(int size, int threads, int regions, enum tmk_detail expected)
{
    struct tmk_profile *in_order = tmk_profile_new(), *ranks[12];
    for (int rank = 0; rank < (int)LENGTH(ranks); rank++) {
        ranks[rank] = plain_rank(rank, size, threads, regions);
        CHECK(tmk_profile_merge(in_order, ranks[rank]));
    }
    struct tmk_profile *shuffled = merge_somehow(ranks, LENGTH(ranks), &(uint64_t){1});
    CHECK_EQUAL(shuffled->detail, expected);
    CHECK_EQUAL(shuffled->lane_count, expected == TMK_DETAIL_NONE ? 0 : 2 * LENGTH(ranks));
    CHECK(tmk_split_refusal(shuffled, TMK_BY_THREAD));
    check_same(tmk_render_json, in_order, shuffled, TMK_BY_JOB, size);
    if (expected == TMK_DETAIL_RANKS) {
        char *csv = rendered(tmk_render_csv, shuffled, TMK_BY_RANK), line[64];
        snprintf(line, sizeof line, "\nnode2,11,group_0,group_0,1,%d,1,%d,", 100 * threads,
                 threads);
        CHECK_CONTAINS(csv, line);
        free(csv);
    }
    tmk_profile_free(in_order);
    tmk_profile_free(shuffled);
}

static void check_rank_counts_once(void)
{
    struct tmk_profile *rank = plain_rank(0, 2, 1, 3), *again = repacked(rank);
    CHECK(!tmk_profile_merge(rank, again) && errno == EINVAL);
    check_same(tmk_render_json, rank, again, TMK_BY_JOB, 0);
    tmk_profile_free(rank);
    tmk_profile_free(again);
}

static void check_cut_packs_are_refused(void)
{
    struct tmk_profile *rank = plain_rank(0, 2, 2, 3);
    size_t size;
    char *bytes = tmk_profile_pack(rank, &size), error[TMK_ERROR_SIZE];
    while (size--)
        CHECK(!tmk_profile_unpack(bytes, size, error));
    free(bytes);
    tmk_profile_free(rank);
}

int main(void)
{
    for (int job = 0; job < JOBS; job++)
        check_random_job(job);
    check_limits(12, 100, 100, TMK_DETAIL_RANKS);
    check_limits(TMK_MOST_DETAILED_RANKS + 1, 2, 10, TMK_DETAIL_NONE);
    check_rank_counts_once();
    check_cut_packs_are_refused();
    return 0;
}
