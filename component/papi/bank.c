#include "component/papi/bank.h"

#include "component/papi/libpapi.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* libsde reads this for a counter that its library has not registered yet. */
enum { NOT_REGISTERED = -1 };
static const long long LARGEST_COUNT = 1LL << 60;

static const char *papi_reason(const struct tmk_libpapi *papi, const char *step, int status)
{
    char reason[TMK_REASON_SIZE];
    const char *text = papi->strerror(status);
    tmk_refuse(reason, "PAPI cannot %s it (%s); try it with papi_command_line", step,
               text ? text : "unknown error");
    return tmk_intern(reason);
}

/* Attached, even to the calling thread: PAPI would otherwise read with RDPMC, which gives another
 * thread the wrong counters. */
static int aim(const struct tmk_libpapi *papi, int set, const struct tmk_target *target)
{
    PAPI_option_t option = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    if (target->kind == TMK_TARGET_CPU || target->kind == TMK_TARGET_ALL_CPUS)
        return PAPI_ENOSUPP;
    int status = target->kind == TMK_TARGET_FAMILY ? papi->set_opt(PAPI_INHERIT, &option) : PAPI_OK;
    if (status == PAPI_OK && target->domain & TMK_DOMAIN_KERNEL) {
        int domain = PAPI_DOM_KERNEL | (target->domain & TMK_DOMAIN_USER ? PAPI_DOM_USER : 0);
        option = (PAPI_option_t){.domain = {.eventset = set, .domain = domain}};
        status = papi->set_opt(PAPI_DOMAIN, &option);
    }
    long task = target->kind == TMK_TARGET_SELF ? syscall(SYS_gettid) : target->id;
    if (status == PAPI_OK)
        status = papi->attach(set, (unsigned long)task);
    /* PAPI tries an attachment on a hardware event. Where there is none, there is no RDPMC. */
    return status == PAPI_ENOEVNT && target->kind == TMK_TARGET_SELF ? PAPI_OK : status;
}

void tmk_bank_start(struct tmk_bank *bank, const struct tmk_target *target)
{
    const struct tmk_libpapi *papi = tmk_libpapi(nullptr);
    bank->event_set = PAPI_NULL;
    int status = papi->create_eventset(&bank->event_set);
    if (status == PAPI_OK)
        status = papi->assign_eventset_component(bank->event_set, bank->component);
    if (status == PAPI_OK && target)
        status = aim(papi, bank->event_set, target);
    for (size_t i = 0; status == PAPI_OK && i < bank->count; i++) {
        int added = papi->add_event(bank->event_set, bank->events[i].code);
        bank->events[i].is_running = added == PAPI_OK;
        bank->running_count += added == PAPI_OK;
        if (added != PAPI_OK)
            bank->events[i].reason = papi_reason(papi, "add", added);
    }
    if (status == PAPI_OK && bank->running_count > 0)
        status = papi->start(bank->event_set);
    if (status == PAPI_OK)
        return;
    bank->running_count = 0;
    for (size_t i = 0; i < bank->count; i++)
        bank->events[i].reason = papi_reason(papi, "start", status);
}

static void advance(struct tmk_bank_event *event, long long value)
{
    if (value == NOT_REGISTERED && !event->was_seen)
        return;
    event->was_seen = true;
    if (value < event->last)
        event->reason = "its value fell, so it is a level or the program reset it; only counts "
                        "that grow can be charged to regions";
    else if (value > LARGEST_COUNT)
        event->reason = "its value is not a whole number; only counts can be charged to regions";
    else
        event->total = (uint64_t)(event->last = value);
}

void tmk_bank_sample(struct tmk_bank *bank)
{
    if (bank->running_count == 0 || atomic_flag_test_and_set(&bank->busy))
        return;
    long long values[TMK_BANK_CAPACITY], *value = values;
    int saved_errno = errno, status = tmk_libpapi(nullptr)->read(bank->event_set, values);
    for (struct tmk_bank_event *event = bank->events; event != bank->events + bank->count; event++)
        if (event->is_running && status == PAPI_OK)
            advance(event, *value++);
        else if (event->is_running)
            event->reason = "PAPI_read failed; ask for fewer events at once";
    errno = saved_errno;
    atomic_flag_clear(&bank->busy);
}

const char *tmk_bank_reason(const struct tmk_bank *bank, size_t event)
{
    const char *reason = bank->events[event].reason;
    if (reason || bank->events[event].was_seen)
        return reason;
    return "no library of the program registered this counter; check its spelling with "
           "papi_native_avail -sde PROGRAM";
}

void tmk_bank_stop(struct tmk_bank *bank)
{
    const struct tmk_libpapi *papi = tmk_libpapi(nullptr);
    if (bank->running_count > 0)
        papi->stop(bank->event_set, nullptr);
    papi->cleanup_eventset(bank->event_set);
    papi->destroy_eventset(&bank->event_set);
}
