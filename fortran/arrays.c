/* Naming an array from Fortran, for sampling. */
#include "markers/fortran_strings.h"
#include "markers/tallymark.h"

static void name_array(const char *name, tmk_fortran_length length, const void *array,
                       int64_t bytes, int *status)
{
    tmk_give_status(status, bytes < 0
                                ? TALLYMARK_ERROR_ARGUMENT
                                : tallymark_name_array_n(name, tmk_trimmed_length(name, length),
                                                         array, (size_t)bytes));
}

TMK_FOR_FORTRAN(tallymark_f_name_int64, (const char *name, const void *array, const int64_t *bytes,
                                         int *status, tmk_fortran_length length))
{
    name_array(name, length, array, *bytes, status);
}

TMK_FOR_FORTRAN(tallymark_f_name_int32, (const char *name, const void *array, const int32_t *bytes,
                                         int *status, tmk_fortran_length length))
{
    name_array(name, length, array, *bytes, status);
}

TMK_FOR_FORTRAN(tallymark_name_array, (const char *name, const void *array, const int64_t *bytes,
                                       tmk_fortran_length length))
{
    name_array(name, length, array, *bytes, nullptr);
}
