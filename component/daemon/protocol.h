/* What tallymarkd and its clients say to each other; docs/daemon.md explains it. Each structure is
 * one message on a SOCK_SEQPACKET socket, in the machine's byte order and without padding. */
#ifndef TMK_DAEMON_PROTOCOL_H
#define TMK_DAEMON_PROTOCOL_H

#include "component/rights.h"
#include "component/uncore/boxes.h"

#include <sys/un.h>

#define TMK_DAEMON_FOLDER "/run/tallymark"
#define TMK_DAEMON_SOCKET TMK_DAEMON_FOLDER "/socket"

enum { TMK_DAEMON_MAGIC = 0x646b6d74, TMK_DAEMON_VERSION = 1, TMK_DAEMON_MAX_NUMBER = 1023 };

struct tmk_daemon_request {
    uint32_t magic, version;
    uint32_t counter;    /* enum tmk_box_counter */
    int16_t socket, box; /* up to TMK_DAEMON_MAX_NUMBER, or TMK_BOX_ANY */
};

/* A status is an enum tmk_reach, or this: ask again in a moment. */
enum { TMK_DAEMON_AGAIN = 4 };

struct tmk_daemon_tap {
    double weight;
    uint32_t is_relayed, state, doubts, width;
    int64_t socket;
    char box[48], trouble[48];
};

/* Ends after `count` taps, and carries one descriptor for each that is open. */
struct tmk_daemon_reply {
    uint32_t magic, version, status, count;
    char reason[320];
    struct tmk_daemon_tap taps[TMK_MAX_RIGHTS];
};

/* A relayed tap's descriptor is a socket. The client sends a ticket; the daemon answers this. */
struct tmk_daemon_reading {
    uint64_t ticket, count;
};

static_assert(TMK_BOX_MEMORY_READ == 0 && TMK_BOX_LINK_SENT == 3 && TMK_BOX_ENERGY_DRAM == 5 &&
                  TMK_REACH_FAILED == 3 && TMK_TAP_PHANTOM == 2,
              "these numbers are part of the protocol: change its version with them");

static inline size_t tmk_daemon_reply_size(size_t count)
{
    return offsetof(struct tmk_daemon_reply, taps) + count * sizeof(struct tmk_daemon_tap);
}

/* False if the path is empty or too long. */
bool tmk_daemon_address(const char *path, struct sockaddr_un *address);

/* The only code that reads a client's request. It accepts named counters alone. */
bool tmk_daemon_parse_request(const void *bytes, size_t size, struct tmk_box_request *request,
                              char reason[TMK_REASON_SIZE]);

/* Whether a reply is well formed and has that many descriptors. Makes its texts safe to print. */
bool tmk_daemon_check_reply(struct tmk_daemon_reply *reply, size_t size, size_t descriptors);

#endif
