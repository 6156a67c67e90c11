/* Turns one thread's tree into rows of a profile. Callers hold the lock of threads.h. */
#ifndef TMK_ROWS_H
#define TMK_ROWS_H

#include "markers/thread.h"

/* A profile with the columns that tmk_record_thread fills; null when memory runs out. */
struct tmk_profile *tmk_profile_for_rows(void);

/* Open regions count up to now, and are flagged if `ending`. False when memory runs out. */
bool tmk_record_thread(struct tmk_profile *profile, const struct tmk_thread *thread, bool ending);

#endif
