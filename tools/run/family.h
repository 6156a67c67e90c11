/* The counters that the program and all its descendants inherit, read at the end.
 *
 * While some process counts for itself, the inherited hardware events step aside, since both sets
 * would otherwise be multiplexed. That process's own totals then fill the gap. */
#ifndef TMK_RUN_FAMILY_H
#define TMK_RUN_FAMILY_H

#include "report/profile.h"

#include <sys/types.h>

struct tmk_family;

/* Counts from the process's next exec. Null when memory runs out. */
struct tmk_family *tmk_family_open(const char *events, pid_t root);
void tmk_family_close(struct tmk_family *family);

void tmk_family_step_aside(struct tmk_family *family);
/* A process that counted for itself over `cpu_ns` of CPU time has ended. */
void tmk_family_step_back(struct tmk_family *family, const struct tmk_profile *process,
                          uint64_t cpu_ns);

/* An open rank with the whole-run row of a run that took `ns`; null when memory runs out. */
struct tmk_profile *tmk_family_profile(struct tmk_family *family, uint64_t ns);

#endif
