/* LIKWID's marker functions, for C and, with a trailing underscore, for Fortran. */
#include "markers/adapters/likwid/likwid-marker.h"

#include "markers/fortran_strings.h"
#include "markers/host.h"
#include "markers/tallymark.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

void likwid_markerInit(void) { tmk_host_activate(); }
void likwid_markerThreadInit(void) {}
void likwid_markerNextGroup(void) {}
void likwid_markerClose(void) {}

int likwid_markerRegisterRegion(const char *name)
{
    int handle = tallymark_handle(name);
    return handle < 0 ? handle : 0;
}

int likwid_markerStartRegion(const char *name) { return tallymark_begin(name); }
int likwid_markerStopRegion(const char *name) { return tallymark_end(name); }
int likwid_markerResetRegion(const char *name) { return tmk_host_reset_region(name); }
int likwid_markerWriteFile(const char *path) { return tallymark_report(path); }

void likwid_markerGetRegion(const char *name, int *count, double *values, double *seconds,
                            int *calls)
{
    struct tallymark_totals totals;
    if (tallymark_read_thread(name, &totals) < 0)
        totals = (struct tallymark_totals){};
    if (seconds)
        *seconds = totals.seconds;
    if (calls)
        *calls = totals.calls < INT_MAX ? (int)totals.calls : INT_MAX;
    if (count) {
        int stored = values && *count > 0 ? tmk_host_read_metrics(name, values, *count) : 0;
        *count = stored > 0 ? stored : 0;
    }
}

TMK_FOR_FORTRAN(likwid_markerinit, (void)) { tmk_host_activate(); }
TMK_FOR_FORTRAN(likwid_markerthreadinit, (void)) {}
TMK_FOR_FORTRAN(likwid_markernextgroup, (void)) {}
TMK_FOR_FORTRAN(likwid_markerclose, (void)) {}

TMK_FOR_FORTRAN(likwid_markerstartregion, (const char *name, tmk_fortran_length length))
{
    tallymark_begin_n(name, tmk_trimmed_length(name, length));
}

TMK_FOR_FORTRAN(likwid_markerstopregion, (const char *name, tmk_fortran_length length))
{
    tallymark_end_n(name, tmk_trimmed_length(name, length));
}

static void with_c_text(int (*function)(const char *), const char *text, tmk_fortran_length length)
{
    char *copy = strndup(text, tmk_trimmed_length(text, length));
    if (copy)
        function(copy);
    free(copy);
}

TMK_FOR_FORTRAN(likwid_markerregisterregion, (const char *name, tmk_fortran_length length))
{
    with_c_text(likwid_markerRegisterRegion, name, length);
}

TMK_FOR_FORTRAN(likwid_markerresetregion, (const char *name, tmk_fortran_length length))
{
    with_c_text(likwid_markerResetRegion, name, length);
}

TMK_FOR_FORTRAN(likwid_markerwritefile, (const char *path, tmk_fortran_length length))
{
    with_c_text(likwid_markerWriteFile, path, length);
}

TMK_FOR_FORTRAN(likwid_markergetregion, (const char *name, int *count, double *values,
                                         double *seconds, int *calls, tmk_fortran_length length))
{
    char *copy = strndup(name, tmk_trimmed_length(name, length));
    likwid_markerGetRegion(copy, count, values, seconds, calls);
    free(copy);
}
