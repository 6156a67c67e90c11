#include "report/checkpoint.h"

#include "report/buffer.h"
#include "report/message.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const endings[] = {
    [TMK_CHECKPOINT_DATA] = "",
    [TMK_CHECKPOINT_UNFINISHED] = ".part",
    [TMK_CHECKPOINT_LEFT] = ".left",
    [TMK_CHECKPOINT_APART] = ".apart",
};

static void format_name(char text[NAME_MAX], const struct tmk_checkpoint_name *name)
{
    snprintf(text, NAME_MAX, "%016" PRIx64 ".%d+%d%s", name->job, name->first_rank, name->ranks,
             endings[name->kind]);
}

bool tmk_checkpoint_path(char path[PATH_MAX], const char *folder,
                         const struct tmk_checkpoint_name *name)
{
    char text[NAME_MAX];
    format_name(text, name);
    return snprintf(path, PATH_MAX, "%s/%s", folder, text) < PATH_MAX;
}

bool tmk_checkpoint_parse_name(const char *text, struct tmk_checkpoint_name *name)
{
    char *end, canonical[NAME_MAX];
    name->job = strtoull(text, &end, 16);
    if (*end != '.')
        return false;
    name->first_rank = (int)(strtoul(end + 1, &end, 10) & INT_MAX);
    if (*end != '+')
        return false;
    name->ranks = (int)(strtoul(end + 1, &end, 10) & INT_MAX);
    for (size_t kind = 0; kind < sizeof endings / sizeof *endings; kind++) {
        name->kind = (enum tmk_checkpoint_kind)kind;
        format_name(canonical, name);
        if (!strcmp(canonical, text))
            return true;
    }
    return false;
}

void tmk_checkpoint_visit(const char *folder, tmk_checkpoint_fn *visit, void *context)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct tmk_checkpoint_name name;
        char path[PATH_MAX];
        if (tmk_checkpoint_parse_name(entry->d_name, &name) &&
            tmk_checkpoint_path(path, folder, &name))
            visit(context, path, &name);
    }
    closedir(listing);
}

void tmk_checkpoint_visit_beside(const char *folder, tmk_checkpoint_fn *visit, void *context)
{
    const char *slash = strrchr(folder, '/'), *own = slash ? slash + 1 : folder;
    int parent_length = (int)(own - folder);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", parent_length, folder);
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *ending = strrchr(entry->d_name, '.');
        if (ending && !strcmp(ending, TMK_CHECKPOINT_SUFFIX) && strcmp(entry->d_name, own) != 0 &&
            snprintf(path, sizeof path, "%.*s%s", parent_length, folder, entry->d_name) < PATH_MAX)
            tmk_checkpoint_visit(path, visit, context);
    }
    closedir(listing);
}

struct tmk_profile *tmk_checkpoint_unpack(const void *payload, size_t size,
                                          char error[TMK_ERROR_SIZE])
{
    struct tmk_cursor cursor = {.at = payload, .left = size};
    struct tmk_profile *merged = nullptr;
    do {
        uint64_t part_size = tmk_take_varint(&cursor);
        const char *bytes = tmk_take_bytes(&cursor, part_size);
        struct tmk_profile *part = nullptr;
        bool sound = cursor.failed
                         ? tmk_fail(error, "it is cut short")
                         : (part = tmk_profile_unpack(bytes, part_size, error)) != nullptr;
        if (sound && merged && !tmk_profile_merge(merged, part))
            sound = tmk_fail(error, "its ranks cannot be merged: %m");
        if (merged)
            tmk_profile_free(part);
        else
            merged = part;
        if (!sound) {
            tmk_profile_free(merged);
            return nullptr;
        }
    } while (cursor.left);
    return merged;
}

static const char *read_header(FILE *file, struct tmk_checkpoint_header *header)
{
    struct stat status;
    if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (fread(header, sizeof *header, 1, file) != 1)
        return "it is cut short";
    if (memcmp(header->magic, TMK_CHECKPOINT_MAGIC, sizeof header->magic) != 0)
        return "it is not a checkpoint of this version of tallymark";
    if (header->payload_size != (uint64_t)status.st_size - sizeof *header)
        return "its length is not what its header says";
    return nullptr;
}

static struct tmk_profile *read_payload(FILE *file, size_t size, char error[TMK_ERROR_SIZE])
{
    struct tmk_profile *profile = nullptr;
    void *bytes = malloc(size + 1);
    if (bytes && fread(bytes, 1, size, file) == size)
        profile = tmk_checkpoint_unpack(bytes, size, error);
    else
        snprintf(error, TMK_ERROR_SIZE, "%s", bytes ? "it is cut short" : strerror(ENOMEM));
    free(bytes);
    return profile;
}

bool tmk_checkpoint_read(const char *path, struct tmk_checkpoint_header *header,
                         struct tmk_profile **profile, char error[TMK_ERROR_SIZE])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *file = fd < 0 ? nullptr : fdopen(fd, "r");
    const char *fault = file ? read_header(file, header) : strerror(errno);
    if (fault)
        snprintf(error, TMK_ERROR_SIZE, "%s", fault);
    else if (file && profile)
        *profile = read_payload(file, header->payload_size, error);
    if (file)
        fclose(file);
    else if (fd >= 0)
        close(fd);
    return !fault && (!profile || *profile);
}
