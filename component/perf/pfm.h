/* libpfm4's names. Its headers redefine the kernel's, so they stay behind this one. */
#ifndef TMK_PERF_PFM_H
#define TMK_PERF_PFM_H

#include "component/source.h"

struct perf_event_attr;

struct tmk_pfm_facts {
    bool is_uncore;
    const char *description;
};

/* Fills a zeroed attr of `size` bytes; user code only, unless the name says otherwise. */
enum tmk_claim tmk_pfm_encode(const char *name, struct perf_event_attr *attr, size_t size,
                              struct tmk_pfm_facts *facts, char reason[TMK_REASON_SIZE]);

/* The core events of this CPU, as EVENT or EVENT:UMASK. */
void tmk_pfm_list(tmk_event_fn *each, void *context);

#endif
