#include "tools/daemon/answer.h"

#include "component/daemon/protocol.h"
#include "component/descriptors.h"
#include "tools/daemon/grants.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static struct tmk_daemon_reply reply;

static uint32_t refuse(uint32_t status, const char *reason)
{
    tmk_refuse(reply.reason, "%s", reason);
    return status;
}

static uint32_t open_counters(const struct tmk_box_request *request,
                              const struct tmk_policy *policy, struct tmk_taps *taps)
{
    char reason[TMK_REASON_SIZE];
    if (tmk_box_counters[request->counter].is_energy && !policy->allows_energy)
        return refuse(TMK_REACH_REFUSED, "tallymarkd does not hand out energy, which is a side "
                                         "channel; ask the administrator for --allow-energy");
    enum tmk_reach reach = tmk_kernel_boxes_open(request, taps, reason);
    if (reach == TMK_REACH_ABSENT && tmk_pci_boxes_exist(request)) {
        if (!policy->allows_pci)
            return refuse(TMK_REACH_REFUSED, "this node's boxes are reachable only over PCI; ask "
                                             "the administrator for tallymarkd --pci");
        reach = tmk_pci_boxes_open(request, taps, reason);
    }
    if (reach != TMK_REACH_OPEN)
        tmk_refuse(reply.reason, "tallymarkd: %s", reason);
    return reach;
}

/* A configuration file never leaves the daemon. In its place the client gets a socket. */
static bool replace_with_relay(struct tmk_tap *tap, tmk_relay_fn *relay)
{
    char reason[TMK_REASON_SIZE];
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    if (!relay(ends[0], tap)) {
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    tap->kind = TMK_TAP_RELAYED;
    tap->lease = -1;
    tap->fd = tmk_descriptor_keep(ends[1], reason) ? ends[1] : -1;
    return tap->fd >= 0;
}

static bool pack(struct tmk_taps *taps, int grant, tmk_relay_fn *relay, int *fds, size_t *fd_count)
{
    if (taps->count > TMK_MAX_RIGHTS)
        return false;
    for (size_t i = 0; i < taps->count; i++) {
        struct tmk_tap *tap = &taps->items[i];
        if (tap->state == TMK_TAP_OPEN) {
            if ((tap->kind != TMK_TAP_PERF && !replace_with_relay(tap, relay)) ||
                !tmk_grant_track(grant, tap->fd))
                return false;
            fds[(*fd_count)++] = tap->fd;
        }
        struct tmk_daemon_tap *sent = &reply.taps[i];
        *sent = (struct tmk_daemon_tap){.weight = tap->weight,
                                        .is_relayed = tap->kind != TMK_TAP_PERF,
                                        .state = tap->state,
                                        .doubts = tap->doubts,
                                        .width = tap->width,
                                        .socket = tap->socket};
        snprintf(sent->box, sizeof sent->box, "%s", tap->box);
        snprintf(sent->trouble, sizeof sent->trouble, "%s", tap->trouble);
    }
    reply.count = (uint32_t)taps->count;
    return true;
}

/* Returns the reply's status; TMK_REACH_OPEN lets the request go on, with `grant`. */
static uint32_t admit(uid_t user, const struct tmk_policy *policy, int *grant)
{
    if (policy->only_user != TMK_ANY_USER && policy->only_user != user)
        return refuse(TMK_REACH_REFUSED, "this node's tallymarkd was started for another user");
    *grant = tmk_grant_new(user);
    if (*grant == TMK_GRANT_USER_LIMIT)
        return refuse(TMK_REACH_FAILED,
                      "your processes on this node hold all the counters that tallymarkd allows a "
                      "user; measure fewer jobs at once, or ask for a higher --per-user");
    if (*grant == TMK_GRANT_TOTAL_LIMIT)
        return refuse(TMK_REACH_FAILED, "tallymarkd has handed out all the counters that it may; "
                                        "try later, or ask for a higher --total");
    return *grant == TMK_GRANT_AGAIN ? TMK_DAEMON_AGAIN : TMK_REACH_OPEN;
}

void tmk_answer(int connection, uid_t user, const void *message, size_t size,
                const struct tmk_policy *policy, tmk_relay_fn *relay)
{
    struct tmk_box_request request;
    struct tmk_taps taps = {};
    int grant = -1, fds[TMK_MAX_RIGHTS];
    size_t fd_count = 0;

    memset(&reply, 0, tmk_daemon_reply_size(0));
    reply.magic = TMK_DAEMON_MAGIC;
    reply.version = TMK_DAEMON_VERSION;
    reply.status = tmk_daemon_parse_request(message, size, &request, reply.reason)
                       ? admit(user, policy, &grant)
                       : TMK_REACH_FAILED;
    if (reply.status == TMK_REACH_OPEN)
        reply.status = open_counters(&request, policy, &taps);
    if (reply.status == TMK_REACH_OPEN && !pack(&taps, grant, relay, fds, &fd_count)) {
        reply.status = refuse(TMK_REACH_FAILED, "tallymarkd cannot pass so many descriptors; ask "
                                                "the administrator to raise its limit");
        fd_count = 0;
    }
    if (tmk_rights_send(connection, &reply, tmk_daemon_reply_size(reply.count), fds, fd_count) &&
        fd_count)
        fprintf(stderr, "tallymarkd: gave %s to user %u\n", tmk_box_counters[request.counter].name,
                (unsigned)user);
    tmk_taps_close(&taps, true);
}
