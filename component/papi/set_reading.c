/* A read takes the first way that is open: straight from the hardware, integer sums over a reading,
 * or the sources' own evaluation. */
#include "component/papi/set_reading.h"

#include "component/papi/event_set.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

static unsigned forks;
static void count_fork(void) { forks++; }

static void start_once(void)
{
    tmk_clock_start();
    pthread_atfork(nullptr, nullptr, count_fork);
}

static inline const void *this_thread(void)
{
#if defined(__aarch64__) || (defined(__x86_64__) && (__GNUC__ >= 11 || __clang_major__ >= 14))
    return __builtin_thread_pointer();
#else
    return (const void *)pthread_self();
#endif
}

static bool find_plain_form(struct tallymark_set *set)
{
    set->guard = &set->guard_baseline;
    for (struct term *term = set->terms; term != set->terms_end; term++) {
        struct tmk_plain *form = &term->form;
        if (!tmk_reader_plain(set->reader, term->metric, form))
            return false;
        double weight = form->factor * term->written.weight;
        const uint64_t *guard = form->guard == TMK_NO_GUARD ? set->guard : &set->words[form->guard];
        if (weight != floor(weight) || fabs(weight) > UINT32_MAX ||
            (set->guard != &set->guard_baseline && set->guard != guard))
            return false;
        term->word = &set->words[form->word];
        term->whole_weight = (uint64_t)(int64_t)weight;
        set->guard = guard;
    }
    return true;
}

int tmk_set_open_reader(struct tallymark_set *set)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    memset(set->words, 0, 3 * tmk_plan_width(set->plan) * sizeof *set->words);
    set->owner = this_thread();
    set->forks = forks;
    if (!(set->reader = tmk_reader_open(set->plan, set->target)))
        return tmk_papi_fail(TALLYMARK_NO_MEMORY, "out of memory");
    set->is_plain = find_plain_form(set);
    for (struct term *term = set->terms; term != set->terms_end; term++) {
        struct tmk_figure at_rest = tmk_reader_evaluate(set->reader, term->metric, set->words);
        if (at_rest.reason || at_rest.doubts & TMK_DOUBT_INCOMPLETE)
            return tmk_papi_fail(TALLYMARK_REFUSED, "%s: %s", term->written.event,
                                 at_rest.reason ? at_rest.reason
                                                : "some of its boxes cannot be read; see tallymark "
                                                  "info, and add the others with :box=");
    }
    return TALLYMARK_OK;
}

void tmk_set_close_reader(struct tallymark_set *set)
{
    if (set->forks == forks)
        tmk_reader_close(set->reader);
    else
        tmk_reader_abandon(set->reader);
    set->reader = nullptr;
    set->direct_owner = nullptr;
    set->is_plain = false;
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

/* After a plain reading by the owner. If each value is one hardware counter, copies what their
 * pages said, less the baselines. That serves until the kernel next touches them. */
static void prepare_direct_reads(struct tallymark_set *set)
{
    const struct tmk_capture *capture = set->terms ? set->terms->form.capture : nullptr;
    size_t count = 0;
    if (!capture || !capture->anchor.rate.span)
        return;
    for (struct term *term = set->terms; term != set->terms_end; term++) {
        if (count == TMK_GROUP_LIMIT || term->form.capture != capture || term->whole_weight != 1 ||
            term->value != &set->values[count])
            return;
        set->direct.counters[count] = capture->counters[term->form.member];
        set->direct.counters[count++].offset -= term->baseline;
    }
    set->direct.end = set->direct.counters + count;
    set->direct_owner = set->owner;
}

static void take_baselines(struct tallymark_set *set)
{
    set->direct_owner = nullptr;
    const uint64_t *words = take_reading(set);
    memcpy(set->baselines, words, tmk_plan_width(set->plan) * sizeof *words);
    set->told_of_loss = false;
    if (!set->is_plain)
        return;
    for (struct term *term = set->terms; term != set->terms_end; term++)
        term->baseline = words[term->form.word];
    if (set->guard != &set->guard_baseline)
        set->guard_baseline = words[set->guard - set->words];
    if (words == set->words)
        prepare_direct_reads(set);
}

int tmk_set_follow_fork(struct tallymark_set *set)
{
    if (set->forks == forks && set->reader)
        return TALLYMARK_OK;
    tmk_set_close_reader(set);
    int status = tmk_set_open_reader(set);
    if (status < 0)
        tmk_set_close_reader(set);
    else
        take_baselines(set);
    return status;
}

int tmk_set_reset(struct tallymark_set *set)
{
    int status = tmk_set_follow_fork(set);
    if (status == TALLYMARK_OK)
        take_baselines(set);
    return status;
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

static int read_figures(struct tallymark_set *set)
{
    int status = tmk_set_follow_fork(set);
    if (status < 0)
        return status;
    size_t width = tmk_plan_width(set->plan);
    uint64_t *words = take_reading(set), *differences = set->baselines + width;
    for (size_t i = 0; i < width; i++)
        differences[i] = words[i] > set->baselines[i] ? words[i] - set->baselines[i] : 0;
    double sum = 0;
    for (struct term *term = set->terms; term != set->terms_end; term++) {
        struct tmk_figure figure = tmk_reader_evaluate(set->reader, term->metric, differences);
        sum = (term->carry ? sum : 0) + term->written.weight * figure.value;
        *term->value = sum > 0 ? llround(sum) : 0;
        status = status < 0 ? status : judge(set, term, figure);
    }
    return status;
}

static bool read_sums(struct tallymark_set *set)
{
    if (!set->is_plain || set->forks != forks || set->owner != this_thread())
        return false;
    set->direct_owner = nullptr;
    tmk_reader_read(set->reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, set->words);
    if (*set->guard != set->guard_baseline)
        return false;
    uint64_t sum = 0;
    for (const struct term *term = set->terms, *end = set->terms_end; term != end; term++) {
        sum = (sum & term->carry) + term->whole_weight * (*term->word - term->baseline);
        *term->value = (long long)sum;
    }
    prepare_direct_reads(set);
    return true;
}

/* Kept apart, so that tmk_set_read needs no stack frame. */
[[gnu::noinline]] static int read_indirectly(struct tallymark_set *set)
{
    int status = read_sums(set) ? TALLYMARK_OK : read_figures(set);
    if (status < 0 && set->explain)
        set->explain(tmk_papi_last_reason());
    return status;
}

int tmk_set_read(struct tallymark_set *set, long long **values)
{
    *values = set->values;
    if (set->direct_owner == this_thread() && set->forks == forks &&
        tmk_read_captured(&set->direct, (uint64_t *)set->values))
        return TALLYMARK_OK;
    return read_indirectly(set);
}
