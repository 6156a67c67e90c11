#include "tools/run/channel.h"

#include "component/rights.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Neither side waits for ever on one that is stopped. */
enum { NOTICE_SECONDS = 2, PROFILE_SECONDS = 60 };

static socklen_t address_of(const char *receipt, struct sockaddr_un *address)
{
    const char *slash = strrchr(receipt, '/');
    return tmk_abstract_address(slash ? slash : receipt, address);
}

static void limit_waits(int connection, int seconds)
{
    struct timeval limit = {.tv_sec = seconds};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

static bool transfer(int connection, void *bytes, size_t size, bool outwards)
{
    for (char *at = bytes, *end = size ? at + size : at; at != end;) {
        ssize_t moved = outwards ? send(connection, at, (size_t)(end - at), MSG_NOSIGNAL)
                                 : recv(connection, at, (size_t)(end - at), 0);
        if (moved > 0)
            at += moved;
        else if (moved == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool tmk_channel_send(const char *receipt, const struct tmk_message *message, const void *bytes)
{
    struct sockaddr_un address;
    socklen_t length = address_of(receipt, &address);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return false;
    limit_waits(connection, message->size ? PROFILE_SECONDS : NOTICE_SECONDS);
    char answer = 0;
    if (connect(connection, (struct sockaddr *)&address, length) == 0 &&
        tmk_peer_is_own_user(connection) &&
        transfer(connection, (void *)message, sizeof *message, true) &&
        transfer(connection, (void *)bytes, message->size, true))
        transfer(connection, &answer, 1, false);
    close(connection);
    return answer;
}

int tmk_channel_listen(const char *receipt)
{
    struct sockaddr_un address;
    socklen_t length = address_of(receipt, &address);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || (bind(listener, (struct sockaddr *)&address, length) == 0 &&
                         listen(listener, SOMAXCONN) == 0))
        return listener;
    close(listener);
    return -1;
}

void tmk_channel_receive(int listener, tmk_message_fn *handle, void *context)
{
    int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0)
        return;
    limit_waits(connection, NOTICE_SECONDS);
    struct tmk_message message;
    void *bytes = nullptr;
    if (tmk_peer_is_own_user(connection) && transfer(connection, &message, sizeof message, false) &&
        message.size < SIZE_MAX && (bytes = malloc(message.size + 1)) &&
        transfer(connection, bytes, message.size, false)) {
        message.path[sizeof message.path - 1] = '\0';
        char answer = handle(context, &message, bytes);
        transfer(connection, &answer, 1, true);
    }
    free(bytes);
    close(connection);
}
