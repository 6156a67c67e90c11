/* The thread that takes a process's checkpoints, so that they need no marker call and no MPI. */
#ifndef TMK_CHECKPOINT_KEEPER_H
#define TMK_CHECKPOINT_KEEPER_H

#include "markers/checkpoint/node.h"
#include "markers/checkpoint/schedule.h"

#include <semaphore.h>

struct tmk_keeper {
    struct tmk_node_member node;
    struct tmk_checkpoint_header job;
    struct tmk_schedule schedule;
    pthread_t thread;
    bool running;
    _Atomic bool stopping;
    void (*_Atomic last_errand)(void);
    sem_t errand_done;
};

/* One keeper runs at a time. */
void tmk_keeper_start(struct tmk_keeper *keeper);

/* False if the thread is stuck, as on a file system that does not answer. It then keeps using the
 * keeper's node. */
bool tmk_keeper_stop(struct tmk_keeper *keeper);

/* Has the thread, if there is one, run `errand` and end; waits a limited time. A program may exit
 * from a signal handler that interrupted malloc, or after wrecking its heap, so the caller's own
 * thread cannot be trusted with the work. */
void tmk_keeper_end_with(struct tmk_keeper *keeper, void (*errand)(void));

/* Brings the node's file up to date with what has been deposited. Returns 0 or an errno. */
int tmk_keeper_write(struct tmk_keeper *keeper);

/* The main thread has called pthread_exit, so the process ends with its last other thread. */
void tmk_keeper_outlive_main(struct tmk_keeper *keeper);

#endif
