/* Begin and end. Fortran has no way to call a shared library but through the PLT, and that one jump
 * is a third of a marker's cost when measuring is off. So this file is also an archive of its own,
 * which pkg-config and CMake link into the program; it uses only what the library exports. */
#include "fortran/by_name.h"

TMK_BY_NAME(begin, tallymark_begin_n)
TMK_BY_NAME(end, tallymark_end_n)

#define BY_HANDLE(name)                                                                            \
    TMK_FOR_FORTRAN(tallymark_f_##name, (const int *handle, int *status))                          \
    {                                                                                              \
        if (TMK_UNLIKELY(status))                                                                  \
            *status = (tallymark_##name)(*handle);                                                 \
        else if (TMK_UNLIKELY(!TALLYMARK_IS_OFF_()))                                               \
            (tallymark_##name)(*handle);                                                           \
    }                                                                                              \
    TMK_FOR_FORTRAN(tallymark_##name, (const int *handle))                                         \
    {                                                                                              \
        if (TMK_UNLIKELY(!TALLYMARK_IS_OFF_()))                                                    \
            (tallymark_##name)(*handle);                                                           \
    }

BY_HANDLE(begin_handle)
BY_HANDLE(end_handle)
