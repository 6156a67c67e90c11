#include "markers/team.h"

#include "markers/process.h"
#include "markers/tree.h"

/* A region may begin in one parallel construct and end in a later one. In between it is parked:
 * open but detached. A team that inherits its path takes it up again. */
static void unpark(struct tmk_thread *thread, const struct tmk_path *path)
{
    struct tmk_node *top = thread->parked;
    thread->parked = nullptr;
    while (top != thread->root &&
           (top->kind == TMK_NODE_TEAM || tmk_common_ancestor(top->path, path) != top->path))
        top = top->parent;
    if (top == thread->root || thread->current != thread->root)
        return;
    uint64_t now = tmk_move_to(thread, top);
    for (struct tmk_node *node = top; node != thread->root; node = node->parent) {
        if (node->kind == TMK_NODE_TEAM)
            tmk_stamp(thread, node, now, TMK_OPENING);
        else
            tmk_set_detached(thread, node, false);
    }
}

/* An idle worker is no rival for its socket's traffic. */
static void set_idle(struct tmk_thread *thread, bool idle, uint64_t now)
{
    if (thread->reader->wants_waits)
        tmk_reader_wait(thread->reader, now ? now : tmk_clock_now(), idle);
}

bool tmk_join_team(const struct tmk_path *path)
{
    struct tmk_thread *thread = tmk_self;
    if (TMK_UNLIKELY(!thread) && (!tmk_is_measuring() || !(thread = tmk_adopt_this_thread())))
        return false;
    if (thread->in_team || TMK_GET(thread->busy))
        return false;
    tmk_set_busy(thread, true);
    thread->in_team = true;
    atomic_store_explicit(&thread->team_path, path, memory_order_release);
    TMK_ADD(thread->team_count, 1);
    if (TMK_UNLIKELY(thread->parked))
        unpark(thread, path);
    struct tmk_node *node = path == thread->current->path ? nullptr : tmk_team_node(thread, path);
    uint64_t now = 0;
    if (node) {
        now = tmk_move_to(thread, node);
        tmk_stamp(thread, node, now, TMK_OPENING);
    }
    set_idle(thread, false, now);
    tmk_set_busy(thread, false);
    return true;
}

void tmk_leave_team(void)
{
    struct tmk_thread *thread = tmk_self;
    if (!thread || !thread->in_team)
        return;
    tmk_set_busy(thread, true);
    thread->in_team = false;
    struct tmk_node *node = thread->current;
    uint64_t now = node == thread->root ? 0 : tmk_move_to(thread, thread->root);
    for (; node != thread->root; node = node->parent) {
        if (TMK_LIKELY(node->kind == TMK_NODE_TEAM)) {
            tmk_stamp(thread, node, now, TMK_CLOSING);
        } else {
            tmk_set_detached(thread, node, true);
            thread->parked = thread->parked ? thread->parked : node;
        }
    }
    set_idle(thread, true, now);
    tmk_set_busy(thread, false);
}

bool tmk_rejoin_team(void)
{
    const struct tmk_thread *thread = tmk_self;
    return thread && !thread->in_team && TMK_GET(thread->team_count) &&
           tmk_join_team(TMK_GET(thread->team_path));
}
