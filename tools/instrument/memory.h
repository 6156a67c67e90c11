/* Allocation for a short-lived program: running out of memory ends it, as it would a compiler. */
#ifndef TMK_INSTRUMENT_MEMORY_H
#define TMK_INSTRUMENT_MEMORY_H

#include "component/pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void *tmk_must(void *pointer)
{
    if (!pointer) {
        perror("tallymark instrument");
        exit(1);
    }
    return pointer;
}

#define TMK_NEW(pool, type, count) ((type *)tmk_must(tmk_pool_take(pool, sizeof(type) * (count))))

static inline char *tmk_copy_text(struct tmk_pool *pool, const char *text, size_t length)
{
    return memcpy(TMK_NEW(pool, char, length + 1), text, length);
}

#endif
