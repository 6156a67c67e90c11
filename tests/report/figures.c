/* Which source gives a row's FLOPs and bytes, and how the parts of a job add up. */
#include "tests/report/jobs.h"

#define VALUES(...)                                                                                \
    .values = (struct tmk_value[]) { __VA_ARGS__ }
#define IS(number) {.amount = (number)}
#define SEEN(number, share)                                                                        \
    {(number), 100 * (share), 100, (share) < 0.99 ? TMK_MARK_LOWER_BOUND : 0, nullptr}
#define NONE {.reason = "not here"}

static struct tmk_profile *with_flops(const char *best, const char *other)
{
    struct tmk_profile *profile = tmk_profile_new();
    add_column(profile, "flops", other);
    add_column(profile, "flops", best);
    return profile;
}

static void add(struct tmk_profile *profile, int thread, const char *path, struct tmk_value best,
                struct tmk_value other)
{
    record(profile, thread, path,
           (struct tmk_tally){.calls = 1, .ns = SECOND, VALUES(other, best)});
}

#define ADD(profile, thread, path, best, other)                                                    \
    add(profile, thread, path, (struct tmk_value)best, (struct tmk_value)other)

static struct tmk_reading flops_of(struct tmk_profile *profile, const char *path)
{
    int row = row_at(profile, path);
    struct tmk_view view;
    CHECK(tmk_view_open(&view, profile));
    struct tmk_reading reading = tmk_read(&view, TMK_FLOPS, row);
    tmk_view_close(&view);
    return reading;
}

#define CHECK_FLOPS(profile, path, amount, source, expected_marks)                                 \
    do {                                                                                           \
        struct tmk_reading reading = flops_of(profile, path);                                      \
        CHECK_EQUAL(reading.value, amount);                                                        \
        CHECK_CONTAINS(tmk_source_name(reading.origins), source);                                  \
        CHECK_EQUAL(reading.marks, expected_marks);                                                \
    } while (0)

static void check_text(renderer *render, struct tmk_profile *profile, enum tmk_by by,
                       const char *part)
{
    char *text = rendered(render, profile, by);
    CHECK_CONTAINS(text, part);
    free(text);
}

static void each_rank_chooses_its_best(void)
{
    struct tmk_profile *job = with_flops("hardware", "declared");
    ADD(job, 0, "both", IS(100), IS(90));
    ADD(job, 0, "first", IS(7), NONE);
    closed(job, 0, 2, "a");
    struct tmk_profile *other = with_flops("hardware", "declared");
    ADD(other, 0, "both", NONE, IS(90));
    ADD(other, 0, "first", NONE, NONE);
    ADD(other, 0, "neither", NONE, NONE);
    absorb(job, closed(other, 1, 2, "b"));
    CHECK_FLOPS(job, "both", 190, "mixed", 0);
    CHECK_FLOPS(job, "first", 7, "hardware", TMK_MARK_INCOMPLETE);
    CHECK(isnan(flops_of(job, "neither").value));
    CHECK_CONTAINS(flops_of(job, "neither").reason, "not here");
    check_text(tmk_render_table, job, TMK_BY_JOB, "1/2 ranks");
    check_text(tmk_render_json, job, TMK_BY_JOB, "\"declared\": {\"value\": 180}");
    tmk_profile_free(job);
}

static void declared_work_fills_only_the_gap(void)
{
    struct tmk_profile *rank = with_flops("instrumented", "declared");
    add(rank, 0, "solve", (struct tmk_value){1100, 200, 300, TMK_MARK_LOWER_BOUND, nullptr},
        (struct tmk_value)IS(6200));
    ADD(rank, 0, "solve/blas", SEEN(0, 0), IS(5000));
    ADD(rank, 0, "solve/overstated", SEEN(1000, 1), IS(1200));
    ADD(rank, 0, "calls-blas", SEEN(10, 0.05), IS(5000));
    ADD(rank, 0, "waits", SEEN(1000, 0.5), IS(1000));
    add(rank, 0, "unknown", (struct tmk_value){10, 5, 5, TMK_MARK_LOWER_BOUND, nullptr},
        (struct tmk_value)NONE);
    ADD(rank, 0, "libm", SEEN(10, 0.25), NONE);
    closed(rank, 0, 1, "a");
    CHECK_FLOPS(rank, "solve/blas", 5000, "declared", 0);
    CHECK_FLOPS(rank, "solve/overstated", 1000, "instrumented", 0);
    CHECK_FLOPS(rank, "solve", 100 + 5000 + 1000, "mixed", 0);
    CHECK_FLOPS(rank, "calls-blas", 5000, "declared", 0);
    CHECK_FLOPS(rank, "waits", 1000, "instrumented", TMK_MARK_LOWER_BOUND);
    CHECK_FLOPS(rank, "libm", 10, "instrumented", TMK_MARK_LOWER_BOUND);
    CHECK(isnan(flops_of(rank, "unknown").coverage));
    CHECK_EQUAL(flops_of(rank, "libm").coverage, 0.25);
    tmk_profile_free(rank);
}

static void a_parent_holds_its_children(void)
{
    struct tmk_profile *rank = with_flops("hardware", "declared");
    struct tmk_value scaled = {90, 1, 2, TMK_MARK_SCALED, nullptr}, none = NONE;
    add(rank, 0, "noisy", scaled, none);
    add(rank, 0, "noisy/x", scaled, none);
    add(rank, 0, "noisy/y", scaled, none);
    ADD(rank, 0, "first", IS(5), NONE);
    record(
        rank, 0, "first/outlives",
        (struct tmk_tally){.calls = 1, .ns = 9, .flags = TMK_ROW_OVERLAPPED, VALUES(NONE, IS(50))});
    closed(rank, 0, 1, "a");
    CHECK_FLOPS(rank, "noisy", 180, "hardware", TMK_MARK_SCALED);
    CHECK_FLOPS(rank, "first", 5, "hardware", 0);
    CHECK_FLOPS(rank, "first/outlives", 50, "hardware", 0);
    tmk_profile_free(rank);
}

static void threads_add_up_and_say_what_is_missing(void)
{
    struct tmk_profile *rank = with_flops("hardware", "declared");
    ADD(rank, 0, "counted", IS(1), NONE);
    ADD(rank, 1, "counted", NONE, NONE);
    ADD(rank, 0, "declared", NONE, IS(8));
    ADD(rank, 1, "declared", NONE, NONE);
    record(rank, 0, "stray",
           (struct tmk_tally){.flags = TMK_ROW_UNMATCHED_END, VALUES(IS(0), IS(0))});
    closed(rank, 0, 1, "a");
    CHECK_FLOPS(rank, "counted", 1, "hardware", TMK_MARK_INCOMPLETE);
    CHECK_FLOPS(rank, "declared", 8, "declared", 0);
    CHECK(isnan(flops_of(rank, "stray").value));
    check_text(tmk_render_table, rank, TMK_BY_JOB, "1/2 threads");
    tmk_profile_free(rank);
}

static void loads_and_stores_are_not_dram_traffic(void)
{
    struct tmk_profile *rank = tmk_profile_new();
    add_column(rank, "flops", "instrumented");
    add_column(rank, "bytes", "instrumented");
    record(rank, 0, "", (struct tmk_tally){.calls = 1, .ns = SECOND, VALUES(IS(1e9), IS(9e9))});
    closed(rank, 0, 1, "a");
    rank->has_ceilings = true;
    rank->ceilings = (struct tmk_ceilings){.all_cores = {50e9, 100e9, 90e9, 45e9, 20e9, 10e9}};
    check_text(tmk_render_table, rank, TMK_BY_JOB, "memory 10% of L1");
    renderer *const formats[] = {tmk_render_table, tmk_render_csv, tmk_render_json};
    for (size_t i = 0; i < LENGTH(formats); i++)
        check_text(formats[i], rank, TMK_BY_JOB, "loads and stores, not DRAM traffic");
    tmk_profile_free(rank);
}

static bool check_socket(void *seen, const struct tmk_part *part, const struct tmk_profile *profile)
{
    struct tmk_view view;
    CHECK(tmk_view_open(&view, profile));
    CHECK_EQUAL(part->socket, *(int *)seen);
    ++*(int *)seen;
    CHECK_EQUAL(tmk_rate(&view, TMK_BYTES, TMK_TOTAL_ROW).value, part->socket ? 35 : 15);
    tmk_view_close(&view);
    return true;
}

static void traffic_belongs_to_the_socket_that_metered_it(void)
{
    struct tmk_profile *rank = tmk_profile_new();
    add_column(rank, "bytes", "uncore");
    add_column(rank, "bytes@0", "uncore");
    add_column(rank, "bytes@1", "uncore");
    record(rank, 0, "",
           (struct tmk_tally){.calls = 1, .ns = 2 * SECOND, VALUES(IS(100), IS(30), IS(70))});
    int seen = 0;
    CHECK(tmk_each_part(closed(rank, 0, 1, "a"), TMK_BY_SOCKET, check_socket, &seen));
    CHECK_EQUAL(seen, 2);
    tmk_profile_free(rank);
}

static void processes_join_into_one_rank(bool concurrent)
{
    struct tmk_profile *process = with_flops("hardware", "declared");
    ADD(process, 0, "", IS(11), NONE);
    ADD(process, 0, "work", IS(10), NONE);
    CHECK_EQUAL(tmk_profile_total(closed(process, 0, 1, "a"), "flops", "hardware").amount, 11);
    struct tmk_profile *rank = with_flops("hardware", "declared");
    ADD(rank, 0, "", IS(25), NONE);
    int next = tmk_profile_add_process(rank, process, 0);
    CHECK(tmk_profile_add_process(rank, process, concurrent ? next : 0) > 0);
    closed(rank, 0, 1, "a");
    CHECK_FLOPS(rank, "", 25, "hardware", 0);
    CHECK_FLOPS(rank, "work", 20, "hardware", 0);
    int work = row_at(rank, "work");
    CHECK_EQUAL(rank->rows[work].totals.time.max_ns, concurrent ? SECOND : 2 * SECOND);
    tmk_profile_free(process);
    tmk_profile_free(rank);
}

static void absent_ranks_are_named(void)
{
    struct tmk_profile *job = plain_rank(0, 6, 1, 1), *off = tmk_profile_new();
    CHECK(
        tmk_profile_close_rank(off, &(struct tmk_rank_identity){1, 6, "a", true, false, false, 0}));
    absorb(job, off);
    absorb(job, plain_rank(4, 6, 1, 1));
    check_text(tmk_render_table, job, TMK_BY_JOB, "incomplete. It is missing ranks 2-3, 5.");
    check_text(tmk_render_table, job, TMK_BY_JOB, "Measuring was off on rank 1.");
    check_text(tmk_render_json, job, TMK_BY_JOB, "\"complete\": false, \"missing_ranks\": [2,3,5]");
    tmk_profile_free(job);
}

int main(void)
{
    each_rank_chooses_its_best();
    declared_work_fills_only_the_gap();
    a_parent_holds_its_children();
    threads_add_up_and_say_what_is_missing();
    loads_and_stores_are_not_dram_traffic();
    traffic_belongs_to_the_socket_that_metered_it();
    processes_join_into_one_rank(false);
    processes_join_into_one_rank(true);
    absent_ranks_are_named();
    return 0;
}
