/* Overflow callbacks, from the counters and from PAPI's timer. */
#include "tallymark_test.h"

static volatile long calls[2];
static volatile int without_address;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)context;
    int index, count = 1;
    if (PAPI_get_overflow_event_index(set, vector, &index, &count) == PAPI_OK && count == 1)
        calls[index]++;
    without_address |= !address;
}

static long calls_over(int set, long pages, int index)
{
    calls[0] = calls[1] = 0;
    count_over(set, pages);
    EXPECT(calls[!index], 0);
    return calls[index];
}

int main(int argc, char **argv)
{
    tests_quiet(argc, argv);
    start_papi();
    int faults, clock, set = set_of(CLOCK);
    OK(PAPI_event_name_to_code(CLOCK, &clock));
    OK(PAPI_event_name_to_code(FAULTS, &faults));
    OK(PAPI_add_event(set, faults));

    OK(PAPI_overflow(set, faults, 200, 0, on_overflow));
    touch_pages(1000);
    EXPECT(calls[1], 0);
    EXPECT(calls_over(set, 2100, 1), 10);
    EXPECT(calls_over(set, 2150, 1), 10);
    OK(PAPI_remove_event(set, clock));
    EXPECT(calls_over(set, 1100, 0), 5);
    EXPECT_FAULTS(count_over(set, 1100), 1100);
    OK(PAPI_overflow(set, faults, 0, 0, on_overflow));
    EXPECT(calls_over(set, 1100, 0), 0);

    OK(PAPI_overflow(set, faults, 200, PAPI_OVERFLOW_FORCE_SW, on_overflow));
    OK(PAPI_start(set));
    for (int round = 0; round < 1000 && calls[0] < 3; round++)
        touch_pages(1000);
    OK(PAPI_stop(set, NULL));
    EXPECT(calls[0] >= 3, 1);
    EXPECT(without_address, 0);
    destroy(set);
    test_pass(__FILE__);
    return 0;
}
