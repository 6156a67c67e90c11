#include "component/rights.h"

#include "component/clock.h"

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union rights {
    struct cmsghdr header;
    char space[CMSG_SPACE(TMK_MAX_RIGHTS * sizeof(int))];
};

socklen_t tmk_abstract_address(const char *name, struct sockaddr_un *address)
{
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

bool tmk_peer_is_own_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return !getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid();
}

bool tmk_rights_send(int connection, const void *bytes, size_t size, const int *fds, size_t count)
{
    union rights rights;
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size}, .msg_iovlen = 1};
    if (count > TMK_MAX_RIGHTS)
        return false;
    if (count) {
        memset(&rights, 0, sizeof rights);
        rights.header.cmsg_len = CMSG_LEN(count * sizeof(int));
        rights.header.cmsg_level = SOL_SOCKET;
        rights.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&rights.header), fds, count * sizeof(int));
        message.msg_control = &rights;
        message.msg_controllen = CMSG_SPACE(count * sizeof(int));
    }
    return sendmsg(connection, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

/* Looks once more after the deadline, since the caller may have been stopped past it. */
static bool await_message(int connection, uint64_t deadline_ns)
{
    for (;;) {
        uint64_t now = tmk_monotonic_ns();
        int ms = now < deadline_ns ? (int)((deadline_ns - now) / 1000000) + 1 : 0;
        if (poll(&(struct pollfd){connection, POLLIN, 0}, 1, ms) > 0)
            return true;
        if (ms == 0)
            return false;
    }
}

ssize_t tmk_rights_receive(int connection, uint64_t deadline_ns, void *bytes, size_t size, int *fds,
                           size_t *count)
{
    union rights rights;
    size_t room = *count < TMK_MAX_RIGHTS ? *count : TMK_MAX_RIGHTS;
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_LEN(room * sizeof(int))};
    *count = 0;
    if (!await_message(connection, deadline_ns))
        return errno = ETIMEDOUT, -1;
    ssize_t got = recvmsg(connection, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT | MSG_TRUNC);
    if (got < 0)
        return -1;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_type == SCM_RIGHTS && room) {
        *count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(fds, CMSG_DATA(header), *count * sizeof(int));
    }
    if (message.msg_flags & MSG_CTRUNC)
        return errno = EMFILE, -1;
    return got;
}
