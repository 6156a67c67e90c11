/* Splits GNU assembler input for x86 into labels and statements. */
#ifndef TMK_INSTRUMENT_LEXER_H
#define TMK_INSTRUMENT_LEXER_H

#include <stddef.h>

struct tmk_lexer {
    char *text; /* a terminated copy of the source, which is cut up in place */
    size_t position;
    bool in_comment; /* one that runs to the end of the line, and whose `#` is already cut */
    bool by_hand;    /* within inline assembly */
};

struct tmk_token {
    const char *text; /* without comments, outer blanks, or a label's colon */
    size_t start, end;
    bool is_label, by_hand;
};

/* False at the end. */
bool tmk_lexer_next(struct tmk_lexer *lexer, struct tmk_token *token);

#endif
