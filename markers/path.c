#include "markers/path.h"

#include "component/job.h"
#include "component/reader.h"
#include "markers/lock.h"

#include <stdatomic.h>

const struct tmk_path tmk_root_path = {.place = TMK_PLACE_OUTSIDE};

/* Nothing calls malloc under this lock: a signal handler may be waiting for it inside malloc. */
static struct tmk_lock lock = TMK_LOCK_INITIALIZER;
static struct tmk_arena arena;
static struct tmk_table labels, paths;
static const struct tmk_label **by_handle;
static size_t name_bytes;
static uint32_t path_count = 1;
static _Atomic uint32_t label_count;

static bool have_tables(void)
{
    if (!by_handle && tmk_table_start(&labels, &arena) && tmk_table_start(&paths, &arena))
        by_handle = tmk_arena_take(&arena, (TMK_MAX_PATHS + 1) * sizeof *by_handle);
    return by_handle;
}

static uint32_t label_hash(const void *label) { return ((const struct tmk_label *)label)->hash; }

static uint32_t path_hash(const void *entry)
{
    const struct tmk_path *path = entry;
    return tmk_pair_hash(path->parent, path->label);
}

static const struct tmk_label *intern_label(const char *text, size_t length)
{
    uint32_t hash = tmk_hash_name(tmk_key_of(text, length), text);
    struct tmk_label *label;
    TMK_FOR_CANDIDATES (label, &labels, hash)
        if (label->hash == hash && label->length == length && !memcmp(label->text, text, length))
            return label;
    if (label_count == TMK_MAX_PATHS || name_bytes + length > TMK_MAX_NAME_BYTES ||
        !(label = tmk_arena_take(&arena, sizeof *label + length + 1)))
        return nullptr;
    *label = (struct tmk_label){hash, (uint32_t)length, (int)label_count + 1};
    memcpy(label->text, text, length);
    if (!tmk_table_add(&labels, &arena, TMK_SELDOM_SEARCHED, label, label_hash))
        return nullptr;
    name_bytes += length;
    by_handle[label->handle] = label;
    label_count++;
    return label;
}

static const struct tmk_path *intern_path(const struct tmk_path *parent,
                                          const struct tmk_label *label)
{
    struct tmk_path *path;
    TMK_FOR_CANDIDATES (path, &paths, tmk_pair_hash(parent, label))
        if (path->parent == parent && path->label == label)
            return path;
    if (path_count > TMK_MAX_PATHS || parent->depth == TMK_MAX_DEPTH ||
        !(path = tmk_arena_take(&arena, sizeof *path)))
        return nullptr;
    uint64_t place = tmk_key_mix(parent->place, label->text, label->length + 1) | 1;
    *path = (struct tmk_path){parent, label, place, path_count, parent->depth + 1};
    if (!tmk_table_add(&paths, &arena, TMK_SELDOM_SEARCHED, path, path_hash))
        return nullptr;
    path_count++;
    return path;
}

const struct tmk_label *tmk_label_of(const char *text, size_t length)
{
    tmk_lock(&lock);
    const struct tmk_label *label = have_tables() ? intern_label(text, length) : nullptr;
    tmk_unlock(&lock);
    return label;
}

const struct tmk_path *tmk_path_of(const struct tmk_path *parent, const struct tmk_label *label)
{
    tmk_lock(&lock);
    const struct tmk_path *path = intern_path(parent, label);
    tmk_unlock(&lock);
    return path;
}

const struct tmk_label *tmk_label_of_handle(int handle)
{
    return handle > 0 && (uint32_t)handle <= label_count ? by_handle[handle] : nullptr;
}

const struct tmk_path *tmk_path_named(const struct tmk_path *path, const struct tmk_label *label)
{
    while (path && path->label != label)
        path = path->parent;
    return path;
}

const struct tmk_path *tmk_common_ancestor(const struct tmk_path *a, const struct tmk_path *b)
{
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}
