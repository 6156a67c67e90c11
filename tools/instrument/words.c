#include "tools/instrument/words.h"

#include <ctype.h>
#include <string.h>

size_t tmk_name_length(const char *text)
{
    const unsigned char *end = (const unsigned char *)text;
    if (*end == '"') {
        const char *quote = strchr(text + 1, '"');
        return quote ? (size_t)(quote + 1 - text) : 0;
    }
    if (*end == '$')
        return 0;
    while (isalnum(*end) || *end == '_' || *end == '.' || *end == '$' || *end >= 0x80)
        end++;
    return (const char *)end - text;
}

bool tmk_starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool tmk_is_among(const char *word, size_t length, const char *list)
{
    for (; *list; list++) {
        size_t same = 0;
        while (same < length && *list == word[same] && *list != ' ')
            same++, list++;
        if (*list == '*' || (*list == ' ' && same == length))
            return true;
        while (*list != ' ')
            list++;
    }
    return false;
}
