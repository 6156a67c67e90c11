/* The daemon's event loop, over clients that have yet to ask and the relays of PCI counters. */
#ifndef TMK_DAEMON_PEERS_H
#define TMK_DAEMON_PEERS_H

#include "tools/daemon/answer.h"

#include <signal.h>

/* Serves until SIGTERM, SIGINT or SIGHUP, which the caller has blocked in `stop`; then gives back
 * the PCI counters. False, with errno, if it cannot start. */
bool tmk_peers_serve(int listener, const sigset_t *stop, const struct tmk_policy *policy);

#endif
