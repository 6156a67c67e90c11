/* The kernel drops a file from an epoll set when its last descriptor anywhere is closed, and lists
 * the set in /proc. So a set that is never waited on tells what clients still hold, and they can
 * neither reach nor fool it. */
#include "tools/daemon/grants.h"

#include "component/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum { SHORTEST_GRANT_NS = 50000000, SWEEP_PAUSE_NS = 10000000 };

static struct grant {
    bool counts, is_held;
    uid_t user;
    uint64_t given_ns;
} grants[TMK_MAX_GRANTS];

static unsigned user_limit, total_limit;
static int watched = -1;
static uint64_t swept_ns;

static bool sweep(uint64_t now)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/self/fdinfo/%d", watched);
    FILE *listing = fopen(line, "re");
    if (!listing)
        return false;
    for (unsigned i = 0; i < total_limit; i++)
        grants[i].is_held = false;
    while (fgets(line, sizeof line, listing)) {
        const char *data = strstr(line, " data:");
        unsigned long number = data ? strtoul(data + strlen(" data:"), nullptr, 16) : total_limit;
        if (number < total_limit)
            grants[number].is_held = true;
    }
    bool is_whole = !ferror(listing);
    fclose(listing);
    for (unsigned i = 0; i < total_limit && is_whole; i++)
        if (!grants[i].is_held && now - grants[i].given_ns >= SHORTEST_GRANT_NS)
            grants[i].counts = false;
    swept_ns = now;
    return is_whole;
}

bool tmk_grants_start(unsigned per_user, unsigned total)
{
    user_limit = per_user;
    total_limit = total;
    watched = epoll_create1(EPOLL_CLOEXEC);
    return watched >= 0 && sweep(0);
}

static int find_room(uid_t user)
{
    unsigned own = 0, own_held = 0, held = 0;
    int vacant = TMK_GRANT_AGAIN;
    for (unsigned i = 0; i < total_limit; i++) {
        if (!grants[i].counts) {
            vacant = (int)i;
            continue;
        }
        own += grants[i].user == user;
        own_held += grants[i].user == user && grants[i].is_held;
        held += grants[i].is_held;
    }
    if (own >= user_limit)
        return own_held == own ? TMK_GRANT_USER_LIMIT : TMK_GRANT_AGAIN;
    return held == total_limit ? TMK_GRANT_TOTAL_LIMIT : vacant;
}

int tmk_grant_new(uid_t user)
{
    uint64_t now = tmk_monotonic_ns();
    int grant = find_room(user);
    if (grant < 0)
        grant = now - swept_ns >= SWEEP_PAUSE_NS && sweep(now) ? find_room(user) : TMK_GRANT_AGAIN;
    if (grant >= 0)
        grants[grant] = (struct grant){.counts = true, .user = user, .given_ns = now};
    return grant;
}

bool tmk_grant_track(int grant, int fd)
{
    struct epoll_event event = {.data.u64 = (uint64_t)grant};
    return epoll_ctl(watched, EPOLL_CTL_ADD, fd, &event) == 0;
}
