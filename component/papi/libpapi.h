/* A private instance of libpapi, loaded at first use.
 *
 * PAPI runs one event set per thread and component, and PAPI_shutdown ends them all. So a program
 * that uses PAPI itself can only be left undisturbed by an instance with a state of its own. */
#ifndef TMK_PAPI_LIBPAPI_H
#define TMK_PAPI_LIBPAPI_H

#include "component/text.h"

#include <papi.h>

// clang-format off
#define TMK_PAPI_FUNCTIONS(X)                                                                      \
    X(library_init) X(thread_init) X(strerror) X(event_name_to_code) X(get_event_info)             \
    X(get_event_component) X(get_component_index) X(get_component_info) X(query_event)             \
    X(create_eventset) X(assign_eventset_component) X(attach) X(set_opt) X(add_event) X(start)     \
    X(read) X(stop) X(cleanup_eventset) X(destroy_eventset)
// clang-format on

/* Other versions of PAPI keep the start of this structure, but not its size. */
union tmk_papi_answer {
    PAPI_event_info_t info;
    char room[8 * sizeof(PAPI_event_info_t)];
};

struct tmk_libpapi {
#define TMK_MEMBER(name) typeof(PAPI_##name) *name;
    TMK_PAPI_FUNCTIONS(TMK_MEMBER)
#undef TMK_MEMBER
};

/* Initialised and ready for threads; or null and the reason, which may be null once it has loaded.
 */
const struct tmk_libpapi *tmk_libpapi(char reason[TMK_REASON_SIZE]);

#endif
