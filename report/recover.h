/* The profile of a job that did not finish, merged from its checkpoints. */
#ifndef TMK_RECOVER_H
#define TMK_RECOVER_H

#include "report/profile.h"

/* The profile at `path`, or that of the latest job with checkpoints for it, whichever was written
 * last. `path` may also be a folder of checkpoints, or one file in it, which chooses its job. */
struct tmk_profile *tmk_profile_open(const char *path, char error[TMK_ERROR_SIZE]);

/* Merges the checkpoints of the job that wrote this one. Null if none of them can be read. */
struct tmk_profile *tmk_profile_recover(const char *checkpoint, char error[TMK_ERROR_SIZE]);

#endif
