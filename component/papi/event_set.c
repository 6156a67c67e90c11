#include "component/papi/event_set.h"

#include "component/clock.h"
#include "component/descriptors.h"
#include "component/papi/catalog.h"
#include "component/papi/overflow.h"
#include "component/reader.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One term of an event's sum. The first five members serve reads that need no scaling. Those use
 * integers alone, which also keeps them out of the FLOPs being counted. */
struct term {
    const uint64_t *word;
    uint64_t baseline;
    uint64_t whole_weight;
    uint64_t carry; /* all ones if the term adds to the one before */
    long long *value;

    struct tmk_papi_term written;
    size_t metric;
};

struct tallymark_set {
    struct tmk_reader *reader;
    uint64_t *words;
    const uint64_t *guard; /* reads are plain while this equals the baseline */
    uint64_t guard_baseline;
    struct term *terms, *terms_end;
    const void *owner;
    unsigned forks;
    bool is_plain, allows_scaling, told_of_loss;

    struct tmk_plan *plan;
    struct tmk_target target;
    uint64_t *baselines;
    long long values[TALLYMARK_SET_CAPACITY];
    struct overflow {
        long long period;
        int signal, descriptor;
    } overflows[TALLYMARK_SET_CAPACITY];
};

#define FOR_EACH_TERM(term, set)                                                                   \
    for (struct term *term = (set)->terms; term != (set)->terms_end; term++)

static unsigned forks;
static void count_fork(void) { forks++; }

static void start_once(void)
{
    tmk_clock_start();
    pthread_atfork(NULL, NULL, count_fork);
}

static inline const void *this_thread(void)
{
#ifdef __aarch64__
    return __builtin_thread_pointer();
#else
    return (const void *)pthread_self();
#endif
}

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
    char *events = NULL;
    size_t size;
    FILE *list = open_memstream(&events, &size);
    if (!list)
        return no_memory();
    fputs(set->terms ? "" : "none", list);
    FOR_EACH_TERM(term, set)
    fprintf(list, "%s%s", term == set->terms ? "" : ",", term->written.event);
    set->plan = fclose(list) == 0 ? tmk_papi_plan(events) : NULL;
    free(events);
    if (!set->plan)
        return no_memory();
    FOR_EACH_TERM(term, set)
    {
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

static bool find_plain_form(struct tallymark_set *set)
{
    set->guard = &set->guard_baseline;
    FOR_EACH_TERM(term, set)
    {
        struct tmk_plain form;
        if (!tmk_reader_plain(set->reader, term->metric, &form))
            return false;
        double weight = form.factor * term->written.weight;
        const uint64_t *guard = form.guard == TMK_NO_GUARD ? set->guard : &set->words[form.guard];
        if (weight != floor(weight) || fabs(weight) > UINT32_MAX ||
            (set->guard != &set->guard_baseline && set->guard != guard))
            return false;
        term->word = &set->words[form.word];
        term->whole_weight = (uint64_t)(int64_t)weight;
        set->guard = guard;
    }
    return true;
}

static int open_reader(struct tallymark_set *set)
{
    memset(set->words, 0, 3 * tmk_plan_width(set->plan) * sizeof *set->words);
    set->owner = this_thread();
    set->forks = forks;
    if (!(set->reader = tmk_reader_open(set->plan, set->target)))
        return no_memory();
    set->is_plain = find_plain_form(set);
    FOR_EACH_TERM(term, set)
    {
        struct tmk_figure at_rest = tmk_reader_evaluate(set->reader, term->metric, set->words);
        if (at_rest.reason || at_rest.doubts & TMK_DOUBT_INCOMPLETE)
            return tmk_papi_fail(TALLYMARK_REFUSED, "%s: %s", term->written.event,
                                 at_rest.reason ? at_rest.reason
                                                : "some of its boxes cannot be read; see tallymark "
                                                  "info, and add the others with :box=");
    }
    return TALLYMARK_OK;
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    struct tallymark_set *set = calloc(1, sizeof *set);
    if (!set)
        return no_memory();
    set->target = target_of(options);
    set->allows_scaling = options->multiplex;
    for (int position = 0; position < TALLYMARK_SET_CAPACITY; position++)
        set->overflows[position].descriptor = -1;
    int status = gather_terms(set, codes, count);
    if (status < 0 || (status = make_plan(set)) < 0 || (status = open_reader(set)) < 0) {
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

static void close_reader(struct tallymark_set *set)
{
    end_overflows(set);
    if (set->forks == forks)
        tmk_reader_close(set->reader);
    else
        tmk_reader_abandon(set->reader);
    set->reader = NULL;
}

void tmk_set_close(struct tallymark_set *set)
{
    close_reader(set);
    if (set->plan)
        tmk_plan_free(set->plan);
    free(set->words);
    free(set->terms);
    free(set);
}

static void take_baselines(struct tallymark_set *set, const uint64_t *words)
{
    memcpy(set->baselines, words, tmk_plan_width(set->plan) * sizeof *words);
    set->told_of_loss = false;
    if (!set->is_plain)
        return;
    FOR_EACH_TERM(term, set)
    term->baseline = words[term->word - set->words];
    if (set->guard != &set->guard_baseline)
        set->guard_baseline = words[set->guard - set->words];
}

/* A forked child lacks the parent's mapped pages, and must leave its counters alone. It counts for
 * itself from here on. */
static int follow_fork(struct tallymark_set *set)
{
    if (set->forks == forks && set->reader)
        return TALLYMARK_OK;
    close_reader(set);
    int status = open_reader(set);
    if (status < 0) {
        close_reader(set);
        set->is_plain = false;
        return status;
    }
    tmk_reader_read(set->reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, set->words);
    take_baselines(set, set->words);
    return TALLYMARK_OK;
}

/* Another thread must not read the hardware, which holds its own counts. */
static uint64_t *take_reading(struct tallymark_set *set)
{
    if (set->owner == this_thread()) {
        tmk_reader_read(set->reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, set->words);
        return set->words;
    }
    uint64_t *spare = set->baselines + tmk_plan_width(set->plan);
    tmk_reader_peek(set->reader, spare);
    return spare;
}

int tmk_set_reset(struct tallymark_set *set)
{
    int status = follow_fork(set);
    if (status == TALLYMARK_OK)
        take_baselines(set, take_reading(set));
    return status;
}

static const struct term *term_at(const struct tallymark_set *set, int position)
{
    FOR_EACH_TERM(term, set)
    if (term->value == &set->values[position])
        return term;
    return NULL;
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
    int status = follow_fork(set);
    struct overflow *overflows = set->overflows, *end = overflows + TALLYMARK_SET_CAPACITY;
    for (struct overflow *each = overflows; status >= 0 && each != end; each++)
        if (each->period && (status = open_overflow(set, (int)(each - overflows), *each)) >= 0)
            each->descriptor = status;
    if (status < 0)
        return status;
    tmk_reader_pause(set->reader, false);
    take_baselines(set, take_reading(set));
    for (struct overflow *each = overflows; each != end; each++)
        if (each->period)
            tmk_overflow_start(each->descriptor);
    return TALLYMARK_OK;
}

int tmk_set_stop(struct tallymark_set *set)
{
    end_overflows(set);
    if (set->forks == forks && set->reader)
        tmk_reader_pause(set->reader, true);
    return TALLYMARK_OK;
}

/* PAPI cannot mark a value, so a loss is an error. It is told once: PAPI_stop reads first, and a
 * set whose every read failed could never be stopped. */
static int judge(struct tallymark_set *set, const struct term *term, struct tmk_figure figure)
{
    unsigned losses = TMK_DOUBT_INCOMPLETE | (set->allows_scaling ? 0 : TMK_DOUBT_SCALED);
    if (!figure.reason && (!(figure.doubts & losses) || set->told_of_loss))
        return TALLYMARK_OK;
    set->told_of_loss = true;
    return tmk_papi_fail(TALLYMARK_LOST, "%s: %s", term->written.event,
                         figure.reason ? figure.reason
                         : figure.doubts & TMK_DOUBT_INCOMPLETE
                             ? "some of its counters could not be read"
                             : "it had to share the hardware with other events, so further reads "
                               "are estimates; PAPI_set_multiplex accepts that from the start");
}

static __attribute__((noinline)) int read_figures(struct tallymark_set *set)
{
    int status = follow_fork(set);
    if (status < 0)
        return status;
    size_t width = tmk_plan_width(set->plan);
    uint64_t *words = take_reading(set), *differences = set->baselines + width;
    for (size_t i = 0; i < width; i++)
        differences[i] = words[i] > set->baselines[i] ? words[i] - set->baselines[i] : 0;
    double sum = 0;
    FOR_EACH_TERM(term, set)
    {
        struct tmk_figure figure = tmk_reader_evaluate(set->reader, term->metric, differences);
        sum = (term->carry ? sum : 0) + term->written.weight * figure.value;
        *term->value = sum > 0 ? llround(sum) : 0;
        status = status < 0 ? status : judge(set, term, figure);
    }
    return status;
}

int tmk_set_read(struct tallymark_set *set, long long **values)
{
    *values = set->values;
    if (!set->is_plain || set->forks != forks || set->owner != this_thread())
        return read_figures(set);
    tmk_reader_read(set->reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, set->words);
    if (*set->guard != set->guard_baseline)
        return read_figures(set);
    uint64_t sum = 0;
    for (const struct term *term = set->terms, *end = set->terms_end; term != end; term++) {
        sum = (sum & term->carry) + term->whole_weight * (*term->word - term->baseline);
        *term->value = (long long)sum;
    }
    return TALLYMARK_OK;
}
