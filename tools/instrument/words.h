/* Matching the words of assembly text and of command lines. */
#ifndef TMK_INSTRUMENT_WORDS_H
#define TMK_INSTRUMENT_WORDS_H

#include <stddef.h>

/* The length of the name or number that starts `text`. */
size_t tmk_name_length(const char *text);

bool tmk_starts_with(const char *text, const char *prefix);

/* Whether the first `length` bytes of `word` are in a list of words, each followed by a space. A
 * listed word that ends in `*` stands for all that start so. */
bool tmk_is_among(const char *word, size_t length, const char *list);

#endif
