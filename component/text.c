#include "component/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool tmk_refuse(char reason[TMK_REASON_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, TMK_REASON_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

/* The list takes no lock, so that a fork can never leave it locked. */
const char *tmk_intern(const char *text)
{
    struct entry {
        struct entry *next;
        char text[];
    };
    static struct entry *_Atomic entries;
    struct entry *first = atomic_load(&entries);
    for (const struct entry *entry = first; entry; entry = entry->next)
        if (!strcmp(entry->text, text))
            return entry->text;
    size_t size = strlen(text) + 1;
    struct entry *entry = malloc(sizeof *entry + size);
    if (!entry)
        return "out of memory";
    memcpy(entry->text, text, size);
    entry->next = first;
    while (!atomic_compare_exchange_weak(&entries, &entry->next, entry))
        ;
    return entry->text;
}

TMK_PRINTF(3, 0)
static bool read_text(char *text, size_t size, const char *path_format, va_list arguments)
{
    char path[PATH_MAX];
    if (vsnprintf(path, sizeof path, path_format, arguments) >= (int)sizeof path)
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = TEMP_FAILURE_RETRY(read(fd, text, size - 1));
    close(fd);
    if (length < 0)
        return false;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return true;
}

bool tmk_read_text(char *text, size_t size, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    bool found = read_text(text, size, path_format, arguments);
    va_end(arguments);
    return found;
}

bool tmk_read_number(long *number, const char *path_format, ...)
{
    char text[32], *end;
    va_list arguments;
    va_start(arguments, path_format);
    bool found = read_text(text, sizeof text, path_format, arguments);
    va_end(arguments);
    if (!found)
        return false;
    long value = strtol(text, &end, 0);
    if (end == text || *end)
        return false;
    *number = value;
    return true;
}

bool tmk_parse_unsigned(const char *text, uint64_t *number)
{
    char *end;
    if (!isdigit((unsigned char)text[0]))
        return false;
    errno = 0;
    *number = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
    return !errno && !*end;
}

bool tmk_parse_real(const char *text, double *number)
{
    char *end;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && !*end && isfinite(*number);
}

char *tmk_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

static int fold(char c) { return c == '_' ? '-' : c == '.' ? ':' : tolower((unsigned char)c); }

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

void tmk_nearest_offer(struct tmk_nearest *nearest, const char *candidate)
{
    size_t costs[sizeof nearest->best], length = strlen(candidate);
    if (length >= sizeof nearest->best)
        return;
    for (size_t j = 0; j <= length; j++)
        costs[j] = j;
    for (size_t i = 0; nearest->word[i] && i < sizeof nearest->best; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (fold(nearest->word[i]) != fold(candidate[j - 1]));
            diagonal = costs[j];
            costs[j] = least(changed, least(costs[j], costs[j - 1]) + 1);
        }
    }
    if (!nearest->best[0] || costs[length] < nearest->distance) {
        nearest->distance = costs[length];
        memcpy(nearest->best, candidate, length + 1);
    }
}
