#include "markers/sampling/mappings.h"

#include "component/clock.h"
#include "markers/path.h"
#include "markers/sampling/ranges.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TRUSTED_NS = 20000000 };

static struct tmk_ranges mappings;
static uint64_t loaded_ns;
static bool in_doubt, is_old;

static const char *name_of(const char *path)
{
    char name[NAME_MAX + 16];
    const char *slash = strrchr(path, '/');
    snprintf(name, sizeof name, *path == '[' ? "%s" : "[%s]",
             slash && *path != '[' ? slash + 1
             : *path               ? path
                                   : "anonymous");
    const struct tmk_label *label = tmk_label_of(name, strlen(name));
    return label ? label->text : "[other]";
}

/* start-end permissions offset device inode path */
static void add_line(char *line)
{
    struct tmk_range range = {.start = strtoull(line, &line, 16)};
    range.end = *line ? strtoull(line + 1, &line, 16) : 0;
    for (int field = 0; field < 4; field++) {
        line += strspn(line, " ");
        line += strcspn(line, " ");
    }
    range.name = name_of(line + strspn(line, " "));
    tmk_ranges_set(&mappings, range);
}

static void load(void)
{
    static char text[8 * PATH_MAX]; /* more than the longest line, with its escapes */
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    in_doubt = false;
    if (fd < 0)
        return;
    mappings.count = 0;
    size_t kept = 0;
    for (ssize_t got; (got = read(fd, text + kept, sizeof text - kept)) > 0;) {
        char *line = text, *end = text + kept + got;
        for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
            *newline = '\0';
            add_line(line);
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
    close(fd);
    loaded_ns = tmk_monotonic_ns();
}

void tmk_mappings_doubt(void)
{
    in_doubt = true;
    is_old = tmk_monotonic_ns() - loaded_ns > TRUSTED_NS;
}

const char *tmk_mapping_of(uintptr_t address)
{
    const char *name = tmk_ranges_find(&mappings, address);
    if (in_doubt && (!name || is_old)) {
        load();
        name = tmk_ranges_find(&mappings, address);
    }
    return name ? name : "[no longer mapped]";
}
