/* Beginning and ending regions. */
#ifndef TMK_REGIONS_H
#define TMK_REGIONS_H

#include "markers/tree.h"

/* The calling thread, marked busy; or null, with what the public function should return. */
struct tmk_thread *tmk_claim_thread(int *status);

TMK_INLINE int tmk_release(struct tmk_thread *thread, int status)
{
    tmk_set_busy(thread, false);
    return status;
}

/* Every case of begin and end, on a claimed thread, which they release. */
int tmk_begin_name(struct tmk_thread *thread, struct tmk_name *name);
int tmk_end_name(struct tmk_thread *thread, struct tmk_name *name);

/* Checks a name from the program, and claims the thread; null, with the status, if either fails. */
struct tmk_name *tmk_claim_name(const char *text, size_t length, int *status);

/* Public functions, for names that have a length. */
int tmk_handle(const char *text, size_t length);
int tmk_begin_process(const char *text, size_t length);
int tmk_end_process(const char *text, size_t length);

/* Once the thread has its reader, and again when its watcher changes. */
void tmk_choose_crossings(struct tmk_thread *thread);

/* The cost of one begin/end pair on a claimed thread, in ticks. */
double tmk_measure_pair(struct tmk_thread *thread);

#endif
