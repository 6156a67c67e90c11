/* Sharing: counts a socket's or a node's counters once for a whole job, and gives each thread its
 * share, so that sums over threads and ranks add up to what the counters saw.
 *
 * The job keeps one reading in node memory. A marker that finds it too old reads the counters, and
 * credits what is new to the threads that were at work. A source uses this under TMK_PLAN_SHARES:
 * it joins in `prepare`, and forwards its per-reader calls to the functions at the end. */
#ifndef TMK_UNCORE_SHARING_H
#define TMK_UNCORE_SHARING_H

#include "component/node_memory.h"
#include "component/source.h"

enum { TMK_WHOLE_NODE = -1, TMK_MOST_SHARED_VALUES = 64 };

/* One number that only grows. */
struct tmk_shared_value {
    int socket;             /* as tmk_socket_of_cpu numbers them, or TMK_WHOLE_NODE */
    bool is_memory_traffic; /* then cache misses tell whose it is */
};

struct tmk_sharing_spec {
    const char *name; /* the same in every process that counts the same values */
    const struct tmk_shared_value *values;
    size_t count;
    unsigned update_ns; /* how often the hardware updates the counters; 0 if at once */

    /* Sets each value's total so far, or returns false. Called from markers, on any thread, by one
     * thread of the node at a time. */
    bool (*sample)(void *context, uint64_t *totals);
    /* Set if each process opens counters of its own, so that their totals start at different times.
     */
    bool private_counters;

    /* Optional: the first `extra_size` bytes of the node memory are the caller's, and `prepare`
     * fills them in and opens descriptors, once per node. */
    size_t extra_size;
    tmk_node_memory_fn *prepare;
    /* Optional: runs in each process once the memory is there, before its first sample. */
    tmk_node_memory_fn *joined;
    /* Optional: runs in the last process of the job to leave or exit. */
    void (*finish)(void *context);
    void *context;
};

/* count * numerator / denominator, to nine digits, and without floating point: whatever runs in a
 * marker would add to the FLOPs being counted. */
static inline uint64_t tmk_scale(uint64_t count, uint64_t numerator, uint64_t denominator)
{
    while ((numerator | denominator) >> 32) {
        numerator >>= 1;
        denominator = denominator >> 1 | (denominator == 1);
    }
    return count / denominator * numerator + count % denominator * numerator / denominator;
}

struct tmk_sharing;

/* Copies the spec. Null, with a reason, if the counters cannot be counted once. */
struct tmk_sharing *tmk_sharing_join(const struct tmk_sharing_spec *spec,
                                     char reason[TMK_REASON_SIZE]);
void tmk_sharing_leave(struct tmk_sharing *sharing);

size_t tmk_sharing_width(const struct tmk_sharing *sharing);

/* Whether the job runs on a value's socket, or binds memory there. If not, nobody gets a share. */
bool tmk_sharing_uses(const struct tmk_sharing *sharing, size_t value);

/* Readers will follow a core-side count of memory traffic, which takes more words. */
void tmk_sharing_will_follow(struct tmk_sharing *sharing);

/* As in struct tmk_source, with a value's index in place of a counter's. A reader's state starts
 * with the spec's `context` pointer. */
bool tmk_sharing_open(struct tmk_sharing *sharing, struct tmk_target target,
                      struct tmk_reader_part *part);
void tmk_sharing_follow(void *state, const struct tmk_reader *reader, size_t metric,
                        size_t first_word);
void tmk_sharing_peek(void *state, uint64_t *words);
void tmk_sharing_wait(void *state, uint64_t now, bool waiting);
struct tmk_figure tmk_sharing_evaluate(const void *state, size_t value,
                                       const uint64_t *differences);
void tmk_sharing_close(void *state, bool forked);

#endif
