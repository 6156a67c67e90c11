/* A measured thread and its tree of regions.
 *
 * Only the thread writes its tree, and snapshots read it from elsewhere with no lock. That works
 * because each sum is one word that describes itself: opening a node subtracts the current reading
 * and TMK_OPEN, closing adds both back, so a hugely negative word is one whose region is open. */
#ifndef TMK_THREAD_H
#define TMK_THREAD_H

#include "component/clock.h"
#include "component/hot_path.h"
#include "component/reader.h"
#include "markers/observer.h"

#include <stdatomic.h>

constexpr uint64_t TMK_OPEN = UINT64_C(1) << 62;

/* What is charged to a region directly, instead of being read from a counter. */
struct tmk_charges {
    _Atomic double flops, bytes;
    _Atomic uint64_t mpi_ticks, mpi_calls, mpi_bytes;
};

/* A name as one thread knows it. */
struct tmk_name {
    struct tmk_key key;
    const struct tmk_label *label;
    struct tmk_node *node; /* the one last used; no other with this name can be open */
};

enum tmk_node_kind {
    TMK_NODE_REGION,
    TMK_NODE_TEAM, /* an OpenMP worker's part in the path that its team inherited */
    TMK_NODE_ALIAS /* a worker re-entering a region of that path: it adds only calls */
};

struct tmk_node {
    struct tmk_node *parent;
    struct tmk_name *name;
    const struct tmk_path *path; /* that of its children's parent */
    int64_t handle;              /* its name's; if it has none, a value that no int has */
    uint32_t reentries;
    uint8_t kind;
    _Atomic uint8_t flags;  /* tmk_row_flag */
    _Atomic bool detached;  /* open, though its parent has closed */
    _Atomic uint64_t ticks; /* this and `words` include the children */
    _Atomic uint64_t calls;
    struct tmk_node *older;
    struct tmk_charges own;               /* while it was the current node */
    struct tmk_charges *_Atomic stranded; /* while it was detached, as a running difference */
    _Atomic uint64_t words[];
};

/* How a thread that is not `plain` opens and closes a node. */
struct tmk_thread;
struct tmk_crossings {
    int (*enter)(struct tmk_thread *thread, struct tmk_node *node);
    int (*leave)(struct tmk_thread *thread, struct tmk_node *node);
};

/* What the members of a libgomp team are to run, and for which path. */
struct tmk_launch {
    alignas(64) void *reductions; /* GOMP_parallel_reductions reads the data's first word */
    void (*body)(void *data);
    void *data;
    const struct tmk_path *path;
    struct tmk_thread *starter;
};

enum { TMK_KEPT_LAUNCHES = 64 };

struct tmk_thread {
    alignas(128) struct tmk_node *current; /* no cache line is shared with another thread */
    _Atomic bool busy; /* inside tallymark, where a signal handler's markers must stay out */
    bool plain;        /* nothing to read but the cycle counter, and nobody watching */
    bool in_team;
    uint32_t handle_count;
    struct tmk_table names;
    struct tmk_name **by_handle;
    struct tmk_table nodes; /* by parent, and name or inherited path */

    size_t width;
    uint64_t *words; /* the latest reading */
    struct tmk_reader *reader;
    struct tmk_crossings crossings;
    struct tmk_reader_part only_part; /* a copy, where the reader has just one */
    tmk_moved_fn *moved;
    void *watcher;

    struct tmk_charges charged;  /* to all nodes together */
    _Atomic uint64_t mpi_since;  /* 0 outside MPI */
    struct tmk_node *polled;     /* where its last timed poll of MPI was */
    struct tmk_node *parked;     /* the innermost region left open in its last team */
    _Atomic uint64_t team_count; /* teams joined as a worker, and the latest one's path */
    const struct tmk_path *_Atomic team_path;

    unsigned teams_started; /* and not yet ended */

    struct tmk_node *root;
    struct tmk_node *_Atomic newest;
    struct tmk_arena arena;
    int number;
    _Atomic int cpu; /* where it last met a new region */
    int farewells;   /* rounds of thread destructors that it has seen */

    /* Under the lock of threads.h. */
    struct tmk_thread *previous, *next;
    struct tmk_loan *loans;
    struct tmk_debit *debits;

    alignas(128) struct tmk_launch launches[TMK_KEPT_LAUNCHES];
};

/* Null until the thread is measured. */
[[gnu::tls_model("initial-exec")]] extern thread_local struct tmk_thread *tmk_self;

TMK_INLINE bool tmk_is_open(uint64_t word) { return (int64_t)word < -(int64_t)(TMK_OPEN / 2); }

/* A sum, counted up to `reading` if it is open. Clocks of two CPUs may differ by a hair. */
static inline uint64_t tmk_settle(uint64_t word, uint64_t reading)
{
    if (tmk_is_open(word))
        word += reading + TMK_OPEN;
    return (int64_t)word < 0 ? 0 : word;
}

TMK_INLINE void tmk_set_busy(struct tmk_thread *thread, bool busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    TMK_SET(thread->busy, busy);
    atomic_signal_fence(memory_order_seq_cst);
}

/* Makes `node` current and takes a reading, whose time it returns. */
TMK_INLINE uint64_t tmk_move_to(struct tmk_thread *thread, struct tmk_node *node)
{
    uint64_t now = tmk_clock_now();
    thread->current = node;
    tmk_reader_read(thread->reader, now, node->path->place, thread->words);
    if (TMK_UNLIKELY(thread->moved))
        thread->moved(thread->watcher, node->path);
    return now;
}

/* Opens (-1) or closes (+1) a node at the latest reading. */
TMK_INLINE void tmk_stamp(const struct tmk_thread *thread, struct tmk_node *node, uint64_t now,
                          int64_t sign)
{
    const uint64_t *words = thread->words;
    TMK_ADD(node->ticks, (uint64_t)sign * (now + TMK_OPEN));
    for (size_t i = 0, width = thread->width; i < width; i++)
        TMK_ADD(node->words[i], (uint64_t)sign * (words[i] + TMK_OPEN));
}

enum { TMK_OPENING = -1, TMK_CLOSING = 1 };

#endif
