/* Reading a region's totals from Fortran. */
#include "markers/fortran_strings.h"
#include "markers/query.h"

#include <stdlib.h>

static void give_totals(const char *text, size_t length, bool thread_only, int64_t *calls,
                        double *const reals[3], int *status)
{
    struct tallymark_totals totals;
    tmk_give_status(status, tmk_read_totals(text, length, thread_only, &totals));
    const double amounts[3] = {totals.seconds, totals.flops, totals.bytes};
    if (calls)
        *calls = totals.calls;
    for (size_t i = 0; i < 3; i++)
        if (reals[i])
            *reals[i] = amounts[i];
}

#define READ(name, thread_only)                                                                    \
    TMK_FOR_FORTRAN(tallymark_f_##name,                                                            \
                    (const char *text, int64_t *calls, double *seconds, double *flops,             \
                     double *bytes, int *status, tmk_fortran_length length))                       \
    {                                                                                              \
        give_totals(text, tmk_trimmed_length(text, length), thread_only, calls,                    \
                    (double *[]){seconds, flops, bytes}, status);                                  \
    }                                                                                              \
    TMK_FOR_FORTRAN(tallymark_##name, (const char *text, int64_t *calls, double *seconds,          \
                                       double *flops, double *bytes, tmk_fortran_length length))   \
    {                                                                                              \
        tallymark_f_##name##_(text, calls, seconds, flops, bytes, nullptr, length);                \
    }

READ(read, false)
READ(read_thread, true)

TMK_FOR_FORTRAN(tallymark_f_read_metric,
                (const char *text, const char *padded_metric, double *value, int *status,
                 tmk_fortran_length length, tmk_fortran_length metric_length))
{
    char *metric = strndup(padded_metric, tmk_trimmed_length(padded_metric, metric_length));
    tmk_give_status(status, tmk_read_metric(text, tmk_trimmed_length(text, length), metric, value));
    free(metric);
}

TMK_FOR_FORTRAN(tallymark_read_metric,
                (const char *text, const char *metric, double *value, tmk_fortran_length length,
                 tmk_fortran_length metric_length))
{
    tallymark_f_read_metric_(text, metric, value, nullptr, length, metric_length);
}
