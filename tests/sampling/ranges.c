/* Named ranges against a plain array of names, under random overlapping changes. */
#include "markers/sampling/ranges.h"
#include "tests/check.h"

static void agrees_with_an_array(void)
{
    enum { SIZE = 200 };
    static const char *const names[] = {nullptr, "a", "b", "c"};
    const char *expected[SIZE] = {};
    struct tmk_ranges ranges = {};
    uint64_t seed = 1;
    for (int change = 0; change < 3000; change++) {
        struct tmk_range range = {.start = next_random(&seed) % (SIZE - 40)};
        range.end = range.start + next_random(&seed) % (change % 2 ? 40 : 4);
        range.name = names[next_random(&seed) % 4];
        CHECK(tmk_ranges_set(&ranges, range));
        for (uintptr_t address = range.start; address < range.end; address++)
            expected[address] = range.name;
        for (uintptr_t address = 0; address < SIZE; address++)
            CHECK(tmk_ranges_find(&ranges, address) == expected[address]);
    }
    tmk_arena_free(ranges.arena);
}

static void refuses_past_the_limit(void)
{
    struct tmk_ranges ranges = {};
    for (uintptr_t i = 0; i < TMK_MAX_RANGES; i++)
        CHECK(tmk_ranges_set(&ranges, (struct tmk_range){4 * i, 4 * i + 3, "old"}));
    CHECK(!tmk_ranges_set(&ranges, (struct tmk_range){1, 2, "splits one"}));
    CHECK_CONTAINS(tmk_ranges_find(&ranges, 1), "old");
    CHECK(tmk_ranges_set(&ranges, (struct tmk_range){0, 3, "replaces one"}));
    CHECK_CONTAINS(tmk_ranges_find(&ranges, 1), "replaces");
    tmk_arena_free(ranges.arena);
}

int main(void)
{
    agrees_with_an_array();
    refuses_past_the_limit();
    return 0;
}
