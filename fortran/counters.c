/* Counters by handle, as Fortran calls them. */
#include "markers/fortran_strings.h"
#include "markers/tallymark_counters.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_VALUES = 256 }; /* a plan holds no more */

TMK_FOR_FORTRAN(tallymark_f_counter_open, (const char *events, int *counter, const int *scope,
                                           const int *id, int *status, tmk_fortran_length length))
{
    char *text = strndup(events, tmk_trimmed_length(events, length));
    *counter = text ? tallymark_counter_open(text, scope ? *scope : TALLYMARK_THREAD, id ? *id : 0)
                    : TALLYMARK_ERROR_LIMIT;
    free(text);
    tmk_give_status(status, *counter);
}

#define BY_HANDLE(verb)                                                                            \
    TMK_FOR_FORTRAN(tallymark_f_counter_##verb, (const int *counter, int *status))                 \
    {                                                                                              \
        tmk_give_status(status, tallymark_counter_##verb(*counter));                               \
    }
BY_HANDLE(start)
BY_HANDLE(stop)
BY_HANDLE(reset)
BY_HANDLE(free)

TMK_FOR_FORTRAN(tallymark_f_counter_read, (const int *counter, double *values, const int *capacity,
                                           int *count, double *coverage, int *marks, int *status))
{
    struct tallymark_count counts[MOST_VALUES];
    int room = *capacity < MOST_VALUES ? *capacity : MOST_VALUES;
    int found = tallymark_counter_read(*counter, counts, room);
    for (int i = 0; i < room; i++) {
        bool present = i < found;
        values[i] = present ? counts[i].value : NAN;
        if (coverage)
            coverage[i] = present ? counts[i].coverage : 0;
        if (marks)
            marks[i] = present ? (int)counts[i].marks : 0;
    }
    if (count)
        *count = found < 0 ? 0 : found;
    tmk_give_status(status, found);
}

TMK_FOR_FORTRAN(tallymark_f_counter_describe,
                (const int *counter, const int *index, char *name, char *reason, int *status,
                 tmk_fortran_length name_length, tmk_fortran_length reason_length))
{
    struct tallymark_count counts[MOST_VALUES];
    int found = tallymark_counter_read(*counter, counts, MOST_VALUES);
    const struct tallymark_count *one =
        *index >= 1 && *index <= found ? &counts[*index - 1] : nullptr;
    tmk_pad_string(name, name_length, one ? one->name : "");
    if (reason)
        tmk_pad_string(reason, reason_length, one && one->reason ? one->reason : "");
    tmk_give_status(status, one ? 0 : TALLYMARK_ERROR_ARGUMENT);
}

TMK_FOR_FORTRAN(tallymark_f_counter_error, (char *text, tmk_fortran_length length))
{
    tmk_pad_string(text, length, tallymark_counter_error());
}
