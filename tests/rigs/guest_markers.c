/* Marks loops of known length in the arm64 guest.
 * Usage: guest_markers exact | migrate | CALLS INSTRUCTIONS */
#include "tests/rigs/loop.h"

#include <tallymark.h>

[[gnu::noinline]] static void mark(uint64_t length)
{
    tallymark_begin("loop");
    run_instructions(length);
    tallymark_end("loop");
}

static double count_loop(uint64_t length)
{
    static double total;
    double before = total;
    mark(length);
    CHECK_EQUAL(tallymark_read_metric("loop", "instructions", &total), 0);
    return total - before;
}

static void migrate(void)
{
    for (int call = 0; call < 20; call++) {
        tallymark_begin("loop");
        for (int turn = 0; turn < 2; turn++) {
            run_on((call + turn) % 2);
            run_instructions(1000000);
        }
        tallymark_end("loop");
    }
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    if (strcmp(arguments[1], "exact") == 0) {
        check_exact_counts(count_loop);
        print_reads_of(mark);
    } else if (strcmp(arguments[1], "migrate") == 0) {
        migrate();
    } else {
        CHECK(count == 3);
        for (long call = strtol(arguments[1], nullptr, 10); call > 0; call--)
            mark(strtoull(arguments[2], nullptr, 10));
    }
    return 0;
}
