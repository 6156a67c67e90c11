/* Allocations that are freed together. A pool starts zeroed. */
#ifndef TMK_POOL_H
#define TMK_POOL_H

#include "component/text.h"

struct tmk_pool {
    struct tmk_block *blocks;
    bool exhausted; /* some allocation failed */
};

/* Zeroed memory, or null. */
void *tmk_pool_take(struct tmk_pool *pool, size_t size);
/* An empty text when memory runs out. */
TMK_PRINTF(2, 3) const char *tmk_pool_print(struct tmk_pool *pool, const char *format, ...);
void tmk_pool_free(struct tmk_pool *pool);

#endif
