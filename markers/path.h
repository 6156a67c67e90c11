/* The process's names and paths, each stored once. They never change or go away, so any thread may
 * follow a pointer to one. */
#ifndef TMK_PATH_H
#define TMK_PATH_H

#include "markers/key.h"

enum {
    TMK_MAX_NAME = 65536,
    TMK_MAX_DEPTH = 1024,
    TMK_MAX_PATHS = 250000, /* and as many names */
    TMK_MAX_NAME_BYTES = 256 << 20
};

struct tmk_label {
    uint32_t hash, length;
    int handle;
    char text[]; /* terminated */
};

struct tmk_path {
    const struct tmk_path *parent; /* null for the root, which is the whole run */
    const struct tmk_label *label;
    uint64_t place;     /* for the counters' readers */
    uint32_t id, depth; /* both 0 for the root; ids are dense */
};

extern const struct tmk_path tmk_root_path;

/* Find or add; null past a limit or when memory runs out. */
const struct tmk_label *tmk_label_of(const char *text, size_t length);
const struct tmk_path *tmk_path_of(const struct tmk_path *parent, const struct tmk_label *label);

const struct tmk_label *tmk_label_of_handle(int handle); /* null if there is none */

/* The nearest of `path` and its ancestors that has this name, or null. */
const struct tmk_path *tmk_path_named(const struct tmk_path *path, const struct tmk_label *label);
const struct tmk_path *tmk_common_ancestor(const struct tmk_path *a, const struct tmk_path *b);

#endif
