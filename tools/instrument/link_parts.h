/* The assembly files that a linker made of bitcode. Most lie beside its output, but LLD puts each
 * of ThinLTO's beside the input that it came from. */
#ifndef TMK_INSTRUMENT_LINK_PARTS_H
#define TMK_INSTRUMENT_LINK_PARTS_H

#include "component/pool.h"

#include <stdio.h>

struct tmk_part {
    struct tmk_part *next;
    const char *path;
};

struct tmk_parts {
    struct tmk_part *first, *last;
    size_t count;
};

/* Adds them in the order of the link, which is the order of their constructors. `inputs` is what
 * the linker's --trace printed, and its output was `folder`/`name`. */
void tmk_find_parts(struct tmk_pool *pool, struct tmk_parts *parts, const char *folder,
                    const char *name, FILE *inputs);

#endif
