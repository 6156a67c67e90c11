#include "markers/tree.h"

#include "markers/process.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

/* Stands in where there is no name or no node yet, so that the markers need not test for null. Its
 * length matches no text, and its node is nobody's child. */
static struct tmk_node no_node;
static struct tmk_name no_name = {.node = &no_node};

static void *take(struct tmk_thread *thread, size_t size)
{
    return tmk_arena_take(&thread->arena, size);
}

struct tmk_node *tmk_loose_node(struct tmk_thread *thread)
{
    struct tmk_node *node = take(thread, sizeof *node + thread->width * sizeof *node->words);
    if (node) {
        node->parent = thread->current;
        node->name = &no_name;
        node->handle = INT64_MIN;
        node->path = &tmk_root_path;
    }
    return node;
}

struct tmk_thread *tmk_tree_new(size_t width)
{
    /* On the heap, where a leak checker can follow its pointers. */
    struct tmk_thread *thread = aligned_alloc(alignof(struct tmk_thread), sizeof *thread);
    if (!thread)
        return nullptr;
    *thread = (struct tmk_thread){.width = width, .team_path = &tmk_root_path};
    thread->words = take(thread, width * sizeof *thread->words);
    thread->current = thread->root = tmk_loose_node(thread);
    thread->newest = thread->root;
    if (thread->words && thread->root && tmk_table_start(&thread->names, &thread->arena) &&
        tmk_table_start(&thread->nodes, &thread->arena))
        return thread;
    tmk_tree_free(thread);
    return nullptr;
}

void tmk_tree_free(struct tmk_thread *thread)
{
    tmk_arena_free(thread->arena);
    free(thread);
}

/* Ends a slow path that may have touched errno. */
static void *outcome(void *made, int saved_errno)
{
    if (!made)
        tmk_count_mishap(TMK_MISHAP_LIMIT);
    errno = saved_errno;
    return made;
}

static uint32_t name_hash(const void *name) { return ((const struct tmk_name *)name)->label->hash; }

static struct tmk_name *add_name(struct tmk_thread *thread, const struct tmk_label *label)
{
    struct tmk_name *name = label ? take(thread, sizeof *name) : nullptr;
    if (!name)
        return nullptr;
    *name = (struct tmk_name){tmk_key_of(label->text, label->length), label, &no_node};
    return tmk_table_add(&thread->names, &thread->arena, TMK_OFTEN_SEARCHED, name, name_hash)
               ? name
               : nullptr;
}

struct tmk_name *tmk_name_of_text(struct tmk_thread *thread, const char *text, size_t length)
{
    struct tmk_name *name = tmk_find_name(thread, tmk_key_of(text, length), text);
    if (name)
        return name;
    int saved_errno = errno;
    return outcome(add_name(thread, tmk_label_of(text, length)), saved_errno);
}

static bool make_room_for_handle(struct tmk_thread *thread, uint32_t handle)
{
    if (handle < thread->handle_count)
        return true;
    uint32_t count = 2 * handle + 16;
    struct tmk_name **larger = take(thread, count * sizeof *larger);
    if (!larger)
        return false;
    for (uint32_t i = 0; i < count; i++)
        larger[i] = i < thread->handle_count ? thread->by_handle[i] : &no_name;
    tmk_arena_discard(thread->by_handle, thread->handle_count * sizeof *larger);
    thread->by_handle = larger;
    thread->handle_count = count;
    return true;
}

struct tmk_name *tmk_name_of_handle(struct tmk_thread *thread, const struct tmk_label *label)
{
    uint32_t handle = (uint32_t)label->handle;
    if (handle < thread->handle_count && thread->by_handle[handle] != &no_name)
        return thread->by_handle[handle];
    int saved_errno = errno;
    struct tmk_name *name = tmk_name_of_text(thread, label->text, label->length);
    if (name && make_room_for_handle(thread, handle))
        thread->by_handle[handle] = name;
    errno = saved_errno;
    return name;
}

static const void *identity(const struct tmk_node *node)
{
    return node->kind == TMK_NODE_TEAM ? (const void *)node->path : node->name;
}

static uint32_t node_hash(const void *node)
{
    return tmk_pair_hash(((const struct tmk_node *)node)->parent, identity(node));
}

TMK_INLINE struct tmk_node *find_child(const struct tmk_thread *thread, const void *wanted)
{
    struct tmk_node *node;
    TMK_FOR_CANDIDATES (node, &thread->nodes, tmk_pair_hash(thread->current, wanted))
        if (node->parent == thread->current && identity(node) == wanted)
            break;
    return node;
}

static struct tmk_node *add_child(struct tmk_thread *thread, enum tmk_node_kind kind,
                                  struct tmk_name *name, const struct tmk_path *path)
{
    struct tmk_node *node = path ? tmk_loose_node(thread) : nullptr;
    if (!node)
        return nullptr;
    node->kind = kind;
    node->name = name;
    if (name->label)
        node->handle = name->label->handle;
    node->path = path;
    if (!tmk_table_add(&thread->nodes, &thread->arena, TMK_SOMETIMES_SEARCHED, node, node_hash))
        return nullptr;
    TMK_SET(thread->cpu, sched_getcpu());
    node->older = TMK_GET(thread->newest);
    atomic_store_explicit(&thread->newest, node, memory_order_release);
    return node;
}

[[gnu::noinline]] static struct tmk_node *add_region(struct tmk_thread *thread,
                                                     struct tmk_name *name)
{
    int saved_errno = errno;
    tmk_activate_unless_in_handler();
    const struct tmk_path *above = thread->current->path;
    if (!tmk_path_named(above, name->label))
        return outcome(add_child(thread, TMK_NODE_REGION, name, tmk_path_of(above, name->label)),
                       saved_errno);
    return outcome(add_child(thread, TMK_NODE_ALIAS, name, above), saved_errno);
}

struct tmk_node *tmk_region_node(struct tmk_thread *thread, struct tmk_name *name)
{
    struct tmk_node *node = find_child(thread, name);
    return node ? node : add_region(thread, name);
}

struct tmk_node *tmk_team_node(struct tmk_thread *thread, const struct tmk_path *path)
{
    struct tmk_node *node = find_child(thread, path);
    if (TMK_LIKELY(node))
        return node;
    int saved_errno = errno;
    return outcome(add_child(thread, TMK_NODE_TEAM, &no_name, path), saved_errno);
}

void tmk_set_detached(struct tmk_thread *thread, struct tmk_node *node, bool detached)
{
    struct tmk_charges *stranded = node->stranded;
    if (!stranded && detached) {
        int saved_errno = errno;
        node->stranded = stranded = outcome(take(thread, sizeof *stranded), saved_errno);
    }
    TMK_SET(node->detached, detached);
    if (!stranded)
        return;
    const struct tmk_charges *all = &thread->charged;
    int64_t sign = detached ? TMK_OPENING : TMK_CLOSING;
    TMK_ADD(stranded->flops, (double)sign * TMK_GET(all->flops));
    TMK_ADD(stranded->bytes, (double)sign * TMK_GET(all->bytes));
    TMK_ADD(stranded->mpi_ticks, (uint64_t)sign * TMK_GET(all->mpi_ticks));
    TMK_ADD(stranded->mpi_calls, (uint64_t)sign * TMK_GET(all->mpi_calls));
    TMK_ADD(stranded->mpi_bytes, (uint64_t)sign * TMK_GET(all->mpi_bytes));
}
