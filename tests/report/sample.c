/* Saves the profiles that the shell tests read: sample KIND FILE [NUMBER].
 *
 * solver   4 ranks of 2 threads on 2 nodes, with every feature; NUMBER is the percentage by which
 *          its stencil is slower. All its figures follow from the table below.
 * names    one region for each awkward name, and a path 1,000 deep
 * large    NUMBER regions on 4 ranks */
#include "tests/report/jobs.h"

#include <locale.h>

static const struct region {
    const char *path;
    uint64_t calls, ms, ms_per_rank, mpi_ms; /* each rank takes ms_per_rank more than the last */
    double gflops, gbytes;                   /* on each of a rank's threads */
} solver[] = {
    {"", 1, 10000, 0, 2500, 100, 60},       {"setup", 1, 500, 0, 0, 0, 0.5},
    {"step", 100, 9000, 0, 2400, 100, 59},  {"step/stencil", 100, 3400, 200, 0, 20, 48},
    {"step/dense", 100, 2000, 0, 0, 80, 2}, {"step/halo", 200, 3000, 0, 2400, 0, 1},
    {"tiny", 100000, 5, 0, 0, 0, 0},
};

static void add_hotspots(struct tmk_profile *profile)
{
    const struct tmk_samples sites[] = {
        {"memory", "smooth", "stencil.f90", 42, "u_old", "DRAM", 75, 75 * 300},
        {"memory", "smooth", "stencil.f90", 44, "u_new", "L2", 20, 20 * 14},
        {"memory", "memcpy", nullptr, 0, "[stack]", "L1", 5, 5 * 4}};
    for (size_t i = 0; i < LENGTH(sites); i++)
        CHECK(tmk_profile_add_samples(profile, row_at(profile, "step/stencil"), &sites[i]));
    CHECK(tmk_profile_lose_samples(profile, "memory", 2));
}

static struct tmk_profile *solver_rank(int rank, int slower)
{
    static const struct tmk_column columns[] = {
        {"flops", "hardware", "FLOP", "operations", "event=0x03,umask=0x0f", nullptr, nullptr, 0},
        {"bytes", "uncore", "bytes", "memory traffic", "64 * cas_count", nullptr, nullptr, 0},
        {"page-faults", "event", "", "page faults", nullptr, nullptr, nullptr, 0},
        {"energy_package", "uncore", "J", "energy", nullptr, nullptr, nullptr, 0},
        {"efficiency", "uncore", "GFLOP/J", "work for energy", nullptr, "flops", "energy_package",
         1e-9},
        {"cycles", "hardware", "", "cycles", nullptr, nullptr, nullptr, 0}};
    struct tmk_profile *profile = tmk_profile_new();
    for (size_t i = 0; i < LENGTH(columns); i++)
        CHECK(tmk_profile_column(profile, &columns[i]) == (int)i);
    for (int thread = 0; thread < 2; thread++)
        for (const struct region *r = solver; r < solver + LENGTH(solver); r++) {
            struct tmk_value values[LENGTH(columns)] = {
                {.amount = r->gflops * 1e9},
                {.amount = r->gbytes * 1e9},
                {.amount = r->calls, .reason = rank == 3 ? "too many open files" : nullptr},
                {.amount = r->ms / 50.0},
                {.amount = 0},
                {.reason = "no counter was free; turn the NMI watchdog off"}};
            uint64_t ns = (r->ms + rank * r->ms_per_rank) * 1000000;
            ns += r->ms_per_rank ? ns / 100 * slower : 0;
            struct tmk_tally worker = {.ns = ns / 2, .values = values};
            struct tmk_tally first = {
                r->calls,         ns, 25 * r->calls, r->mpi_ms * 1000000, r->mpi_ms,
                r->mpi_ms * 1000, 0,  values};
            record(profile, thread, r->path, thread ? worker : first);
        }
    record(profile, 0, "stray", (struct tmk_tally){.flags = TMK_ROW_UNMATCHED_END});
    add_hotspots(profile);
    CHECK(tmk_profile_describe(profile, "command", "./solver 400"));
    CHECK(tmk_profile_describe(profile, "cpu", "Example CPU 9000"));
    CHECK(tmk_profile_describe(profile, "date", "2027-01-02T10:00:00Z"));
    CHECK(tmk_profile_note(profile, "there is no event 'cylces'; the nearest is 'cycles'"));
    return closed(profile, rank, 4, rank < 2 ? "node9" : "node10");
}

static struct tmk_profile *awkward_names(void)
{
    static char long_name[65537];
    const char *names[] = {"a b",
                           " a",
                           "a ",
                           "a,b",
                           "a\"b",
                           "a\nb",
                           "a\\nb",
                           "a/b",
                           "=1+2",
                           "'=1+2",
                           "NA",
                           "(total)",
                           "\xff",
                           "\\xff",
                           "\xee\xbf\xbf",
                           "\xc3\xa9t\xc3\xa9",
                           "\x1b[31mred",
                           "%s%n",
                           "</script><img src=x onerror=\"document.title='hacked'\">",
                           "@DATA@",
                           long_name};
    memset(long_name, 'x', sizeof long_name - 1);
    struct tmk_profile *profile = tmk_profile_new();
    struct tmk_thread_identity thread = {0, 0};
    struct tmk_tally tally = {.calls = 1, .ns = SECOND};
    record(profile, 0, "", (struct tmk_tally){.calls = 1, .ns = 100 * SECOND});
    for (size_t i = 0; i < LENGTH(names); i++) {
        int row = tmk_profile_row(profile, TMK_TOTAL_ROW, names[i], strlen(names[i]));
        CHECK(tmk_profile_record(profile, thread, row, &tally));
    }
    CHECK(tmk_profile_record(profile, thread, tmk_profile_row(profile, 0, "a\0b", 3), &tally));
    for (int depth = 0, row = TMK_TOTAL_ROW; depth < 1000; depth++)
        CHECK(tmk_profile_record(profile, thread, row = tmk_profile_row(profile, row, "d", 1),
                                 &tally));
    CHECK(tmk_profile_describe(profile, "command", "./a.out \x1b]0;\xfe\a <b>"));
    return closed(profile, 0, 1, "node");
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3 && setlocale(LC_ALL, ""));
    int number = argc > 3 ? (int)strtol(argv[3], nullptr, 10) : 0;
    bool names = !strcmp(argv[1], "names"), large = !strcmp(argv[1], "large");
    struct tmk_profile *job = names ? awkward_names() : tmk_profile_new();
    for (int rank = 0; !names && rank < 4; rank++)
        absorb(job, large ? plain_rank(rank, 4, 1, number) : solver_rank(rank, number));
    char error[TMK_ERROR_SIZE];
    if (!tmk_profile_save(job, argv[2], true, error))
        FAIL("%s", error);
    CHECK(tmk_profile_print(job, stdout));
    tmk_profile_free(job);
    return 0;
}
