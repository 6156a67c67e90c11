/* The environment that makes a program, and all that it starts, load tallymark's libraries. */
#ifndef TMK_RUN_ENVIRONMENT_H
#define TMK_RUN_ENVIRONMENT_H

#include <limits.h>

/* The folder of the libraries that belong to this command: in the build tree, in a prefix that may
 * have been moved, or where configure said. */
bool tmk_find_libraries(char folder[PATH_MAX]);

void tmk_append_to_variable(const char *variable, char separator, const char *item);

/* Call after the last change to a TALLYMARK_ variable. `argv` is the program's. */
void tmk_prepare_environment(const char *libraries, char *const *argv);

#endif
