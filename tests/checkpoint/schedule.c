/* The checkpoint setting as people type it, and the schedule's promises over a day. */
#include "markers/checkpoint/schedule.h"
#include "tests/check.h"

#define SECOND 1e9

static double parsed(const char *text)
{
    uint64_t ns;
    return tmk_parse_seconds(text, &ns) ? (double)ns / SECOND : -1;
}

static void check_parsing(void)
{
    CHECK_EQUAL(parsed("30"), 30);
    CHECK_EQUAL(parsed(" 0.5s\r\n"), 0.5);
    CHECK_EQUAL(parsed("2 MIN"), 120);
    CHECK_EQUAL(parsed("250ms"), 0.25);
    CHECK_EQUAL(parsed("1h"), 3600);
    CHECK_EQUAL(parsed("1e2"), 100);
    CHECK_EQUAL(parsed("0"), 0);
    CHECK_EQUAL(parsed("Off"), 0);
    CHECK_EQUAL(parsed("1e-12"), 0.001);
    CHECK_EQUAL(parsed("1e300"), 1e9);
    static const char *const wrong[] = {"",    "s",      "-1",  "nan", "inf",
                                        "1,5", "5 days", "1 2", "0x10"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        if (parsed(wrong[i]) != -1)
            FAIL("\"%s\" was accepted", wrong[i]);
}

static void check_day(uint64_t nodes, uint64_t cost)
{
    struct tmk_schedule schedule = {.nodes = nodes};
    uint64_t spent = 0;
    for (uint64_t age = tmk_schedule_first(&schedule); (double)age < 86400 * SECOND;) {
        uint64_t interval = tmk_schedule_next(&schedule, age, cost);
        spent += cost;
        age += interval;
        CHECK_BETWEEN((double)spent / (double)age, 0, 0.001);
        CHECK_BETWEEN((double)nodes / ((double)interval / SECOND), 0, 100);
        if (nodes <= 1000 && cost <= 10000000)
            CHECK_BETWEEN(interval, 0, 60 * SECOND);
    }
}

int main(void)
{
    check_parsing();
    for (uint64_t nodes = 1; nodes <= 10000; nodes *= 10)
        for (uint64_t cost = 10000; cost <= 1000000000; cost *= 10)
            check_day(nodes, cost);

    CHECK_BETWEEN(tmk_schedule_first(&(struct tmk_schedule){.nodes = 1, .phase = 0.9}), 0, 1e8);
    double early = (double)tmk_schedule_first(&(struct tmk_schedule){.nodes = 1001, .phase = 0.1});
    double late = (double)tmk_schedule_first(&(struct tmk_schedule){.nodes = 1001, .phase = 0.9});
    CHECK_BETWEEN(late - early, 7.9 * SECOND, 8.1 * SECOND);
    /* Nodes spread out within a chosen interval, and not beyond it. */
    struct tmk_schedule often = {.interval_ns = 1000000000, .nodes = 5000, .phase = 0.5};
    CHECK_BETWEEN(tmk_schedule_first(&often), 0.5 * SECOND, 0.6 * SECOND);
    /* A slow first checkpoint does not put off the second. */
    uint64_t cost = tmk_schedule_usual_cost(0, 50000000);
    CHECK_BETWEEN(tmk_schedule_next(&(struct tmk_schedule){.nodes = 1}, 0, cost), 0, SECOND);
    struct tmk_schedule chosen = {.interval_ns = 7, .nodes = 1};
    CHECK_EQUAL(tmk_schedule_next(&chosen, 1000000000000, 1000000000), 7);
    return 0;
}
