/* Assigns events to counters as Linux does: the most constrained event first, fixed before
 * general. */
#include "tests/rigs/node/kernel.h"

int sim_group_of(struct sim_event *leader, bool enabled_only, struct sim_event **members)
{
    int count = 0;
    for (struct sim_event *event = leader; event; event = event->next)
        if (event->leader == leader && (event->enabled || !enabled_only))
            members[count++] = event;
    return count;
}

/* A core has two response registers; events with the same mask share one. */
static bool response_registers_suffice(struct sim_event *const *events, int count)
{
    uint64_t masks[2];
    int used = 0;
    for (int i = 0; i < count; i++) {
        uint64_t mask = events[i]->selector.config1;
        if (!sim_is_offcore(&events[i]->selector) || (used > 0 && masks[0] == mask) ||
            (used > 1 && masks[1] == mask))
            continue;
        if (used == 2)
            return false;
        masks[used++] = mask;
    }
    return true;
}

static int choose(uint64_t free_counters)
{
    if (free_counters >> SIM_FIXED)
        return SIM_FIXED + __builtin_ctzll(free_counters >> SIM_FIXED);
    return free_counters ? __builtin_ctzll(free_counters) : SIM_OFF_PMU;
}

bool sim_place(struct sim_event *const *events, int count, bool alone, unsigned shift,
               int *counters)
{
    const struct sim_core *core = &sim_model->cores[events[0]->core];
    /* Before Ice Lake, a core's eight counters are split between its threads. */
    int general = core->general == 4 && !sim_settings.smt ? 8 : core->general;
    int taken = alone ? 0 : sim_settings.taken;
    if (!alone && sim_settings.watchdog && !core->fixed)
        taken++;
    uint64_t all = (1ULL << general) - 1, used = all & ~(all >> taken);
    if (!alone && sim_settings.watchdog && core->fixed)
        used |= 1ULL << (SIM_FIXED + (sim_model->vendor == SIM_INTEL));

    for (int weight = 1; weight <= general + 1; weight++)
        for (int turn = 0; turn < count; turn++) {
            int i = (int)((turn + shift) % count);
            const struct sim_selector *selector = &events[i]->selector;
            /* IBS has registers of its own, here an otherwise unused counter. */
            uint64_t usable = events[i]->is_ibs
                                  ? 1ULL << 63
                                  : sim_usable_counters(selector, general, core->fixed);
            if (__builtin_popcountll(usable) != weight)
                continue;
            bool paired = sim_is_paired(selector);
            counters[i] = choose(usable & ~used & ~(paired ? used >> 1 : 0));
            if (counters[i] == SIM_OFF_PMU)
                return false;
            used |= (paired ? 3ULL : 1ULL) << counters[i];
        }
    return response_registers_suffice(events, count);
}
