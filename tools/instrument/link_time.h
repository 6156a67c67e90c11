/* Clang's link-time optimisation, which makes its code within the linker. */
#ifndef TMK_INSTRUMENT_LINK_TIME_H
#define TMK_INSTRUMENT_LINK_TIME_H

#include "component/pool.h"

/* Links once to get that code as assembly, and again with its instrumented objects in place of the
 * bitcode. `command` has the stand-in assembler's options, and its own start at `first`. Returns
 * null when the output is made, and otherwise why not. */
const char *tmk_link_through_assembly(struct tmk_pool *pool, char **command, int first);

#endif
