/* What the module's interfaces call (tallymark_f_NAME), and the same for code with no module. */
#include "fortran/by_name.h"
#include "markers/regions.h"
#include "markers/tallymark.h"

#include <stdlib.h>

static int report(const char *text, size_t length)
{
    char *path = length ? strndup(text, length) : nullptr;
    int status = length && !path ? TALLYMARK_ERROR_LIMIT : tallymark_report(path);
    free(path);
    return status;
}

TMK_BY_NAME(begin_process, tmk_begin_process)
TMK_BY_NAME(end_process, tmk_end_process)
TMK_BY_NAME(report, report)

TMK_FOR_FORTRAN(tallymark_f_print, (int *status))
{
    tmk_give_status(status, tallymark_report(nullptr));
}

TMK_FOR_FORTRAN(tallymark_f_handle,
                (const char *text, int *handle, int *status, tmk_fortran_length length))
{
    *handle = tmk_handle(text, tmk_trimmed_length(text, length));
    tmk_give_status(status, *handle);
}

TMK_FOR_FORTRAN(tallymark_handle, (const char *text, int *handle, tmk_fortran_length length))
{
    tallymark_f_handle_(text, handle, nullptr, length);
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
