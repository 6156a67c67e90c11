/* Preloaded: FAILURES allocations fail, starting with number FAIL_FROM. */
#include <dlfcn.h>
#include <errno.h>
#include <hwloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

/* hwloc aborts when an allocation fails, so all that tallymark can do is look before calling it. */
static _Thread_local __attribute__((tls_model("initial-exec"))) bool in_hwloc;

int hwloc_topology_init(hwloc_topology_t *topology)
{
    in_hwloc = true;
    return ((__typeof__(hwloc_topology_init) *)dlsym(RTLD_NEXT, __func__))(topology);
}

int hwloc_topology_load(hwloc_topology_t topology)
{
    int status = ((__typeof__(hwloc_topology_load) *)dlsym(RTLD_NEXT, __func__))(topology);
    in_hwloc = false;
    return status;
}

static bool fails(void)
{
    static atomic_long count;
    const char *from = getenv("FAIL_FROM"), *failures = getenv("FAILURES");
    if (in_hwloc || !from || !failures)
        return false;
    long since = count++ - strtol(from, NULL, 10);
    if (since < 0 || since >= strtol(failures, NULL, 10))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) { return fails() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return fails() ? NULL : __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return fails() ? NULL : __libc_realloc(block, size); }
