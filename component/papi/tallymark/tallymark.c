/**
 * @file tallymark.c
 * @ingroup papi_components
 * @brief Core, software and uncore events in one event set, counted by tallymark's backend.
 */
#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "extras.h"
#include "tallymark_loader.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* The backend's set is opened anew whenever its events or options change. An event keeps its
 * position for as long as it is in the set, since PAPI does not look again after a removal. */
struct control {
    struct tallymark_set *set;
    int count; /* of positions, vacant ones included */
    int codes[TALLYMARK_SET_CAPACITY], papi_codes[TALLYMARK_SET_CAPACITY];
    int thresholds[TALLYMARK_SET_CAPACITY], overflow_count;
    struct settings {
        int domain, granularity, multiplex;
        int task, cpu; /* -1 unless attached */
    } settings;
};

papi_vector_t _tallymark_vector;
static struct tallymark_backend backend;

#define INFO (_tallymark_vector.cmp_info)

static int papi_status(int result) { return result < 0 ? result : PAPI_OK; }

/* PAPI prints it under PAPI_VERBOSE or PAPI_set_debug. */
static void tell_reason(const char *reason) { PAPIERROR("tallymark: %s", reason); }

static int explain(int result)
{
    if (result < 0)
        tell_reason(backend.last_reason());
    return papi_status(result);
}

static int init_component(int index)
{
    INFO.CmpIdx = index;
    const struct tallymark_backend *loaded =
        _tallymark_load_backend(INFO.disabled_reason, sizeof INFO.disabled_reason);
    if (!loaded)
        return INFO.disabled = PAPI_ENOSUPP;
    backend = *loaded;
    INFO.num_native_events = backend.count_events();
    /* perf_event has SIGRTMIN + 2, and PAPI installs one component's handler for each signal. */
    INFO.hardware_intr_sig = SIGRTMIN + 3;
    return PAPI_OK;
}

static int shutdown_thread(hwd_context_t *context)
{
    (void)context;
    return PAPI_OK;
}

static struct tallymark_options options_of(const struct settings *settings)
{
    struct tallymark_options options = {.subject = TALLYMARK_THIS_THREAD,
                                        .user = !!(settings->domain & PAPI_DOM_USER),
                                        .kernel = !!(settings->domain & PAPI_DOM_KERNEL),
                                        .multiplex = settings->multiplex,
                                        .explain = tell_reason};
    if (settings->task >= 0) {
        options.subject = TALLYMARK_TASK;
        options.id = settings->task;
    } else if (settings->cpu >= 0 || settings->granularity == PAPI_GRN_SYS) {
        options.subject = TALLYMARK_CPU;
        options.id = settings->cpu >= 0 ? settings->cpu : sched_getcpu();
    } else if (settings->granularity == PAPI_GRN_SYS_CPU) {
        options.subject = TALLYMARK_ALL_CPUS;
    }
    return options;
}

static int reopen(struct control *control)
{
    if (control->set)
        backend.close(control->set);
    control->set = NULL;
    if (control->count == 0)
        return PAPI_OK;
    struct tallymark_options options = options_of(&control->settings);
    int status = backend.open(control->codes, control->count, &options, &control->set);
    for (int at = 0; status >= 0 && at < control->count; at++)
        if (control->thresholds[at])
            status = backend.set_overflow(control->set, at, control->thresholds[at],
                                          INFO.hardware_intr_sig);
    return explain(status);
}

static int init_control_state(hwd_control_state_t *state)
{
    struct control *control = state;
    control->settings = (struct settings){INFO.default_domain, INFO.default_granularity, 0, -1, -1};
    return PAPI_OK;
}

static int update_control_state(hwd_control_state_t *state, NativeInfo_t *events, int count,
                                hwd_context_t *context)
{
    (void)context;
    struct control *control = state;
    int codes[TALLYMARK_SET_CAPACITY], used = 0;
    for (int at = 0; at < TALLYMARK_SET_CAPACITY; at++)
        codes[at] = TALLYMARK_VACANT;
    for (int i = 0; i < count; i++) {
        if (events[i].ni_position < 0)
            continue;
        codes[events[i].ni_position] = events[i].ni_event;
        /* A removal moves the last entry into the gap, all but this field. */
        events[i].ni_papi_code = control->papi_codes[events[i].ni_position];
    }
    for (int i = 0, vacant = 0; i < count; i++) {
        if (events[i].ni_position < 0) {
            while (codes[vacant] != TALLYMARK_VACANT)
                vacant++;
            codes[vacant] = events[i].ni_event;
            control->papi_codes[vacant] = events[i].ni_papi_code;
            events[i].ni_position = vacant;
        }
        if (events[i].ni_position >= used)
            used = events[i].ni_position + 1;
    }
    if (control->set && memcmp(codes, control->codes, sizeof codes) == 0)
        return PAPI_OK;
    memcpy(control->codes, codes, sizeof codes);
    control->count = used;
    return reopen(control);
}

/* A change that the events cannot take leaves the set as it was. */
static int change_settings(struct control *control, struct settings wanted)
{
    struct settings previous = control->settings;
    control->settings = wanted;
    int status = reopen(control);
    if (status != PAPI_OK) {
        control->settings = previous;
        reopen(control);
    }
    return status;
}

static int set_domain(hwd_control_state_t *state, int domain)
{
    struct control *control = state;
    struct settings wanted = control->settings;
    wanted.domain = domain;
    return change_settings(control, wanted);
}

static int ctl(hwd_context_t *context, int code, _papi_int_option_t *option)
{
    (void)context;
#define CHANGE(member, setting, value)                                                             \
    do {                                                                                           \
        struct control *control = option->member.ESI->ctl_state;                                   \
        struct settings wanted = control->settings;                                                \
        wanted.setting = (int)(value);                                                             \
        return change_settings(control, wanted);                                                   \
    } while (0)
    switch (code) {
    case PAPI_DOMAIN:
        CHANGE(domain, domain, option->domain.domain);
    case PAPI_GRANUL:
        if (option->granularity.ESI->state & PAPI_RUNNING)
            return PAPI_EISRUN;
        CHANGE(granularity, granularity, option->granularity.granularity);
    case PAPI_MULTIPLEX:
        CHANGE(multiplex, multiplex, 1);
    case PAPI_ATTACH:
        CHANGE(attach, task, option->attach.tid);
    case PAPI_DETACH:
        CHANGE(attach, task, -1);
    case PAPI_CPU_ATTACH:
        CHANGE(cpu, cpu, option->cpu.cpu_num);
    default:
        return PAPI_ENOSUPP;
    }
#undef CHANGE
}

static int start(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    struct control *control = state;
    return control->set ? explain(backend.start(control->set)) : PAPI_ENOEVST;
}

static int stop(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    struct control *control = state;
    return control->set ? explain(backend.stop(control->set)) : PAPI_OK;
}

static int read_counts(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                       int flags)
{
    (void)context, (void)flags;
    return backend.read(((struct control *)state)->set, values);
}

static int reset(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    return explain(backend.reset(((struct control *)state)->set));
}

static int set_overflow(EventSetInfo_t *event_set, int index, int threshold)
{
    struct control *control = event_set->ctl_state;
    int position = event_set->EventInfoArray[index].pos[0];
    if (position < 0 || position >= control->count || !control->set)
        return PAPI_EINVAL;
    int status = backend.set_overflow(control->set, position, threshold, INFO.hardware_intr_sig);
    if (status < 0)
        return explain(status);

    int had_any = control->overflow_count > 0;
    control->overflow_count += (threshold > 0) - (control->thresholds[position] > 0);
    control->thresholds[position] = threshold;
    if (had_any == (control->overflow_count > 0))
        return PAPI_OK;
    return had_any ? _papi_hwi_stop_signal(INFO.hardware_intr_sig)
                   : _papi_hwi_start_signal(INFO.hardware_intr_sig, NEED_CONTEXT, INFO.CmpIdx);
}

/* Serves both the counters' signal and the timer of PAPI_OVERFLOW_FORCE_SW. */
static void dispatch_overflow(int signal, hwd_siginfo_t *info, void *user_context)
{
    int saved_errno = errno;
    ThreadInfo_t *thread = _papi_hwi_lookup_thread(0);
    EventSetInfo_t *running = thread ? thread->running_eventset[INFO.CmpIdx] : NULL;
    if (!running)
        return;
    _papi_hwi_context_t context = {.si = info, .ucontext = user_context};
    long long bit = 0;
    if (signal == INFO.hardware_intr_sig) {
        const struct control *control = running->ctl_state;
        int position = backend.overflow_position(control->set, info->si_fd);
        if (position < 0)
            return;
        bit = (long long)(1ULL << position);
    } else if (running->overflow.flags & PAPI_OVERFLOW_HARDWARE) {
        return;
    }
    _papi_hwi_dispatch_overflow_signal(&context, GET_OVERFLOW_ADDRESS(context), NULL, bit, 0,
                                       &thread, INFO.CmpIdx);
    errno = saved_errno;
}

static int enumerate(unsigned *code, int modifier)
{
    int next;
    if (modifier == PAPI_ENUM_FIRST || modifier == PAPI_ENUM_EVENTS) {
        next = modifier == PAPI_ENUM_FIRST ? 0 : (int)*code + 1;
        if (next >= INFO.num_native_events)
            return PAPI_ENOEVNT;
    } else if (modifier == PAPI_NTV_ENUM_UMASKS) {
        next = backend.next_qualifier((int)*code);
    } else {
        return PAPI_EINVAL;
    }
    if (next >= 0)
        *code = (unsigned)next;
    return papi_status(next);
}

static int name_to_code(const char *name, unsigned *code)
{
    int found = backend.find_event(name);
    if (found >= 0)
        *code = (unsigned)found;
    return papi_status(found);
}

static int code_to_name(unsigned code, char *name, int size)
{
    struct tallymark_event event;
    int status = backend.describe_event((int)code, &event);
    if (status >= 0 && snprintf(name, (size_t)size, "%s", event.name) >= size)
        return PAPI_EBUF;
    return papi_status(status);
}

static int code_to_description(unsigned code, char *description, int size)
{
    struct tallymark_event event;
    int status = backend.describe_event((int)code, &event);
    if (status >= 0)
        snprintf(description, (size_t)size, "%s", event.description);
    return papi_status(status);
}

static int code_to_info(unsigned code, PAPI_event_info_t *info)
{
    struct tallymark_event event;
    int status = backend.describe_event((int)code, &event);
    if (status < 0)
        return papi_status(status);
    snprintf(info->symbol, sizeof info->symbol, "%s", event.name);
    snprintf(info->short_descr, sizeof info->short_descr, "%s", event.description);
    snprintf(info->long_descr, sizeof info->long_descr, "%s", event.description);
    snprintf(info->units, sizeof info->units, "%s", event.unit);
    info->data_type = PAPI_DATATYPE_INT64;
    return PAPI_OK;
}

papi_vector_t _tallymark_vector = {
    .cmp_info = {.name = "tallymark",
                 .short_name = "tallymark",
                 .version = "1.0",
                 .description = "Core, software and uncore events in one event set",
                 .num_cntrs = TALLYMARK_SET_CAPACITY,
                 .num_mpx_cntrs = TALLYMARK_SET_CAPACITY,
                 .default_domain = PAPI_DOM_USER,
                 .available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL,
                 .default_granularity = PAPI_GRN_THR,
                 .available_granularities = PAPI_GRN_THR | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU,
                 .hardware_intr = 1,
                 .kernel_multiplex = 1,
                 .fast_counter_read = 1,
                 .attach = 1,
                 .cpu = 1,
                 .cntr_umasks = 1},
    .size = {.context = 1, .control_state = sizeof(struct control), .reg_value = 1, .reg_alloc = 1},
    .init_component = init_component,
    .shutdown_thread = shutdown_thread,
    .init_control_state = init_control_state,
    .update_control_state = update_control_state,
    .set_domain = set_domain,
    .ctl = ctl,
    .start = start,
    .stop = stop,
    .read = read_counts,
    .reset = reset,
    .set_overflow = set_overflow,
    .dispatch_timer = dispatch_overflow,
    .ntv_enum_events = enumerate,
    .ntv_name_to_code = name_to_code,
    .ntv_code_to_name = code_to_name,
    .ntv_code_to_descr = code_to_description,
    .ntv_code_to_info = code_to_info,
};
