/* Builds profiles for the tests of report/, through the interface that the markers use. */
#ifndef TMK_TESTS_REPORT_JOBS_H
#define TMK_TESTS_REPORT_JOBS_H

#include "report/render.h"
#include "report/view.h"
#include "tests/check.h"

#define SECOND UINT64_C(1000000000)
#define LENGTH(array) (sizeof(array) / sizeof *(array))

typedef void renderer(struct tmk_buffer *, const struct tmk_profile *, const struct tmk_layout *);

/* The caller frees it. */
static inline char *rendered(renderer *render, const struct tmk_profile *profile, enum tmk_by by)
{
    struct tmk_buffer out = {};
    render(&out, profile, &(struct tmk_layout){by, TMK_TABLE_WIDTH, SIZE_MAX, true});
    tmk_put_char(&out, '\0');
    CHECK(!out.failed);
    return out.bytes;
}

/* Finds or adds "a/b"; "" is the total. */
static inline int row_at(struct tmk_profile *profile, const char *path)
{
    int row = TMK_TOTAL_ROW;
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        CHECK((row = tmk_profile_row(profile, row, path, length)) > 0);
    }
    return row;
}

static inline void add_column(struct tmk_profile *profile, const char *name, const char *source)
{
    CHECK(tmk_profile_column(profile, &(struct tmk_column){.name = name, .source = source}) >= 0);
}

static inline void record(struct tmk_profile *profile, int thread, const char *path,
                          struct tmk_tally tally)
{
    CHECK(tmk_profile_record(profile, (struct tmk_thread_identity){thread, thread % 2},
                             row_at(profile, path), &tally));
}

static inline struct tmk_profile *closed(struct tmk_profile *profile, int rank, int job_size,
                                         const char *node)
{
    CHECK(tmk_profile_close_rank(
        profile, &(struct tmk_rank_identity){rank, job_size, node, true, true, job_size > 1, 25}));
    return profile;
}

static inline struct tmk_profile *repacked(const struct tmk_profile *profile)
{
    size_t size;
    char error[TMK_ERROR_SIZE];
    void *bytes = tmk_profile_pack(profile, &size);
    CHECK(bytes);
    struct tmk_profile *copy = tmk_profile_unpack(bytes, size, error);
    if (!copy)
        FAIL("%s", error);
    free(bytes);
    return copy;
}

/* Frees `from`. */
static inline void absorb(struct tmk_profile *into, struct tmk_profile *from)
{
    CHECK(tmk_profile_merge(into, from));
    tmk_profile_free(from);
}

/* A job whose every region has declared work and a count, among columns that were not measured, as
 * on a node with no hardware counters. Regions are in groups of ten. */
static inline struct tmk_profile *plain_rank(int rank, int job_size, int threads, int regions)
{
    static const char *const unmeasured[] = {"flops", "flops_dp", "flops_sp", "cycles",
                                             "instructions"};
    struct tmk_profile *profile = tmk_profile_new();
    struct tmk_value values[3 + LENGTH(unmeasured)] = {{0}};
    CHECK(profile);
    add_column(profile, "flops", "declared");
    add_column(profile, "bytes", "declared");
    add_column(profile, "page-faults", "event");
    for (size_t i = 0; i < LENGTH(unmeasured); i++) {
        add_column(profile, unmeasured[i], "hardware");
        values[3 + i].reason = "this machine gives its programs no hardware counters; ask for a "
                               "virtual PMU, or build with tallymark instrument";
    }
    for (int thread = 0; thread < threads; thread++)
        for (int i = -1; i < regions; i++) {
            char path[64] = "";
            if (i >= 0)
                snprintf(path, sizeof path, i % 10 ? "group_%d/kernel_%d" : "group_%d", i / 10, i);
            uint64_t weight = i < 0 ? 2 * (uint64_t)regions + 10 : i % 10 ? 1 : 12;
            uint64_t ns = weight * (1000000 + 997 * (uint64_t)(i + 1 + 31 * rank) % 100000);
            values[0].amount = 2e6 * weight;
            values[1].amount = 8e6 * weight;
            values[2].amount = 3.0 * weight;
            record(profile, thread, path,
                   (struct tmk_tally){100, ns, 2500, ns / 7, 10, 4096, 0, values});
        }
    char node[32];
    snprintf(node, sizeof node, "node%d", rank / 4);
    return closed(profile, rank, job_size, node);
}

#endif
