/* Where a profile goes, and putting it there. Keeps no state, so that the tools use it too. */
#ifndef TMK_OUTPUT_H
#define TMK_OUTPUT_H

#include "report/profile.h"

/* An absolute path, the same in every rank of a job. `setting` is TALLYMARK_OUTPUT: a file, a
 * folder, or null. `is_ours` tells that the name was chosen here. Null when memory runs out. */
char *tmk_output_path(const char *setting, const char *program, bool *is_ours);

/* Saves the profile, then prints its table to standard error with a line on what became of the
 * file. Unless `replace`, a path that is taken gets a number. With a null path it only prints. */
bool tmk_save_and_print(struct tmk_profile *profile, const char *path, bool replace);

/* A device, a pipe or a standard stream, beside which no other file belongs. */
bool tmk_is_stream(const char *path);

/* Without the MPI layer each process of a parallel job has a profile of its own, and they must not
 * replace each other. Null if `path` itself will do; otherwise the caller frees it. */
char *tmk_path_of_lone_rank(const char *path);

#endif
