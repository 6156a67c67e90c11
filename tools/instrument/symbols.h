/* The names in an assembly file, and what the file says about each. */
#ifndef TMK_INSTRUMENT_SYMBOLS_H
#define TMK_INSTRUMENT_SYMBOLS_H

#include "tools/instrument/memory.h"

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

#endif
