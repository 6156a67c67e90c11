/* Where a profile goes, and putting it there. Keeps no state, so that the tools use it too. */
#ifndef TMK_OUTPUT_H
#define TMK_OUTPUT_H

#include "report/profile.h"

/* An absolute path, the same in every rank of a job. `setting` is TALLYMARK_OUTPUT: a file, a
 * folder, or NULL. `is_ours` tells that the name was chosen here. NULL when memory runs out. */
char *tmk_output_path(const char *setting, const char *program, bool *is_ours);

/* Saves the profile, then prints its table to standard error with a line on what became of the
 * file. Unless `replace`, a path that is taken gets a number. With a NULL path it only prints. */
bool tmk_save_and_print(struct tmk_profile *profile, const char *path, bool replace);

/* The path with `tag` put before its extension. The caller frees it. */
char *tmk_tagged_path(const char *path, const char *tag, int number);

#endif
