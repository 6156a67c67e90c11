#include "tools/peak/search.h"

#include "component/clock.h"

#include <unistd.h>

/* Which mix of loads and stores is fastest differs between levels and between CPUs. */
static const struct tmk_pattern patterns[] = {
    {"load", TMK_SWEEP_READ, 1, 8},      {"load, 3 arrays", TMK_SWEEP_READ_THREE, 3, 24},
    {"update", TMK_SWEEP_UPDATE, 1, 16}, {"daxpy", TMK_SWEEP_TRIAD, 2, 24},
    {"triad", TMK_SWEEP_TRIAD, 3, 24},   {"streaming triad", TMK_SWEEP_STREAMING, 3, 24}};

enum { PATTERNS = sizeof patterns / sizeof *patterns, MAX_TRIALS = TMK_CEILING_COUNT * PATTERNS };

static bool all_can_measure(const struct tmk_seats *seats, enum tmk_ceiling level)
{
    for (int i = 0; i < seats->count; i++)
        if (!seats->items[i].bytes[level])
            return false;
    return true;
}

static size_t list_trials(const struct tmk_seats *seats, struct tmk_trial trials[MAX_TRIALS])
{
    const struct tmk_instruction_set *const *sets = tmk_instruction_sets();
    size_t count = 0;
    /* The runner-up wins where the widest vectors have half the units or a slower clock. */
    for (int i = 0; i < 2 && sets[i]; i++) {
        trials[count++] = (struct tmk_trial){TMK_CEILING_FLOPS_DP, sets[i], nullptr, 0};
        trials[count++] = (struct tmk_trial){TMK_CEILING_FLOPS_SP, sets[i], nullptr, 0};
    }
    for (int level = TMK_CEILING_L1; level <= TMK_CEILING_MEMORY; level++)
        for (int i = 0; i < PATTERNS && all_can_measure(seats, level); i++)
            if (level == TMK_CEILING_MEMORY || patterns[i].sweep != TMK_SWEEP_STREAMING)
                trials[count++] = (struct tmk_trial){level, sets[0], &patterns[i], 0};
    return count;
}

/* A terminal gets one line that changes; a log gets one that grows. */
static void show_progress(int cores, double done, int *shown)
{
    int percent = done < 1 ? (int)(done * 100) : 100;
    bool is_terminal = isatty(STDERR_FILENO);
    if (!is_terminal)
        percent -= percent % 25;
    if (percent == *shown)
        return;
    if (is_terminal || *shown < 0)
        fprintf(stderr, "%sMeasuring %d core%s:", is_terminal ? "\r" : "", cores,
                cores == 1 ? "" : "s");
    fprintf(stderr, " %d%%", *shown = percent);
}

void tmk_search_ceilings(hwloc_topology_t topology, const struct tmk_seats *seats, double seconds,
                         struct tmk_record records[TMK_CEILING_COUNT])
{
    struct tmk_trial trials[MAX_TRIALS];
    size_t count = list_trials(seats, trials);
    uint64_t start = tmk_monotonic_ns();
    int shown = -1;
    show_progress(seats->count, 0, &shown);
    struct tmk_team *team = tmk_team_start(topology, seats);
    /* In rounds, so that a burst of noise costs every kernel a few samples and none of them all. */
    for (double done = 0; done < 2;) {
        for (struct tmk_trial *trial = trials; trial < trials + count; trial++) {
            struct tmk_sample sample = tmk_team_run(team, trial);
            if (sample.rate > records[trial->ceiling].sample.rate)
                records[trial->ceiling] = (struct tmk_record){
                    sample, trial->pattern ? trial->pattern->name : trial->set->name};
            trial->round++;
        }
        done = (double)(tmk_monotonic_ns() - start) * 1e-9 / seconds;
        show_progress(seats->count, done, &shown);
        bool is_disturbed = false;
        for (int i = 0; i < TMK_CEILING_COUNT; i++)
            is_disturbed |= records[i].sample.is_disturbed;
        if (done >= 1 && !is_disturbed)
            break;
    }
    tmk_team_stop(team);
    fputc('\n', stderr);
}
