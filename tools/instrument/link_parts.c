#include "tools/instrument/link_parts.h"

#include "tools/instrument/memory.h"
#include "tools/instrument/words.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add(struct tmk_pool *pool, struct tmk_parts *parts, const char *path)
{
    /* Members of one archive may have the same name. */
    for (const struct tmk_part *known = parts->first; known; known = known->next)
        if (!strcmp(known->path, path))
            return;
    struct tmk_part *part = TMK_NEW(pool, struct tmk_part, 1);
    part->path = path;
    *(parts->last ? &parts->last->next : &parts->first) = part;
    parts->last = part;
    parts->count++;
}

static void add_by_prefix(struct tmk_pool *pool, struct tmk_parts *parts, const char *folder,
                          const char *prefix)
{
    struct dirent **entries = nullptr;
    int count = scandir(folder, &entries, nullptr, versionsort);
    for (int i = 0; i < count; i++) {
        if (tmk_starts_with(entries[i]->d_name, prefix))
            add(pool, parts, tmk_pool_print(pool, "%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

/* d/a.o gives d/NAME.lto.a.s, and d/lib.a(a.o) gives d/NAME.lto.lib.a(a.o at OFFSET).s. */
static void add_for_input(struct tmk_pool *pool, struct tmk_parts *parts, const char *name,
                          char *input)
{
    char *slash = strrchr(input, '/'), *file = slash ? slash + 1 : input;
    const char *folder = slash ? tmk_copy_text(pool, input, file - input) : ".";
    size_t length = strlen(file);
    if (length && file[length - 1] == ')') {
        file[length - 1] = '\0';
        add_by_prefix(pool, parts, folder, tmk_pool_print(pool, "%s.lto.%s at ", name, file));
        return;
    }
    char *suffix = strrchr(file, '.');
    if (suffix)
        *suffix = '\0';
    const char *path = tmk_pool_print(pool, "%s/%s.lto.%s.s", folder, name, file);
    if (access(path, F_OK) == 0)
        add(pool, parts, path);
}

void tmk_find_parts(struct tmk_pool *pool, struct tmk_parts *parts, const char *folder,
                    const char *name, FILE *inputs)
{
    add_by_prefix(pool, parts, folder, name);
    char *line = nullptr;
    size_t capacity = 0;
    while (getline(&line, &capacity, inputs) > 0) {
        line[strcspn(line, "\n")] = '\0';
        add_for_input(pool, parts, name, line);
    }
    free(line);
}
