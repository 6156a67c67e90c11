/* Finds the group files. */
#include "component/groups/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 * 1024 };

struct loader {
    struct tmk_catalog *catalog;
    tmk_notice_fn *notice;
    void *context;
};

static void complain(const struct loader *loader, const char *error)
{
    if (loader->notice)
        loader->notice(loader->context, tmk_pool_print(&loader->catalog->pool,
                                                       "a group file was left out: %s", error));
}

static bool parse_file(struct tmk_catalog *catalog, const char *path, int fd,
                       char error[TMK_REASON_SIZE])
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return tmk_refuse(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
        return tmk_refuse(error, "%s is not a regular file of at most %d KiB", path,
                          LARGEST_FILE / 1024);
    char *text = tmk_pool_take(&catalog->pool, (size_t)status.st_size);
    if (!text || TEMP_FAILURE_RETRY(read(fd, text, (size_t)status.st_size)) != status.st_size)
        return tmk_refuse(error, "%s could not be read", path);
    return tmk_catalog_parse(catalog, path, text, (size_t)status.st_size, tmk_cpu(), true, error);
}

static void load_file(const struct loader *loader, const char *path)
{
    char error[TMK_REASON_SIZE];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a FIFO must not hang the program */
    if (!parse_file(loader->catalog, path, fd, error))
        complain(loader, error);
    if (fd >= 0)
        close(fd);
}

static int is_group_file(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && suffix &&
           (!strcasecmp(suffix, ".groups") || !strcasecmp(suffix, ".group"));
}

static bool load_folder(const struct loader *loader, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_group_file, versionsort);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        load_file(loader,
                  tmk_pool_print(&loader->catalog->pool, "%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return true;
}

void tmk_catalog_load(struct tmk_catalog *catalog, tmk_notice_fn *notice, void *context)
{
    const struct loader loader = {catalog, notice, context};
    char error[TMK_REASON_SIZE];
    for (const struct tmk_built_in_file *file = tmk_built_in_files; file->name; file++)
        if (!tmk_catalog_parse(catalog, file->name, file->text, strlen(file->text), tmk_cpu(),
                               false, error))
            complain(&loader, error);

    for (const char *list = secure_getenv("TALLYMARK_GROUPS"); list && *list;) {
        size_t length = strcspn(list, ":");
        const char *path = tmk_pool_print(&catalog->pool, "%.*s", (int)length, list);
        if (*path && !load_folder(&loader, path))
            load_file(&loader, path);
        list += length + (list[length] == ':');
    }

    const char *config = secure_getenv("XDG_CONFIG_HOME"), *home = secure_getenv("HOME");
    if (config && *config)
        load_folder(&loader, tmk_pool_print(&catalog->pool, "%s/tallymark/groups", config));
    else if (home)
        load_folder(&loader, tmk_pool_print(&catalog->pool, "%s/.config/tallymark/groups", home));
}

const struct tmk_entry *tmk_catalog_entry(const struct tmk_catalog *catalog,
                                          enum tmk_entry_kind kind, const char *name)
{
    const struct tmk_entry *entry = catalog->entries;
    while (entry && (entry->kind != kind || strcasecmp(entry->name, name) != 0))
        entry = entry->next;
    return entry;
}
