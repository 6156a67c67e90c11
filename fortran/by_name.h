/* Defines a subroutine that takes a name and an optional status: tallymark_f_NAME for the module,
 * and tallymark_NAME for code without it. */
#ifndef TMK_FORTRAN_BY_NAME_H
#define TMK_FORTRAN_BY_NAME_H

#include "component/hot_path.h"
#include "markers/fortran_strings.h"
#include "markers/tallymark.h"

/* Without an interface, the word after a name is its length or, if the caller passed `status`, the
 * address of that. No variable lies this low, and no name is this long. */
enum { TMK_LOWEST_ADDRESS = 4 << 20 };

/* With measuring off there is time for no jump or push, so the usual case is the unlikely one.
 * The parentheses around `function` keep the header's macro from testing again. */
#define TMK_BY_NAME(name, function)                                                                \
    [[gnu::noinline]] static void name##_with_status(const char *text, int *status,                \
                                                     tmk_fortran_length length)                    \
    {                                                                                              \
        *status = (function)(text, tmk_trimmed_length(text, length));                              \
    }                                                                                              \
    [[gnu::noinline]] static void name##_without_status(const char *text,                          \
                                                        tmk_fortran_length length)                 \
    {                                                                                              \
        (function)(text, tmk_trimmed_length(text, length));                                        \
    }                                                                                              \
    TMK_FOR_FORTRAN(tallymark_f_##name,                                                            \
                    (const char *text, int *status, tmk_fortran_length length))                    \
    {                                                                                              \
        if (TMK_UNLIKELY(status))                                                                  \
            name##_with_status(text, status, length);                                              \
        else if (TMK_UNLIKELY(!TALLYMARK_IS_OFF_()))                                               \
            name##_without_status(text, length);                                                   \
    }                                                                                              \
    TMK_FOR_FORTRAN(tallymark_##name,                                                              \
                    (const char *text, uintptr_t next, tmk_fortran_length length))                 \
    {                                                                                              \
        if (TMK_UNLIKELY(next >= TMK_LOWEST_ADDRESS))                                              \
            name##_with_status(text, (int *)next, length);                                         \
        else if (TMK_UNLIKELY(!TALLYMARK_IS_OFF_()))                                               \
            name##_without_status(text, (tmk_fortran_length)next);                                 \
    }

#endif
