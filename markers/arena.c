#include "markers/arena.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_CHUNK = 64 << 10, LARGEST_CHUNK = 1 << 20 };

struct tmk_chunk {
    alignas(64) struct tmk_chunk *older;
    size_t size;
};

static int add_chunk(struct tmk_arena *arena, size_t needed)
{
    size_t size = arena->newest ? 2 * arena->newest->size : FIRST_CHUNK;
    if (size > LARGEST_CHUNK)
        size = LARGEST_CHUNK;
    if (size < needed + sizeof(struct tmk_chunk))
        size = needed + sizeof(struct tmk_chunk);
    struct tmk_chunk *chunk =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
        return -1;
    chunk->older = arena->newest;
    chunk->size = size;
    *arena = (struct tmk_arena){chunk, (char *)(chunk + 1), (char *)chunk + size};
    return 0;
}

void *tmk_arena_take(struct tmk_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if ((!arena->newest || size > (size_t)(arena->end - arena->next)) && add_chunk(arena, size))
        return nullptr;
    arena->next += size;
    return arena->next - size;
}

void tmk_arena_discard(void *block, size_t size)
{
    uintptr_t page = (uintptr_t)getpagesize();
    uintptr_t first = ((uintptr_t)block + page - 1) & -page;
    uintptr_t end = ((uintptr_t)block + size) & -page;
    if (first < end)
        madvise((void *)first, end - first, MADV_DONTNEED);
}

void tmk_arena_free(struct tmk_arena arena)
{
    for (struct tmk_chunk *chunk = arena.newest, *older; chunk; chunk = older) {
        older = chunk->older;
        munmap(chunk, chunk->size);
    }
}
