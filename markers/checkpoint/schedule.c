#include "markers/checkpoint/schedule.h"

#include "component/text.h"
#include "report/store.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

constexpr uint64_t MILLISECOND = 1'000'000;
constexpr uint64_t FIRST_NS = 50 * MILLISECOND;
constexpr uint64_t BEFORE_MPI_NS =
    1000 * MILLISECOND; /* or each rank would start with a file of its own */
constexpr uint64_t SHORTEST_NS = MILLISECOND;
constexpr uint64_t USUAL_NS = 60000 * MILLISECOND;
constexpr uint64_t PER_NODE_NS = 10 * MILLISECOND; /* a job makes at most 100 files a second */
constexpr uint64_t TYPICAL_COST_NS = MILLISECOND / 4;
constexpr double LONGEST_S = 1e9;

enum {
    AGE_SHARE = 4,    /* a young job that is killed loses at most a fifth of its run */
    COST_SHARE = 2000 /* checkpoints stay under 0.1%, also when one costs more than the last */
};

bool tmk_parse_seconds(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1}, {"sec", 1}, {"min", 60}, {"m", 60}, {"h", 3600}, {"", 1}};
    char copy[64];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;
    char *number = tmk_trim(copy);
    if (!strcasecmp(number, "off") || !strcasecmp(number, "no") || !strcasecmp(number, "false")) {
        *ns = 0;
        return true;
    }
    char *unit = number + strspn(number, "0123456789.eE+- ");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcasecmp(unit, units[i].name) != 0)
            continue;
        double amount;
        *unit = '\0';
        if (!tmk_parse_real(tmk_trim(number), &amount) || amount < 0)
            return false;
        double seconds = amount * units[i].seconds;
        *ns = (uint64_t)((seconds < LONGEST_S ? seconds : LONGEST_S) * 1e9);
        if (amount > 0 && *ns < SHORTEST_NS)
            *ns = SHORTEST_NS;
        return true;
    }
    return false;
}

uint64_t tmk_schedule_first(const struct tmk_schedule *schedule)
{
    if (schedule->may_join_job)
        return schedule->interval_ns ? TMK_MIN(schedule->interval_ns, BEFORE_MPI_NS)
                                     : BEFORE_MPI_NS;
    uint64_t spread = (schedule->nodes - 1) * PER_NODE_NS;
    if (schedule->interval_ns)
        spread = TMK_MIN(spread, schedule->interval_ns);
    uint64_t stagger = (uint64_t)(schedule->phase * (double)spread);
    return (schedule->interval_ns ? TMK_MIN(schedule->interval_ns, FIRST_NS) : FIRST_NS) + stagger;
}

/* One dear checkpoint, such as the first with its discovery of the machine, leaves no long gap. */
uint64_t tmk_schedule_usual_cost(uint64_t previous_ns, uint64_t latest_ns)
{
    uint64_t before_ns = previous_ns ? previous_ns : TYPICAL_COST_NS;
    return TMK_MIN(before_ns, latest_ns);
}

uint64_t tmk_schedule_next(const struct tmk_schedule *schedule, uint64_t age_ns, uint64_t cost_ns)
{
    if (schedule->interval_ns)
        return schedule->interval_ns;
    uint64_t by_age = TMK_MIN(age_ns / AGE_SHARE, USUAL_NS);
    uint64_t by_cost = TMK_MAX(cost_ns * COST_SHARE, schedule->nodes * PER_NODE_NS);
    return TMK_MAX(by_age, by_cost);
}
