/* Fortran's strings as C sees them: padded with blanks, with the length passed after all other
 * arguments. Older compilers pass it in 32 bits, so only those are read. */
#ifndef TMK_FORTRAN_STRINGS_H
#define TMK_FORTRAN_STRINGS_H

#include <stdint.h>
#include <string.h>

typedef uint32_t tmk_fortran_length;

/* Blanks and zero bytes both count as padding, so `name // c_null_char` is the same name. */
static inline size_t tmk_trimmed_length(const char *text, tmk_fortran_length padded)
{
    const uint64_t not_blank = ~UINT64_C(0x2020202020202020);
    size_t length = padded;
    if (!length || text[length - 1] & ~' ')
        return length;
    uint64_t words[4];
    for (; length > sizeof words; length -= sizeof words) {
        memcpy(words, text + length - sizeof words, sizeof words);
        if (((words[0] | words[2]) | (words[1] | words[3])) & not_blank)
            break;
    }
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    for (; length >= sizeof *words; length -= sizeof *words) {
        memcpy(words, text + length - sizeof *words, sizeof *words);
        if (*words & not_blank)
            return length - (unsigned)__builtin_clzll(*words & not_blank) / 8;
    }
#endif
    while (length && !(text[length - 1] & ~' '))
        length--;
    return length;
}

/* Copies a C string out, cut or padded to fit. */
static inline void tmk_pad_string(char *to, tmk_fortran_length length, const char *text)
{
    size_t used = strnlen(text, length);
    memcpy(to, text, used);
    memset(to + used, ' ', length - used);
}

#ifndef TMK_FORTRAN_VISIBILITY
#define TMK_FORTRAN_VISIBILITY "default"
#endif

/* Declares and begins to define a function that only Fortran calls. */
#define TMK_FOR_FORTRAN(name, parameters)                                                          \
    [[gnu::visibility(TMK_FORTRAN_VISIBILITY)]] void name##_ parameters;                           \
    void name##_ parameters

/* An absent optional argument is null. */
static inline void tmk_give_status(int *status, int result)
{
    if (status)
        *status = result < 0 ? result : 0;
}

#endif
