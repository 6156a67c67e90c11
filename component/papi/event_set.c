#include "component/papi/event_set.h"

#include "component/descriptors.h"
#include "component/papi/catalog.h"
#include "component/papi/overflow.h"
#include "component/papi/set_reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int no_memory(void) { return tmk_papi_fail(TALLYMARK_NO_MEMORY, "out of memory"); }

static int gather_terms(struct tallymark_set *set, const int *codes, int count)
{
    size_t term_count = 0;
    for (int position = 0; position < count; position++) {
        struct tmk_papi_definition definition;
        if (codes[position] == TALLYMARK_VACANT)
            continue;
        int status = tmk_papi_define_event(codes[position], &definition);
        if (status < 0)
            return status;
        struct term *terms = reallocarray(set->terms, term_count + definition.count, sizeof *terms);
        if (!terms)
            return no_memory();
        for (size_t i = 0; i < definition.count; i++)
            terms[term_count++] = (struct term){.carry = i ? UINT64_MAX : 0,
                                                .value = &set->values[position],
                                                .written = definition.terms[i]};
        set->terms = terms;
        set->terms_end = terms + term_count;
    }
    return TALLYMARK_OK;
}

static int make_plan(struct tallymark_set *set)
{
    char *events = nullptr;
    size_t size;
    FILE *list = open_memstream(&events, &size);
    if (!list)
        return no_memory();
    fputs(set->terms == set->terms_end ? "none" : "", list);
    for (struct term *term = set->terms; term != set->terms_end; term++)
        fprintf(list, "%s%s", term == set->terms ? "" : ",", term->written.event);
    set->plan = fclose(list) == 0 ? tmk_papi_plan(events) : nullptr;
    free(events);
    if (!set->plan)
        return no_memory();
    for (struct term *term = set->terms; term != set->terms_end; term++) {
        size_t count = tmk_plan_metric_count(set->plan);
        while (term->metric < count &&
               strcmp(tmk_plan_metric(set->plan, term->metric)->name, term->written.event) != 0)
            term->metric++;
        if (term->metric == count)
            return tmk_papi_fail(TALLYMARK_CONFLICT, "the set needs too many counters");
    }
    if (!set->allows_scaling && !tmk_plan_fits(set->plan))
        return tmk_papi_fail(TALLYMARK_CONFLICT, "these events need more hardware counters than "
                                                 "are free; call PAPI_set_multiplex, or add fewer");
    /* The readings, the baselines and their differences. */
    size_t width = tmk_plan_width(set->plan);
    set->words = calloc(3 * width + 1, sizeof *set->words);
    set->baselines = set->words + width;
    return set->words ? TALLYMARK_OK : no_memory();
}

static struct tmk_target target_of(const struct tallymark_options *options)
{
    static const enum tmk_target_kind kinds[] = {[TALLYMARK_THIS_THREAD] = TMK_TARGET_SELF,
                                                 [TALLYMARK_TASK] = TMK_TARGET_TASK,
                                                 [TALLYMARK_CPU] = TMK_TARGET_CPU,
                                                 [TALLYMARK_ALL_CPUS] = TMK_TARGET_ALL_CPUS};
    /* In PAPI's default domain, context switches would otherwise always read 0. */
    unsigned domain = !options->kernel ? TMK_DOMAIN_DEFAULT
                      : options->user  ? TMK_DOMAIN_USER | TMK_DOMAIN_KERNEL
                                       : TMK_DOMAIN_KERNEL;
    return (struct tmk_target){kinds[options->subject], options->id, domain};
}

int tmk_set_open(const int *codes, int count, const struct tallymark_options *options,
                 struct tallymark_set **opened)
{
    struct tallymark_set *set = calloc(1, sizeof *set);
    if (!set)
        return no_memory();
    set->target = target_of(options);
    set->allows_scaling = options->multiplex;
    set->explain = options->explain;
    for (int position = 0; position < TALLYMARK_SET_CAPACITY; position++)
        set->overflows[position].descriptor = -1;
    int status = gather_terms(set, codes, count);
    if (status < 0 || (status = make_plan(set)) < 0 || (status = tmk_set_open_reader(set)) < 0) {
        tmk_set_close(set);
        return status;
    }
    tmk_reader_pause(set->reader, true);
    *opened = set;
    return TALLYMARK_OK;
}

static void end_overflows(struct tallymark_set *set)
{
    for (int position = 0; position < TALLYMARK_SET_CAPACITY; position++) {
        tmk_descriptor_close(set->overflows[position].descriptor);
        set->overflows[position].descriptor = -1;
    }
}

void tmk_set_close(struct tallymark_set *set)
{
    end_overflows(set);
    tmk_set_close_reader(set);
    tmk_plan_free(set->plan);
    free(set->words);
    free(set->terms);
    free(set);
}

static const struct term *term_at(const struct tallymark_set *set, int position)
{
    for (struct term *term = set->terms; term != set->terms_end; term++)
        if (term->value == &set->values[position])
            return term;
    return nullptr;
}

static int open_overflow(const struct tallymark_set *set, int position, struct overflow wanted)
{
    const struct term *term = term_at(set, position);
    if (!term || term->written.weight != 1 || (term + 1 != set->terms_end && term[1].carry) ||
        set->target.kind != TMK_TARGET_SELF)
        return tmk_papi_fail(TALLYMARK_NOT_SAMPLED, "only a single event of the calling thread "
                                                    "interrupts it; use PAPI_OVERFLOW_FORCE_SW");
    return tmk_overflow_open(term->written.event, set->target.domain, wanted.period, wanted.signal);
}

int tmk_set_overflow(struct tallymark_set *set, int position, long long period, int signal)
{
    struct overflow wanted = {period, signal, -1};
    int trial = period ? open_overflow(set, position, wanted) : -1;
    if (period && trial < 0)
        return trial;
    tmk_descriptor_close(trial);
    set->overflows[position] = wanted;
    return TALLYMARK_OK;
}

int tmk_set_overflow_position(const struct tallymark_set *set, int descriptor)
{
    for (int position = 0; position < TALLYMARK_SET_CAPACITY; position++)
        if (set->overflows[position].descriptor == descriptor)
            return position;
    return TALLYMARK_NO_EVENT;
}

int tmk_set_start(struct tallymark_set *set)
{
    int status = tmk_set_follow_fork(set);
    struct overflow *overflows = set->overflows, *end = overflows + TALLYMARK_SET_CAPACITY;
    for (struct overflow *each = overflows; status >= 0 && each != end; each++)
        if (each->period && (status = open_overflow(set, (int)(each - overflows), *each)) >= 0)
            each->descriptor = status;
    if (status < 0) {
        end_overflows(set);
        return status;
    }
    tmk_reader_pause(set->reader, false);
    tmk_set_reset(set);
    for (struct overflow *each = overflows; each != end; each++)
        if (each->period)
            tmk_overflow_start(each->descriptor);
    return TALLYMARK_OK;
}

int tmk_set_stop(struct tallymark_set *set)
{
    end_overflows(set);
    if (tmk_set_follow_fork(set) == TALLYMARK_OK)
        tmk_reader_pause(set->reader, true);
    return TALLYMARK_OK;
}
