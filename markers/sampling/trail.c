#include "markers/sampling/trail.h"

#include <string.h>

struct tmk_stretch {
    uint64_t end;
    const struct tmk_path *path;
};

static void moved(void *state, const struct tmk_path *to)
{
    struct tmk_trail *trail = state;
    uint64_t head = tmk_ring_head(&trail->ring);
    if (head != trail->noted_head) {
        size_t written = trail->written;
        if (written - trail->taken < trail->capacity) {
            trail->stretches[written % trail->capacity] = (struct tmk_stretch){head, trail->path};
            atomic_store_explicit(&trail->written, written + 1, memory_order_release);
        }
        trail->noted_head = head;
    }
    atomic_store_explicit(&trail->path, to, memory_order_release);
}

struct tmk_trail *tmk_trail_open(const struct tmk_recipe *recipe, char reason[TMK_REASON_SIZE])
{
    struct tmk_ring ring;
    if (!tmk_ring_open(&ring, recipe, reason))
        return nullptr;
    /* Every stretch holds a waiting record, but for those at either end of a drain. */
    size_t capacity = tmk_ring_capacity(&ring) + 2, size = capacity * sizeof(struct tmk_stretch);
    struct tmk_arena arena = {};
    struct tmk_trail *trail = tmk_arena_take(&arena, sizeof *trail + size);
    if (!trail) {
        tmk_ring_close(&ring, false);
        tmk_refuse(reason, "there is no memory for a thread's samples");
        return nullptr;
    }
    *trail = (struct tmk_trail){.ring = ring,
                                .path = &tmk_root_path,
                                .capacity = capacity,
                                .stretches = (struct tmk_stretch *)(trail + 1),
                                .arena = arena};
    /* Takes the log's page faults now, rather than inside somebody's region. */
    memset(trail->stretches, 0, size);
    tmk_watch_this_thread(moved, trail);
    return trail;
}

void tmk_trail_close(struct tmk_trail *trail)
{
    tmk_watch_this_thread(nullptr, nullptr);
    tmk_ring_close(&trail->ring, false);
    tmk_arena_free(trail->arena);
}

static void drain_stretch(struct tmk_trail *trail, struct tmk_stretch stretch, tmk_sample_fn *each)
{
    for (struct tmk_sample sample; tmk_ring_next(&trail->ring, stretch.end, &sample);)
        each(stretch.path, &sample);
}

void tmk_trail_drain(struct tmk_trail *trail, tmk_sample_fn *each)
{
    /* In this order: whatever the thread left before `path` is then in the log. */
    struct tmk_stretch open = {.end = tmk_ring_head(&trail->ring)};
    open.path = trail->path;
    for (size_t written = trail->written; trail->taken != written; trail->taken++)
        drain_stretch(trail, trail->stretches[trail->taken % trail->capacity], each);
    drain_stretch(trail, open, each);
}
