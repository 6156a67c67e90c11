/* Opening and closing a node on a thread that has counters to read. */
#include "markers/regions.h"

static int enter_counting(struct tmk_thread *thread, struct tmk_node *node)
{
    tmk_stamp(thread, node, tmk_move_to(thread, node), TMK_OPENING);
    return tmk_release(thread, 0);
}

static int leave_counting(struct tmk_thread *thread, struct tmk_node *node)
{
    tmk_stamp(thread, node, tmk_move_to(thread, node->parent), TMK_CLOSING);
    return tmk_release(thread, 0);
}

/* The same for the usual case: one source and nobody watching. With the width a constant the loop
 * is unrolled, and a pair takes a fifth fewer instructions. */
TMK_INLINE int cross(struct tmk_thread *thread, struct tmk_node *node, int64_t sign, size_t width)
{
    struct tmk_node *to = thread->current = sign == TMK_OPENING ? node : node->parent;
    uint64_t now = tmk_cycles();
    TMK_ADD(node->ticks, (uint64_t)sign * (now + TMK_OPEN));
    thread->only_part.read(thread->only_part.state, now, to->path->place, thread->words);
    const uint64_t *words = thread->words;
#pragma GCC unroll 10
    for (size_t i = 0; i < width; i++)
        TMK_ADD(node->words[i], (uint64_t)sign * (words[i] + TMK_OPEN));
    return tmk_release(thread, 0);
}

// clang-format off
#define FOR_USUAL_WIDTHS(DO) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10)
// clang-format on
#define DEFINE_CROSSINGS(width)                                                                    \
    static int enter_##width(struct tmk_thread *thread, struct tmk_node *node)                     \
    {                                                                                              \
        return cross(thread, node, TMK_OPENING, width);                                            \
    }                                                                                              \
    static int leave_##width(struct tmk_thread *thread, struct tmk_node *node)                     \
    {                                                                                              \
        return cross(thread, node, TMK_CLOSING, width);                                            \
    }
FOR_USUAL_WIDTHS(DEFINE_CROSSINGS)

void tmk_choose_crossings(struct tmk_thread *thread)
{
#define CROSSINGS(width) [width] = {enter_##width, leave_##width},
    static const struct tmk_crossings by_width[] = {FOR_USUAL_WIDTHS(CROSSINGS)};
    const struct tmk_reader *reader = thread->reader;
    thread->crossings = (struct tmk_crossings){enter_counting, leave_counting};
    if (tmk_clock_is_cycles && !thread->moved && reader->parts_end - reader->parts == 1 &&
        thread->width < sizeof by_width / sizeof *by_width && by_width[thread->width].enter) {
        thread->only_part = *reader->parts;
        thread->crossings = by_width[thread->width];
    }
}
