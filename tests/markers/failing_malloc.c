/* Preloaded: FAILURES allocations fail, starting with number FAIL_FROM. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static bool fails(void)
{
    static atomic_long count;
    const char *from = getenv("FAIL_FROM"), *failures = getenv("FAILURES");
    if (!from || !failures)
        return false;
    long since = count++ - strtol(from, nullptr, 10);
    if (since < 0 || since >= strtol(failures, nullptr, 10))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) { return fails() ? nullptr : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return fails() ? nullptr : __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return fails() ? nullptr : __libc_realloc(block, size); }
