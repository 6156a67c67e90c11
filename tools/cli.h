/* The subcommands' arguments and output. Errors go to standard error, after `program`. */
#ifndef TMK_CLI_H
#define TMK_CLI_H

#include "report/message.h"

/* The index of `word` among `names`, in any letter case, or -1. */
int tmk_choose(const char *program, const char *option, const char *word, const char *const *names,
               size_t count);
/* A number, 0 or more, which `unit` may follow. */
bool tmk_parse_amount(const char *program, const char *option, const char *word, const char *unit,
                      double *amount);

/* The profile at `path`, or what its checkpoints hold. */
struct tmk_profile *tmk_open_input(const char *program, const char *path);

size_t tmk_output_width(void);
/* Writes the text to `path`, or to standard output if that is null, and frees it. */
bool tmk_deliver(const char *program, struct tmk_buffer *text, const char *path);

#endif
