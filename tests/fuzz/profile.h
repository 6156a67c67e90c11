/* What the two profile harnesses do with a profile that was accepted. */
/* NOLINTBEGIN(bugprone-suspicious-include): these are in the command, not in the library. */
#include "report/diff.c"
#include "report/diff_table.c"
#include "report/html/data.c"
#include "report/html/map.c"
/* NOLINTEND(bugprone-suspicious-include) */
#include "tests/check.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A path to these bytes, valid until the next call. */
static inline const char *as_file(const void *bytes, size_t size)
{
    static int descriptor;
    static char path[32];
    if (!descriptor)
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor = memfd_create("input", 0));
    CHECK(!ftruncate(descriptor, 0) && pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    return path;
}

/* Shows it in every way, and frees it. */
static inline void exercise(struct tmk_profile *profile)
{
    /* Missing ranks are listed one by one, which is slow by right for a huge job. */
    if (!profile || profile->job_size > 10000) {
        tmk_profile_free(profile);
        return;
    }
    struct tmk_buffer out = {};
    for (enum tmk_by by = 0; by < TMK_BY_COUNT; by++) {
        struct tmk_layout layout = {by, 80, 3, true};
        (by % 2 ? tmk_render_csv : tmk_render_table)(&out, profile, &layout);
    }
    tmk_render_json(&out, profile, &(struct tmk_layout){.by = TMK_BY_JOB});

    struct tmk_profile *copy = tmk_profile_new();
    CHECK(tmk_profile_merge(copy, profile));
    struct tmk_diff diff;
    CHECK(tmk_diff_open(&diff, (struct tmk_profile *[]){profile, copy}, (const char *[]){"a", "b"},
                        (struct tmk_diff_limits){}));
    CHECK(!diff.too_slow);
    tmk_diff_table(&out, &diff, 80);
    tmk_put_page_data(&out, &diff.sides[TMK_BEFORE]);
    tmk_diff_close(&diff);
    free(out.bytes);
    tmk_profile_free(copy);
    tmk_profile_free(profile);
}
