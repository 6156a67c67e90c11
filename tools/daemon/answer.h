/* Decides on one request, opens its counters, and replies. */
#ifndef TMK_DAEMON_ANSWER_H
#define TMK_DAEMON_ANSWER_H

#include "component/uncore/boxes.h"

#include <sys/types.h>

constexpr uid_t TMK_ANY_USER = (uid_t)-1;

struct tmk_policy {
    bool allows_energy, allows_pci;
    uid_t only_user;
};

/* Takes over a PCI tap and the daemon's end of the socket on which its readings are asked for. */
typedef bool tmk_relay_fn(int fd, const struct tmk_tap *tap);

void tmk_answer(int connection, uid_t user, const void *message, size_t size,
                const struct tmk_policy *policy, tmk_relay_fn *relay);

#endif
