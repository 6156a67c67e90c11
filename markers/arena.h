/* Memory straight from the kernel, freed all at once. Unlike malloc it serves a marker in a signal
 * handler, and leaves the program's heap as it would have been. */
#ifndef TMK_ARENA_H
#define TMK_ARENA_H

#include <stddef.h>

struct tmk_arena {
    struct tmk_chunk *newest;
    char *next, *end;
};

/* Zeroed and 8-byte aligned, or null. */
void *tmk_arena_take(struct tmk_arena *arena, size_t size);

/* Returns to the kernel the whole pages of a block that is no longer used. */
void tmk_arena_discard(void *block, size_t size);

void tmk_arena_free(struct tmk_arena arena);

#endif
