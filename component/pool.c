#include "component/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct tmk_block {
    struct tmk_block *next;
    max_align_t bytes[];
};

void *tmk_pool_take(struct tmk_pool *pool, size_t size)
{
    struct tmk_block *block = calloc(1, sizeof *block + size);
    if (!block) {
        pool->exhausted = true;
        return nullptr;
    }
    block->next = pool->blocks;
    pool->blocks = block;
    return block->bytes;
}

const char *tmk_pool_print(struct tmk_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = size ? tmk_pool_take(pool, size) : nullptr;
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void tmk_pool_free(struct tmk_pool *pool)
{
    while (pool->blocks) {
        struct tmk_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
}
