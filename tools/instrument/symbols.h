/* The names in an assembly file, and what the file says about each. */
#ifndef TMK_INSTRUMENT_SYMBOLS_H
#define TMK_INSTRUMENT_SYMBOLS_H

#include "tools/instrument/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct tmk_symbol {
    const char *name;
    struct tmk_symbol *next;       /* in order of first appearance */
    struct tmk_symbol *alias_of;   /* from `.set` */
    struct tmk_function *function; /* the one that this label starts or lies in */
    struct tmk_basic_block *block; /* the one that it starts */
    size_t number;                 /* for the table's user */
    uint32_t hash;
    bool typed_function, indirect, global, weak, hidden;
    bool jumped_to, mentioned; /* as the target of a direct jump; anywhere else, so it may escape */
    bool probed;               /* the output asks whether it is instrumented */
};

struct tmk_symbols {
    struct tmk_pool *pool;
    struct tmk_symbol **slots, *first, *last;
    size_t count, capacity;
};

/* Finds or adds. */
struct tmk_symbol *tmk_symbol(struct tmk_symbols *symbols, const char *name, size_t length);

/* The symbol at the end of a chain of aliases. */
struct tmk_symbol *tmk_symbol_resolve(struct tmk_symbol *symbol);

/* The length of the name or number that starts `text`. */
size_t tmk_name_length(const char *text);

bool tmk_starts_with(const char *text, const char *prefix);

/* Whether the first `length` bytes of `word` are in a list of words, each followed by a space. A
 * listed word that ends in `*` stands for all that start so. */
bool tmk_is_among(const char *word, size_t length, const char *list);

#endif
