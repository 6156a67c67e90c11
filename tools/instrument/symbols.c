#include "tools/instrument/symbols.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_ALIAS_CHAIN = 16 };

static void grow(struct tmk_symbols *symbols)
{
    symbols->capacity = symbols->capacity ? 4 * symbols->capacity : 256;
    symbols->slots = TMK_NEW(symbols->pool, struct tmk_symbol *, symbols->capacity);
    for (struct tmk_symbol *symbol = symbols->first; symbol; symbol = symbol->next) {
        size_t slot = symbol->hash;
        while (symbols->slots[slot &= symbols->capacity - 1])
            slot++;
        symbols->slots[slot] = symbol;
    }
}

struct tmk_symbol *tmk_symbol(struct tmk_symbols *symbols, const char *name, size_t length)
{
    if (2 * symbols->count >= symbols->capacity)
        grow(symbols);
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619U;

    size_t slot = hash;
    struct tmk_symbol *symbol;
    for (; (symbol = symbols->slots[slot &= symbols->capacity - 1]); slot++)
        if (symbol->hash == hash && !strncmp(symbol->name, name, length) && !symbol->name[length])
            return symbol;

    symbol = TMK_NEW(symbols->pool, struct tmk_symbol, 1);
    symbol->name = tmk_copy_text(symbols->pool, name, length);
    symbol->hash = hash;
    *(symbols->last ? &symbols->last->next : &symbols->first) = symbol;
    symbols->count++;
    return symbols->last = symbols->slots[slot] = symbol;
}

struct tmk_symbol *tmk_symbol_resolve(struct tmk_symbol *symbol)
{
    for (int i = 0; symbol->alias_of && !symbol->indirect && i < LONGEST_ALIAS_CHAIN; i++)
        symbol = symbol->alias_of;
    return symbol;
}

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
