/* A job's checkpoint files taken together. */
#ifndef TMK_CHECKPOINT_FOLDER_H
#define TMK_CHECKPOINT_FOLDER_H

#include "report/checkpoint.h"

struct tmk_listing {
    uint64_t ranks;
    int other_nodes, first_rank;
    bool apart;
};

/* Reads only names. `own_first_rank` tells this node's file from the others. */
struct tmk_listing tmk_folder_list(const char *folder, const struct tmk_checkpoint_header *job,
                                   int own_first_rank);

/* Both remove a job's files except `spared`, and each folder with its last file. */
void tmk_folder_clear(const char *folder, uint64_t job, bool other_jobs_too, const char *spared);
void tmk_folder_clear_beside(const char *folder, uint64_t job, const char *spared);

#endif
