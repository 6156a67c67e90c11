/* A signal for the whole process group, or for every process of a batch job, reaches the program
 * by itself and must not be passed on as well. Nothing in a signal tells how it was addressed, so
 * an idle second process stands by: what it gets too was not meant for the launcher alone. */
#ifndef TMK_RUN_WITNESS_H
#define TMK_RUN_WITNESS_H

#include <sys/types.h>

struct tmk_witness {
    pid_t pid;
    int line;
};

/* Call with all signals blocked. A witness that fails to start sees nothing. */
struct tmk_witness tmk_witness_start(void);
bool tmk_witness_saw(struct tmk_witness witness, int signal);
void tmk_witness_dismiss(struct tmk_witness witness);

#endif
