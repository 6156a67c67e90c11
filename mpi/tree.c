#include "mpi/tree.h"

#include <limits.h>
#include <stdlib.h>

struct envelope {
    uint32_t size, measured;
};

/* A rank's children are rank + 1, + 2, + 4, ... below this, and its parent is rank minus this. */
static int64_t span_of(const struct tmk_channel *channel)
{
    int64_t span = 1;
    while (span < channel->size && !(channel->rank & span))
        span *= 2;
    return span;
}

static struct tmk_profile *receive_profile(const struct tmk_channel *channel, int child,
                                           bool *measured, char error[TMK_ERROR_SIZE])
{
    struct envelope envelope;
    if (!channel->receive(channel, child, &envelope, sizeof envelope) || !envelope.size)
        return nullptr;
    *measured |= envelope.measured;
    void *bytes = malloc(envelope.size);
    struct tmk_profile *profile = nullptr;
    if (channel->receive(channel, child, bytes, envelope.size) && bytes)
        profile = tmk_profile_unpack(bytes, envelope.size, error);
    free(bytes);
    return profile;
}

static void merge_child(const struct tmk_channel *channel, int child, struct tmk_profile **profile,
                        bool *measured)
{
    char error[TMK_ERROR_SIZE] = "memory ran out, or a message failed";
    struct tmk_profile *theirs = receive_profile(channel, child, measured, error);
    if (!*profile) {
        *profile = theirs;
        return;
    }
    if (!theirs || !tmk_profile_merge(*profile, theirs)) {
        char note[TMK_ERROR_SIZE + 64];
        snprintf(note, sizeof note, "Some ranks' figures could not be merged: %s.", error);
        tmk_profile_note(*profile, note);
    }
    tmk_profile_free(theirs);
}

static void send_profile(const struct tmk_channel *channel, int parent,
                         const struct tmk_profile *profile, bool measured)
{
    size_t size = 0;
    void *bytes = profile ? tmk_profile_pack(profile, &size) : nullptr;
    struct envelope envelope = {bytes && size <= INT_MAX ? (uint32_t)size : 0, measured};
    if (channel->send(channel, parent, &envelope, sizeof envelope) && envelope.size)
        channel->send(channel, parent, bytes, size);
    free(bytes);
}

void tmk_tree_reduce(const struct tmk_channel *channel, struct tmk_profile **profile,
                     bool *measured)
{
    int64_t span = span_of(channel);
    for (int64_t step = 1; step < span && channel->rank + step < channel->size; step *= 2)
        merge_child(channel, (int)(channel->rank + step), profile, measured);
    if (channel->rank)
        send_profile(channel, (int)(channel->rank - span), *profile, *measured);
}

void tmk_tree_broadcast(const struct tmk_channel *channel, int *value)
{
    int64_t span = span_of(channel);
    if (channel->rank)
        channel->receive(channel, (int)(channel->rank - span), value, sizeof *value);
    for (int64_t step = span / 2; step; step /= 2)
        if (channel->rank + step < channel->size)
            channel->send(channel, (int)(channel->rank + step), value, sizeof *value);
}
