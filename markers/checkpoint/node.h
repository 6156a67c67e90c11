/* Where the ranks on a node pool their latest snapshots, so that any one of them can write the
 * node's file. Work goes in rounds: a rank rings, the others deposit, and the first collects.
 * Any rank may die or stall at any point, so every wait is bounded. */
#ifndef TMK_CHECKPOINT_NODE_H
#define TMK_CHECKPOINT_NODE_H

#include "markers/checkpoint/file.h"

#include <pthread.h>
#include <stdatomic.h>

/* The part that every rank on the node sees. */
struct tmk_node_state {
    _Atomic uint64_t due_ns;  /* when the next round starts; 0 until the first is planned */
    _Atomic uint64_t cost_ns; /* the CPU time of the latest round's dearest deposit */
    _Atomic uint64_t previous_cost_ns; /* of the whole round before */
    _Atomic int arrivals;              /* processes that have this library */
    _Atomic bool measuring;            /* any rank that this node knows of */
    _Atomic bool told;                 /* the user has heard that a rank left early */
    _Atomic bool warned;               /* and that checkpoints fail */
    /* These belong to whoever holds the pen. */
    bool closed; /* the job has its profile, so nothing more is written */
    struct tmk_checkpoint_file file;
};

/* One rank's hold on the pool. */
struct tmk_node_member {
    struct tmk_node_state *state;
    struct tmk_node_pool *pool;
    struct tmk_node_memory *memory; /* null for a process that keeps to itself */
    int slot;
    bool has_deposited;
    void *own; /* such a process's deposit */
    size_t own_size;
};

/* Joins the job's other ranks if `shared` and they can be reached. False when memory runs out. */
bool tmk_node_open(struct tmk_node_member *node, bool shared);
void tmk_node_close(struct tmk_node_member *node);

/* Says which rank this is. The node's file goes in the folder of its lowest rank. */
void tmk_node_enrol(struct tmk_node_member *node, int rank, const char *folder);
int tmk_node_first_rank(const struct tmk_node_member *node);

/* Whether rounds should wait for this rank. */
void tmk_node_listen(struct tmk_node_member *node, bool listening);

/* Replaces this rank's snapshot, and answers the current round. `profile` may be null. */
void tmk_node_deposit(struct tmk_node_member *node, const struct tmk_profile *profile);

bool tmk_node_lacks_deposits(const struct tmk_node_member *node);
void tmk_node_ring(struct tmk_node_member *node);
bool tmk_node_owes_answer(const struct tmk_node_member *node);
void tmk_node_await_answers(const struct tmk_node_member *node);

/* Sleeps until the deadline, a ring, or a nudge of this rank; not at all if one has come since
 * `tmk_node_bell` gave `bell`. */
uint32_t tmk_node_bell(const struct tmk_node_member *node);
void tmk_node_sleep(const struct tmk_node_member *node, uint32_t bell, uint64_t deadline_ns);
void tmk_node_nudge(const struct tmk_node_member *node);

/* The right to write the node's file. */
bool tmk_node_take_pen(struct tmk_node_member *node);
void tmk_node_drop_pen(struct tmk_node_member *node);

/* With the pen: the merge of all deposits, or null. */
struct tmk_profile *tmk_node_collect(struct tmk_node_member *node);

/* With the pen: brings the node's file up to date. Returns 0 or an errno. */
int tmk_node_write(struct tmk_node_member *node, const struct tmk_checkpoint_header *job);

#endif
