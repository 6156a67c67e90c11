/* Packed profiles, as ranks and checkpoints hand them over. */
#include "tests/fuzz/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char error[TMK_ERROR_SIZE] = "";
    struct tmk_profile *profile = tmk_profile_unpack(data, size, error);
    CHECK(profile || *error);
    exercise(profile);
    return 0;
}
