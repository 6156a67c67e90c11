/* An assembly file, read as far as it bears on the code: statements, symbols and functions. */
#ifndef TMK_INSTRUMENT_LISTING_H
#define TMK_INSTRUMENT_LISTING_H

#include "tools/instrument/frames.h"
#include "tools/instrument/symbols.h"

enum tmk_statement_kind {
    TMK_LABEL,
    TMK_CODE,    /* an instruction, a prefix, or the use of a macro */
    TMK_DATA,    /* any directive that may put bytes among the code */
    TMK_SETTING, /* one that only changes how later statements are read */
    TMK_ALIGN,
    TMK_CFI
};

struct tmk_statement {
    const char *text;
    size_t start, end;             /* in the source */
    struct tmk_symbol *symbol;     /* the label, or the name that a jump or call gives */
    struct tmk_symbol *section;    /* null unless it holds code */
    const struct tmk_frame *frame; /* in force before the statement */
    const char *location;          /* the operands of the latest .loc */
    const char *syntax;            /* the .intel_syntax directive, if one is in force */
    struct tmk_encoding *encoding; /* of code and data, once the assembler was asked */
    enum tmk_statement_kind kind;
    bool by_hand; /* inline assembly */
};

struct tmk_function {
    struct tmk_symbol *symbol;
    size_t first, end; /* its statements, with any cold part */
    size_t text_end;   /* in the source, after its .size */
    bool has_llvm_end;
    const char *refusal; /* why it stays as it is, or null */
    struct tmk_function *next;
};

struct tmk_listing {
    struct tmk_pool pool;
    const char *source;
    size_t source_size;
    struct tmk_statement *statements;
    size_t count;
    struct tmk_symbols symbols;
    struct tmk_function *functions;
    const char *file_name; /* from `.file`, or null */
    const char *refusal;   /* why the whole file stays as it is, or null */
};

/* The source must outlive the listing. */
void tmk_listing_read(struct tmk_listing *listing, const char *source, size_t size);
void tmk_listing_free(struct tmk_listing *listing);

/* What follows the mnemonic, and any `notrack` before it. */
const char *tmk_operands(const char *instruction);

#endif
