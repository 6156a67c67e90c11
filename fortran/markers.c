/* What the module's interfaces call (tallymark_f_NAME), and the same for code with no module. */
#include "markers/fortran_strings.h"
#include "markers/process.h"
#include "markers/regions.h"
#include "markers/tallymark.h"

#include <stdlib.h>

/* Without an interface, the word after a name is its length or, if the caller passed `status`, the
 * address of that. No variable lies this low, and no name is this long. */
enum { LOWEST_ADDRESS = 4 << 20 };

/* Fortran calls through the PLT, so with measuring off there is time for no other jump or push.
 * That is why the usual case, with measuring on, is marked as the unlikely one. */
#define BY_NAME(name, function)                                                                    \
    static __attribute__((noinline)) void name##_with_status(const char *text, int *status,        \
                                                             tmk_fortran_length length)            \
    {                                                                                              \
        *status = function(text, tmk_trimmed_length(text, length));                                \
    }                                                                                              \
    static __attribute__((noinline)) void name##_without_status(const char *text,                  \
                                                                tmk_fortran_length length)         \
    {                                                                                              \
        function(text, tmk_trimmed_length(text, length));                                          \
    }                                                                                              \
    TMK_FOR_FORTRAN(tallymark_f_##name,                                                            \
                    (const char *text, int *status, tmk_fortran_length length))                    \
    {                                                                                              \
        if (TMK_UNLIKELY(status))                                                                  \
            name##_with_status(text, status, length);                                              \
        else if (TMK_UNLIKELY(!tmk_is_off()))                                                      \
            name##_without_status(text, length);                                                   \
    }                                                                                              \
    TMK_FOR_FORTRAN(tallymark_##name,                                                              \
                    (const char *text, uintptr_t next, tmk_fortran_length length))                 \
    {                                                                                              \
        if (TMK_UNLIKELY(next >= LOWEST_ADDRESS))                                                  \
            name##_with_status(text, (int *)next, length);                                         \
        else if (TMK_UNLIKELY(!tmk_is_off()))                                                      \
            name##_without_status(text, (tmk_fortran_length)next);                                 \
    }

static int report(const char *text, size_t length)
{
    char *path = length ? strndup(text, length) : NULL;
    int status = length && !path ? TALLYMARK_ERROR_LIMIT : tallymark_report(path);
    free(path);
    return status;
}

BY_NAME(begin, tallymark_begin_n)
BY_NAME(end, tallymark_end_n)
BY_NAME(begin_process, tmk_begin_process)
BY_NAME(end_process, tmk_end_process)
BY_NAME(report, report)

TMK_FOR_FORTRAN(tallymark_f_print, (int *status))
{
    tmk_give_status(status, tallymark_report(NULL));
}

#define BY_HANDLE(name)                                                                            \
    TMK_FOR_FORTRAN(tallymark_f_##name, (const int *handle, int *status))                          \
    {                                                                                              \
        if (TMK_UNLIKELY(status))                                                                  \
            *status = tallymark_##name(*handle);                                                   \
        else if (TMK_UNLIKELY(!tmk_is_off()))                                                      \
            tallymark_##name(*handle);                                                             \
    }                                                                                              \
    TMK_FOR_FORTRAN(tallymark_##name, (const int *handle))                                         \
    {                                                                                              \
        if (TMK_UNLIKELY(!tmk_is_off()))                                                           \
            tallymark_##name(*handle);                                                             \
    }

BY_HANDLE(begin_handle)
BY_HANDLE(end_handle)

TMK_FOR_FORTRAN(tallymark_f_handle,
                (const char *text, int *handle, int *status, tmk_fortran_length length))
{
    *handle = tmk_handle(text, tmk_trimmed_length(text, length));
    tmk_give_status(status, *handle);
}

TMK_FOR_FORTRAN(tallymark_handle, (const char *text, int *handle, tmk_fortran_length length))
{
    tallymark_f_handle_(text, handle, NULL, length);
}

#define ADD_WORK(suffix, type)                                                                     \
    TMK_FOR_FORTRAN(tallymark_f_add_##suffix, (const type *flops, const type *bytes, int *status)) \
    {                                                                                              \
        tmk_give_status(status, tallymark_add_work((double)*flops, (double)*bytes));               \
    }

ADD_WORK(real64, double)
ADD_WORK(real32, float)
ADD_WORK(int64, int64_t)
ADD_WORK(int32, int32_t)

TMK_FOR_FORTRAN(tallymark_add_work, (const double *flops, const double *bytes))
{
    tallymark_add_work(*flops, *bytes);
}

TMK_FOR_FORTRAN(tallymark_f_strerror, (const int *error, char *text, tmk_fortran_length length))
{
    tmk_pad_string(text, length, tallymark_strerror(*error));
}
