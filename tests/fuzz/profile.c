/* Saved profiles, and the file of ceilings. */
#include "tests/fuzz/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char error[TMK_ERROR_SIZE] = "";
    const char *path = as_file(data, size);
    struct tmk_profile *profile = tmk_profile_load(path, error);
    CHECK(profile || *error);
    if (!profile)
        tmk_ceilings_load(&(struct tmk_ceilings){}, path, error);
    exercise(profile);
    return 0;
}
