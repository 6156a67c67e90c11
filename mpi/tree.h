/* The binomial tree over which ranks merge their profiles. It knows no MPI. */
#ifndef TMK_MPI_TREE_H
#define TMK_MPI_TREE_H

#include "report/profile.h"

/* Blocking, ordered messages between the ranks. A receive into null discards the message. */
struct tmk_channel {
    int rank, size;
    bool (*send)(const struct tmk_channel *channel, int to, const void *bytes, size_t size);
    bool (*receive)(const struct tmk_channel *channel, int from, void *bytes, size_t size);
    void *context;
};

/* Leaves on rank 0 the merge of every rank's `*profile`, and in `*measured` whether any measured.
 * Whatever fails, every message is sent and received, so no rank is left waiting: the ranks that
 * were lost are then missing from the profile, and a note says why. `*profile` may be null. */
void tmk_tree_reduce(const struct tmk_channel *channel, struct tmk_profile **profile,
                     bool *measured);

/* Gives every rank the `*value` of rank 0. */
void tmk_tree_broadcast(const struct tmk_channel *channel, int *value);

#endif
