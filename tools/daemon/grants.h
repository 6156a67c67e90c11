/* How many opened counters each user holds. A grant is the descriptors of one reply. It lasts
 * until the last copy of each is closed, in whatever process, however long after the connection. */
#ifndef TMK_DAEMON_GRANTS_H
#define TMK_DAEMON_GRANTS_H

#include <sys/types.h>

enum { TMK_MAX_GRANTS = 4096 };
enum { TMK_GRANT_AGAIN = -1, TMK_GRANT_USER_LIMIT = -2, TMK_GRANT_TOTAL_LIMIT = -3 };

bool tmk_grants_start(unsigned per_user, unsigned total);

/* A grant's number, or why there is none. Even an unused grant counts for a moment, which bounds
 * how often a user can make the daemon open counters. */
int tmk_grant_new(uid_t user);

/* Call before the descriptor is sent; the daemon must then close its own copy. */
bool tmk_grant_track(int grant, int fd);

#endif
