/* The process's threads as one closed rank. */
#ifndef TMK_SNAPSHOT_H
#define TMK_SNAPSHOT_H

#include "markers/thread.h"

/* Figures alone, with no notes or facts: of one thread, or of all if that is null. Returns null
 * when memory runs out. */
struct tmk_profile *tmk_bare_snapshot(const struct tmk_thread *only);

#endif
