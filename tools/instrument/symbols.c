#include "tools/instrument/symbols.h"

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
