/* The markers. Each public function handles the common case in line: a known name, properly nested.
 * All else goes to tmk_begin_name and tmk_end_name. */
#include "markers/regions.h"
#include "config.h"

#include "markers/process.h"
#include "markers/tallymark.h"

#undef tallymark_begin
#undef tallymark_end
#undef tallymark_begin_n
#undef tallymark_end_n
#undef tallymark_begin_handle
#undef tallymark_end_handle

#ifdef HAVE_SYS_SDT_H
#include <sys/sdt.h>
#define PROBE(event, name) DTRACE_PROBE1(tallymark, event, &(name)->label->text[0])
#else
#define PROBE(event, name) ((void)0)
#endif

#define OUT_OF_LINE [[gnu::noinline]] static

TMK_INLINE int enter(struct tmk_thread *thread, struct tmk_node *node)
{
    TMK_ADD(node->calls, 1);
    if (!thread->plain)
        return thread->crossings.enter(thread, node);
    thread->current = node;
    TMK_ADD(node->ticks, -(tmk_cycles() + TMK_OPEN));
    return tmk_release(thread, 0);
}

TMK_INLINE int leave(struct tmk_thread *thread, struct tmk_node *node)
{
    if (!thread->plain)
        return thread->crossings.leave(thread, node);
    thread->current = node->parent;
    TMK_ADD(node->ticks, tmk_cycles() + TMK_OPEN);
    return tmk_release(thread, 0);
}

int tmk_begin_name(struct tmk_thread *thread, struct tmk_name *name)
{
    PROBE(region_begin, name);
    struct tmk_node *node = name->node;
    if (TMK_UNLIKELY(tmk_is_open(TMK_GET(node->ticks)))) {
        node->reentries += node->reentries < UINT32_MAX;
        TMK_ADD(node->calls, 1);
        tmk_flag(node, TMK_ROW_REENTERED);
        return tmk_release(thread, 0);
    }
    if (!(node = tmk_region_node(thread, name)))
        return tmk_release(thread, TALLYMARK_ERROR_LIMIT);
    name->node = node;
    return enter(thread, node);
}

static int end_without_begin(struct tmk_thread *thread, struct tmk_name *name)
{
    /* After a refused begin, the fault is ours and not the program's. */
    if (tmk_mishaps(TMK_MISHAP_LIMIT))
        return tmk_release(thread, TALLYMARK_ERROR_NOT_OPEN);
    struct tmk_node *node = name->node->path ? name->node : tmk_region_node(thread, name);
    if (node)
        tmk_flag(node, TMK_ROW_UNMATCHED_END);
    return tmk_release(thread, TALLYMARK_ERROR_NOT_OPEN);
}

/* The regions opened within `node` go on without it. */
static void end_out_of_turn(struct tmk_thread *thread, struct tmk_node *node)
{
    struct tmk_node *inner = thread->current;
    uint64_t now = tmk_move_to(thread, node->parent);
    for (; inner != node; inner = inner->parent) {
        if (inner->kind == TMK_NODE_TEAM) {
            tmk_stamp(thread, inner, now, TMK_CLOSING);
        } else {
            tmk_set_detached(thread, inner, true);
            tmk_flag(inner, TMK_ROW_OVERLAPPED);
        }
    }
    tmk_stamp(thread, node, now, TMK_CLOSING);
}

int tmk_end_name(struct tmk_thread *thread, struct tmk_name *name)
{
    PROBE(region_end, name);
    struct tmk_node *node = name->node;
    if (!tmk_is_open(TMK_GET(node->ticks)))
        return end_without_begin(thread, name);
    if (node->reentries) {
        node->reentries--;
    } else if (TMK_GET(node->detached)) {
        tmk_stamp(thread, node, tmk_move_to(thread, thread->current), TMK_CLOSING);
        tmk_set_detached(thread, node, false);
        thread->parked = nullptr;
    } else {
        end_out_of_turn(thread, node);
    }
    return tmk_release(thread, 0);
}

struct tmk_thread *tmk_claim_thread(int *status)
{
    struct tmk_thread *thread = tmk_self ? tmk_self : tmk_adopt_this_thread();
    if (!thread) {
        *status = tmk_is_off() ? 0 : TALLYMARK_ERROR_LIMIT;
        return nullptr;
    }
    if (TMK_GET(thread->busy)) {
        tmk_count_mishap(TMK_MISHAP_INTERRUPTED);
        *status = TALLYMARK_ERROR_BUSY;
        return nullptr;
    }
    tmk_set_busy(thread, true);
    return thread;
}

static int refuse_argument(struct tmk_thread *thread)
{
    tmk_count_mishap(TMK_MISHAP_ARGUMENT);
    return tmk_release(thread, TALLYMARK_ERROR_ARGUMENT);
}

struct tmk_name *tmk_claim_name(const char *text, size_t length, int *status)
{
    struct tmk_thread *thread = tmk_claim_thread(status);
    if (!thread)
        return nullptr;
    if (!text || length - 1 >= TMK_MAX_NAME) {
        *status = refuse_argument(thread);
        return nullptr;
    }
    struct tmk_name *name = tmk_name_of_text(thread, text, length);
    if (!name)
        *status = tmk_release(thread, TALLYMARK_ERROR_LIMIT);
    return name;
}

typedef int marker_fn(struct tmk_thread *thread, struct tmk_name *name);

OUT_OF_LINE int mark_by_text(const char *text, size_t length, marker_fn *mark)
{
    int status;
    struct tmk_name *name = tmk_claim_name(text, length, &status);
    return name ? mark(tmk_self, name) : status;
}

OUT_OF_LINE int mark_by_handle(int handle, marker_fn *mark)
{
    int status;
    struct tmk_thread *thread = tmk_claim_thread(&status);
    if (!thread)
        return status;
    const struct tmk_label *label = tmk_label_of_handle(handle);
    if (!label)
        return refuse_argument(thread);
    struct tmk_name *name = tmk_name_of_handle(thread, label);
    return name ? mark(thread, name) : tmk_release(thread, TALLYMARK_ERROR_LIMIT);
}

TMK_INLINE bool is_ready(const struct tmk_thread *thread)
{
    return TMK_LIKELY(thread) && TMK_LIKELY(!TMK_GET(thread->busy));
}

TMK_INLINE bool is_next(const struct tmk_thread *thread, const struct tmk_node *node)
{
    return TMK_LIKELY(node->parent == thread->current) && TMK_LIKELY(!TMK_GET(node->detached));
}

TMK_INLINE int begin_text(struct tmk_thread *thread, const char *text, size_t length)
{
    tmk_set_busy(thread, true);
    struct tmk_name *name = tmk_find_name(thread, tmk_key_of(text, length), text);
    if (TMK_UNLIKELY(!name)) {
        tmk_set_busy(thread, false);
        return mark_by_text(text, length, tmk_begin_name);
    }
    if (!is_next(thread, name->node))
        return tmk_begin_name(thread, name);
    PROBE(region_begin, name);
    return enter(thread, name->node);
}

TMK_INLINE int end_text(struct tmk_thread *thread, const char *text, size_t length)
{
    struct tmk_node *node = thread->current;
    if (TMK_UNLIKELY(!tmk_is_named(node->name, tmk_key_of(text, length), text)) ||
        TMK_UNLIKELY(node->reentries))
        return mark_by_text(text, length, tmk_end_name);
    tmk_set_busy(thread, true);
    PROBE(region_end, node->name);
    return leave(thread, node);
}

/* Long names are out of line, so that short ones call nothing and save no registers. */
#define DEFINE_BY_TEXT(verb)                                                                       \
    OUT_OF_LINE int verb##_other(const char *text, size_t length, struct tmk_thread *thread)       \
    {                                                                                              \
        if (is_ready(thread) && text && length > TMK_SHORT_NAME && length <= TMK_MAX_NAME)         \
            return verb##_text(thread, text, length);                                              \
        return mark_by_text(text, length, tmk_##verb##_name);                                      \
    }                                                                                              \
    TMK_INLINE int verb##_any(const char *text, size_t length)                                     \
    {                                                                                              \
        struct tmk_thread *thread = tmk_self;                                                      \
        if (TMK_LIKELY(text) && is_ready(thread) && TMK_LIKELY(length - 1 < TMK_SHORT_NAME))       \
            return verb##_text(thread, text, length);                                              \
        return tmk_is_off() ? 0 : verb##_other(text, length, thread);                              \
    }                                                                                              \
    int tallymark_##verb##_n(const char *name, size_t length) { return verb##_any(name, length); } \
    int tallymark_##verb(const char *name) { return verb##_any(name, tmk_length_of(name)); }

DEFINE_BY_TEXT(begin)
DEFINE_BY_TEXT(end)

int tmk_handle(const char *text, size_t length)
{
    int status;
    const struct tmk_name *known = tmk_claim_name(text, length, &status);
    if (!known)
        return status ? status : 1;
    return tmk_release(tmk_self, known->label->handle);
}

int tallymark_handle(const char *name) { return tmk_handle(name, tmk_length_of(name)); }

int tallymark_begin_handle(int handle)
{
    struct tmk_thread *thread = tmk_self;
    if (is_ready(thread) && TMK_LIKELY((uint32_t)handle < thread->handle_count)) {
        tmk_set_busy(thread, true);
        struct tmk_name *name = thread->by_handle[(uint32_t)handle];
        if (is_next(thread, name->node)) {
            PROBE(region_begin, name);
            return enter(thread, name->node);
        }
        if (name->label)
            return tmk_begin_name(thread, name);
        tmk_set_busy(thread, false);
    }
    return tmk_is_off() ? 0 : mark_by_handle(handle, tmk_begin_name);
}

int tallymark_end_handle(int handle)
{
    struct tmk_thread *thread = tmk_self;
    if (is_ready(thread)) {
        struct tmk_node *node = thread->current;
        if (TMK_LIKELY(node->handle == handle) && TMK_LIKELY(!node->reentries)) {
            tmk_set_busy(thread, true);
            PROBE(region_end, node->name);
            return leave(thread, node);
        }
    }
    return tmk_is_off() ? 0 : mark_by_handle(handle, tmk_end_name);
}

double tmk_measure_pair(struct tmk_thread *thread)
{
    enum { ROUNDS = 5, PAIRS = 8 };
    struct tmk_node *node = tmk_loose_node(thread);
    uint64_t best = UINT64_MAX;
    for (int round = 0; node && round < ROUNDS; round++) {
        uint64_t start = tmk_clock_now();
        for (int pair = 0; pair < PAIRS; pair++) {
            enter(thread, node);
            leave(thread, node);
        }
        uint64_t ticks = tmk_clock_now() - start;
        best = ticks < best ? ticks : best;
    }
    tmk_set_busy(thread, true);
    return node ? (double)best / PAIRS : 0;
}
