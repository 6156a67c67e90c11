/* A job's threads, ranks, nodes and sockets, each as a profile of its own, made from the lanes. */
#ifndef TMK_DETAIL_H
#define TMK_DETAIL_H

#include "report/model.h"

enum tmk_by { TMK_BY_JOB, TMK_BY_THREAD, TMK_BY_RANK, TMK_BY_NODE, TMK_BY_SOCKET, TMK_BY_COUNT };
extern const char *const tmk_by_names[TMK_BY_COUNT];

/* What does not apply, or is not known, is -1. */
struct tmk_part {
    enum tmk_by by;
    const char *node;
    int rank, thread, socket;
};

/* Returns false to stop. */
typedef bool tmk_part_fn(void *context, const struct tmk_part *part,
                         const struct tmk_profile *profile);

/* Why the profile cannot be split in this way, or null. */
const char *tmk_split_refusal(const struct tmk_profile *profile, enum tmk_by by);
/* False when memory runs out or `each` stops it. */
bool tmk_each_part(const struct tmk_profile *profile, enum tmk_by by, tmk_part_fn *each,
                   void *context);

/* Lowers the detail to `most`, and further until the lanes are within their limits. */
void tmk_limit_detail(struct tmk_profile *profile, enum tmk_detail most);

/* sockets.c. Uncore metrics are metered at each socket, in series named METRIC@SOCKET, whichever
 * socket the threads ran on. */

/* The lowest socket above `after` that has such values, or -1. */
int tmk_next_metered_socket(const struct tmk_profile *profile, int after);
/* Gives the profile of a socket's threads, which may be new, that socket's own uncore values. */
bool tmk_meter_socket(struct tmk_profile *part, const struct tmk_profile *node, int socket);

#endif
