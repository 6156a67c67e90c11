/* Finds the instrumented executable and libraries of this process, and attaches them. */
#ifndef TMK_INSTRUMENTED_MODULES_H
#define TMK_INSTRUMENTED_MODULES_H

#include "component/instrumented/thread.h"

#ifdef __x86_64__
bool tmk_has_instrumented_code(void);
#else
static inline bool tmk_has_instrumented_code(void) { return false; }
#endif

/* Makes all of it count, also what is loaded later, and returns the calling thread's counts. */
struct tmk_counted_thread *tmk_start_counting(void);

#endif
