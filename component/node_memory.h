/* Named memory, and descriptors with it, that the processes of one job share on a node.
 *
 * It lasts while any of them holds it, whoever made it, and leaves nothing behind however they
 * end. Each holder keeps one thread asleep, with signals blocked, to admit latecomers; a process
 * that is a job by itself needs none. */
#ifndef TMK_NODE_MEMORY_H
#define TMK_NODE_MEMORY_H

#include <stddef.h>

struct tmk_node_memory {
    void *bytes; /* starts zeroed; pages cost nothing until they are touched */
    size_t size;
    int *descriptors; /* the maker's, in its order; the array is from malloc */
    size_t descriptor_count;
    bool made_here;
    /* Why the job's other processes could not be reached, so that this memory is private; or null.
     */
    const char *isolation;
};

/* Runs in the first process only, before any other sees the memory. It may set `descriptors` to
 * some from tmk_descriptor_keep, which the memory then owns. */
typedef void tmk_node_memory_fn(void *context, struct tmk_node_memory *memory);

/* Joins, or makes, the memory of this name and size. `prepare` may be null. Waits a few seconds at
 * most, and only if every holder is stuck. Keeps errno. Null when memory, descriptors or file size
 * run out. */
struct tmk_node_memory *tmk_node_memory_join(const char *name, size_t size,
                                             tmk_node_memory_fn *prepare, void *context);

/* False once the program has closed descriptors that were not its own. Async-signal-safe. */
bool tmk_node_memory_intact(const struct tmk_node_memory *memory);

/* Marks a seat, any small number, as this process's until it leaves or dies. False if it is
 * another's. All are async-signal-safe; a seat of the caller's own does not count as taken. */
bool tmk_node_memory_take_seat(const struct tmk_node_memory *memory, unsigned seat);
bool tmk_node_memory_seat_taken(const struct tmk_node_memory *memory, unsigned seat);
void tmk_node_memory_leave_seat(const struct tmk_node_memory *memory, unsigned seat);

/* Unmaps and closes. A forked child may call it too, and touches nothing of its parent's. */
void tmk_node_memory_leave(struct tmk_node_memory *memory);

#endif
