/* A Kokkos tool: kernels, regions, sections and deep copies become tallymark regions. Kokkos finds
 * these functions by name, and passes back at an end the number that the begin gave it. */
#include "markers/host.h"
#include "markers/tallymark.h"

struct space_name {
    char text[64];
};

/* Regions end with no name, so each thread remembers its own. Deeper ones are left out. */
enum { DEEPEST_REGION = 1024 };
static thread_local struct {
    size_t depth;
    int handles[DEEPEST_REGION];
} pushed;

#define CALLBACK(name, ...)                                                                        \
    TMK_EXPORT void kokkosp_##name(__VA_ARGS__);                                                   \
    void kokkosp_##name(__VA_ARGS__)

static int handle_of(const char *name) { return tallymark_handle(*name ? name : "(unnamed)"); }

static int begin(const char *name)
{
    int handle = handle_of(name);
    tallymark_begin_handle(handle);
    return handle;
}

CALLBACK(init_library, int, uint64_t, uint32_t, void *) { tmk_host_activate(); }

#define KERNEL(kind)                                                                               \
    CALLBACK(begin_parallel_##kind, const char *name, uint32_t, uint64_t *kernel)                  \
    {                                                                                              \
        *kernel = (uint64_t)begin(name);                                                           \
    }                                                                                              \
    CALLBACK(end_parallel_##kind, uint64_t kernel) { tallymark_end_handle((int)kernel); }
KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

CALLBACK(push_profile_region, const char *name)
{
    size_t depth = pushed.depth++;
    if (depth < DEEPEST_REGION)
        pushed.handles[depth] = begin(name);
    else if (depth == DEEPEST_REGION)
        tmk_host_note("Kokkos regions nested deeper than %d are left out", DEEPEST_REGION);
}

CALLBACK(pop_profile_region, void)
{
    if (pushed.depth > 0 && --pushed.depth < DEEPEST_REGION)
        tallymark_end_handle(pushed.handles[pushed.depth]);
}

CALLBACK(create_profile_section, const char *name, uint32_t *section)
{
    *section = (uint32_t)handle_of(name);
}

CALLBACK(start_profile_section, uint32_t section) { tallymark_begin_handle((int)section); }
CALLBACK(stop_profile_section, uint32_t section) { tallymark_end_handle((int)section); }

CALLBACK(begin_deep_copy, struct space_name, const char *, const void *, struct space_name,
         const char *, const void *, uint64_t)
{
    tallymark_begin("Kokkos::deep_copy");
}

CALLBACK(end_deep_copy, void) { tallymark_end("Kokkos::deep_copy"); }
