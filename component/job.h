/* Which job this process belongs to, as its launcher's environment tells. Needs no MPI call. */
#ifndef TMK_JOB_H
#define TMK_JOB_H

#include <stddef.h>
#include <stdint.h>

struct tmk_job {
    uint64_t id;  /* equal on all nodes of one job, and in no other; 0 if the launcher gives none */
    uint64_t key; /* equal in the processes of one job on one node, and in no others */
    char name[64]; /* equal on all nodes, and safe in a file name; "" if the launcher gives none */
    int rank;      /* 0 if not known */
    int size, local_size; /* ranks in all and on this node; 0 if not known */
    bool alone;           /* no launcher started this process, or it started no other */
};

/* Worked out at the first call. Make that before MPI_Finalize, which closes what Hydra gives. */
const struct tmk_job *tmk_job(void);

/* Folds bytes into a key; start from 0. */
uint64_t tmk_key_mix(uint64_t key, const void *bytes, size_t size);

#endif
