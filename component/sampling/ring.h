/* One thread's samples, in the kernel's ring buffer. Nothing here calls malloc. */
#ifndef TMK_SAMPLING_RING_H
#define TMK_SAMPLING_RING_H

#include "component/sampling/recipe.h"

struct tmk_sample {
    uint64_t instruction; /* an address, unless `in_kernel` */
    bool in_kernel;
    uint64_t address;  /* of the data, or 0 */
    uint32_t latency;  /* in cycles, or 0 */
    const char *level; /* where the data was found, a static string; or null */
};

struct tmk_ring {
    const struct tmk_recipe *recipe;
    int fds[TMK_MAX_RECIPE_EVENTS], wake_fd; /* the last is readable at a quarter full */
    uint64_t ids[TMK_MAX_RECIPE_EVENTS];
    struct perf_event_mmap_page *page;
    const uint64_t *words;
    size_t size;                               /* of the data, in bytes */
    uint64_t lost, dropped;                    /* by a full ring, and by the hardware */
    bool throttled, saw_operations, saw_loads; /* the last two where slow loads are picked */
};

/* Starts sampling the calling thread. */
bool tmk_ring_open(struct tmk_ring *ring, const struct tmk_recipe *recipe,
                   char reason[TMK_REASON_SIZE]);
/* A forked child has the descriptors, but not the mapping. */
void tmk_ring_close(struct tmk_ring *ring, bool forked);

/* The position after the newest record. It only grows. */
static inline uint64_t tmk_ring_head(const struct tmk_ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* The most samples that can be waiting. */
size_t tmk_ring_capacity(const struct tmk_ring *ring);

/* Takes the next sample that lies before `head`, or returns false. One reader at a time. */
bool tmk_ring_next(struct tmk_ring *ring, uint64_t head, struct tmk_sample *sample);

/* What became of the samples that are missing. The times add up over threads. */
struct tmk_ring_gaps {
    uint64_t lost, enabled_ns, running_ns;
    bool throttled, saw_operations, saw_loads;
};
void tmk_ring_add_gaps(const struct tmk_ring *ring, struct tmk_ring_gaps *gaps);

#endif
