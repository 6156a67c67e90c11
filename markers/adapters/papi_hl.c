/* PAPI's high-level markers, which `tallymark run` puts in front of libpapi's. */
#include "markers/fortran_strings.h"
#include "markers/host.h"
#include "markers/tallymark.h"

/* As in papi.h, which need not be installed. */
enum { PAPI_OK = 0, PAPI_EINVAL = -1, PAPI_ENOTRUN = -9 };

/* Programs often stop at an error, so a limit of tallymark's is not reported as one. */
static int papi_status(int status)
{
    if (__builtin_expect(status == 0, 1))
        return PAPI_OK;
    return status == TALLYMARK_ERROR_ARGUMENT   ? PAPI_EINVAL
           : status == TALLYMARK_ERROR_NOT_OPEN ? PAPI_ENOTRUN
                                                : PAPI_OK;
}

#define C_FUNCTION(name, ...)                                                                      \
    TMK_EXPORT int PAPI_hl_##name(__VA_ARGS__);                                                    \
    int PAPI_hl_##name(__VA_ARGS__)

C_FUNCTION(region_begin, const char *name) { return papi_status(tallymark_begin(name)); }
C_FUNCTION(region_end, const char *name) { return papi_status(tallymark_end(name)); }
/* The profile holds totals, and no readings from within a region. */
C_FUNCTION(read, const char *name) { return name ? PAPI_OK : PAPI_EINVAL; }
C_FUNCTION(stop, void) { return PAPI_OK; }

#define ALIAS_OF(name) [[gnu::alias(#name)]] TMK_EXPORT typeof(name)

/* libpapi has each in the spellings of four kinds of compiler. */
#define FORTRAN(lower, UPPER, ...)                                                                 \
    TMK_EXPORT void papif_hl_##lower##_(__VA_ARGS__);                                              \
    ALIAS_OF(papif_hl_##lower##_) papif_hl_##lower, papif_hl_##lower##__, PAPIF_HL_##UPPER;        \
    void papif_hl_##lower##_(__VA_ARGS__)

FORTRAN(region_begin, REGION_BEGIN, const char *name, int *status, tmk_fortran_length length)
{
    *status = papi_status(tallymark_begin_n(name, tmk_trimmed_length(name, length)));
}

FORTRAN(region_end, REGION_END, const char *name, int *status, tmk_fortran_length length)
{
    *status = papi_status(tallymark_end_n(name, tmk_trimmed_length(name, length)));
}

FORTRAN(read, READ, const char *name, int *status) { *status = PAPI_hl_read(name); }
FORTRAN(stop, STOP, int *status) { *status = PAPI_OK; }
