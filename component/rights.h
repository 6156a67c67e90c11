/* Unix sockets, and messages with descriptors on them. Nothing here waits past its deadline, raises
 * SIGPIPE or allocates. */
#ifndef TMK_RIGHTS_H
#define TMK_RIGHTS_H

#include <stdint.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

enum { TMK_MAX_RIGHTS = 253 }; /* the kernel's limit for one message */

/* An address with no file behind it; returns its length. Such a socket has no permissions, so both
 * ends must ask who the other is. */
socklen_t tmk_abstract_address(const char *name, struct sockaddr_un *address);
bool tmk_peer_is_own_user(int connection);

bool tmk_rights_send(int connection, const void *bytes, size_t size, const int *fds, size_t count);

/* Waits until tmk_monotonic_ns reaches the deadline. `*count` is the room in `fds`, and then the
 * number that arrived, close-on-exec, even on failure. Returns the message's size, 0 when the peer
 * has left, or -1 with errno: ETIMEDOUT, EAGAIN if another reader took the message, or
 * EMFILE if descriptors were lost. */
ssize_t tmk_rights_receive(int connection, uint64_t deadline_ns, void *bytes, size_t size, int *fds,
                           size_t *count);

#endif
