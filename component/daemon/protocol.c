#include "component/daemon/protocol.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

bool tmk_daemon_address(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return *path && snprintf(address->sun_path, sizeof address->sun_path, "%s", path) <
                        (int)sizeof address->sun_path;
}

static bool is_choice(int number)
{
    return number >= TMK_BOX_ANY && number <= TMK_DAEMON_MAX_NUMBER;
}

bool tmk_daemon_parse_request(const void *bytes, size_t size, struct tmk_box_request *request,
                              char reason[TMK_REASON_SIZE])
{
    struct tmk_daemon_request asked = {};
    memcpy(&asked, bytes, size < sizeof asked ? size : sizeof asked);
    if (asked.magic == TMK_DAEMON_MAGIC && asked.version != TMK_DAEMON_VERSION)
        return tmk_refuse(reason, "tallymarkd speaks protocol %d, not %u; use a library to match",
                          TMK_DAEMON_VERSION, asked.version);
    if (asked.magic != TMK_DAEMON_MAGIC || size != sizeof asked)
        return tmk_refuse(reason, "tallymarkd did not understand the request");
    if (asked.counter >= TMK_BOX_COUNTERS || !is_choice(asked.socket) || !is_choice(asked.box))
        return tmk_refuse(reason, "tallymarkd offers no such counter");
    *request = (struct tmk_box_request){
        .counter = (enum tmk_box_counter)asked.counter, .socket = asked.socket, .box = asked.box};
    return true;
}

static void make_printable(char *text, size_t size)
{
    for (text[size - 1] = '\0'; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

bool tmk_daemon_check_reply(struct tmk_daemon_reply *reply, size_t size, size_t descriptors)
{
    if (size < tmk_daemon_reply_size(0) || reply->magic != TMK_DAEMON_MAGIC ||
        reply->status > TMK_DAEMON_AGAIN || reply->count > TMK_MAX_RIGHTS ||
        size != tmk_daemon_reply_size(reply->count) ||
        (reply->count && reply->version != TMK_DAEMON_VERSION))
        return false;
    make_printable(reply->reason, sizeof reply->reason);
    size_t open = 0;
    for (struct tmk_daemon_tap *tap = reply->taps; tap < reply->taps + reply->count; tap++) {
        if (tap->state > TMK_TAP_PHANTOM || tap->width < 1 || tap->width > 64 || tap->socket < -1 ||
            tap->socket > INT32_MAX || !isfinite(tap->weight))
            return false;
        make_printable(tap->box, sizeof tap->box);
        make_printable(tap->trouble, sizeof tap->trouble);
        open += tap->state == TMK_TAP_OPEN;
    }
    return open == descriptors && (open > 0) == (reply->status == TMK_REACH_OPEN);
}
