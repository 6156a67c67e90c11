/* A bank: events of one PAPI component, running as one event set that any thread may read. */
#ifndef TMK_PAPI_BANK_H
#define TMK_PAPI_BANK_H

#include "component/source.h"

#include <stdatomic.h>

enum { TMK_BANK_CAPACITY = 64 };

struct tmk_bank {
    int component, event_set;
    size_t count, running_count;
    atomic_flag busy;
    struct tmk_bank_event {
        int code;
        bool is_running, was_seen;
        long long last;
        _Atomic uint64_t total;
        const char *_Atomic reason;
    } events[TMK_BANK_CAPACITY];
};

/* Starts the events whose codes are filled in; those that cannot run get a reason. `target` is null
 * for a component that does not count by thread. */
void tmk_bank_start(struct tmk_bank *bank, const struct tmk_target *target);

/* Brings the totals up to date, unless another thread is doing so. */
void tmk_bank_sample(struct tmk_bank *bank);

/* Why an event has no value, or null. */
const char *tmk_bank_reason(const struct tmk_bank *bank, size_t event);

void tmk_bank_stop(struct tmk_bank *bank);

#endif
