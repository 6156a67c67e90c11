/* Running the compiler and the assembler. */
#ifndef TMK_INSTRUMENT_PROCESS_H
#define TMK_INSTRUMENT_PROCESS_H

#include <stddef.h>

/* What the launcher tells the stand-in assembler, through the compiler. */
#define TMK_USER_PREFIXES "TALLYMARK_INSTRUMENT_PREFIXES" /* -B and COMPILER_PATH, with colons */
#define TMK_INTEGRATED "TALLYMARK_INSTRUMENT_INTEGRATED"  /* a compiler with its own assembler */

/* As the stand-in's first argument, from gcc's -wrapper: the rest is a command of the compiler. */
#define TMK_WRAP "--tallymark-wrap"

enum { TMK_INHERIT = -1, TMK_CANNOT_RUN = 127 };

/* Runs a command with these as its standard streams, and returns a status as the shell would. */
int tmk_run_program(char *const command[], int input, int output, int errors);

/* Replaces this process; returns only if that fails. */
int tmk_become(char *const command[]);

/* The start of what a command prints on either stream, without trailing white space; false if it
 * fails. */
bool tmk_program_output(char *const command[], char *text, size_t size);

/* The real path of the first program of that name in PATH which is not this one, or null. The
 * caller frees it. */
char *tmk_find_program(const char *name);

#endif
