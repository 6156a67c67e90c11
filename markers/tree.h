/* Finding and growing a thread's names and nodes. What adds one returns null past a limit or when
 * memory runs out, and keeps errno. */
#ifndef TMK_TREE_H
#define TMK_TREE_H

#include "markers/thread.h"

/* A thread with a closed root and no reader. */
struct tmk_thread *tmk_tree_new(size_t width);
void tmk_tree_free(struct tmk_thread *thread);

TMK_INLINE bool tmk_is_named(const struct tmk_name *name, struct tmk_key key, const char *text)
{
    return tmk_same_key(&name->key, key) &&
           (key.length <= TMK_SHORT_NAME || !memcmp(name->label->text, text, key.length));
}

TMK_INLINE struct tmk_name *tmk_find_name(const struct tmk_thread *thread, struct tmk_key key,
                                          const char *text)
{
    struct tmk_name *name;
    TMK_FOR_CANDIDATES (name, &thread->names, tmk_hash_name(key, text))
        if (TMK_LIKELY(tmk_is_named(name, key, text)))
            break;
    return name;
}

struct tmk_name *tmk_name_of_text(struct tmk_thread *thread, const char *text, size_t length);
struct tmk_name *tmk_name_of_handle(struct tmk_thread *thread, const struct tmk_label *label);

/* Children of the current node. */
struct tmk_node *tmk_region_node(struct tmk_thread *thread, struct tmk_name *name);
struct tmk_node *tmk_team_node(struct tmk_thread *thread, const struct tmk_path *path);

/* A node outside the tree, which no snapshot sees. */
struct tmk_node *tmk_loose_node(struct tmk_thread *thread);

/* A detached node stays open but has no new children. It is charged all that its thread is. */
void tmk_set_detached(struct tmk_thread *thread, struct tmk_node *node, bool detached);

static inline void tmk_flag(struct tmk_node *node, unsigned flags)
{
    TMK_SET(node->flags, TMK_GET(node->flags) | flags);
}

#endif
