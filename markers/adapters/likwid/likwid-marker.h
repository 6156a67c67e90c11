/* The marker interface of LIKWID, served by tallymark. `pkg-config tallymark-likwid` finds it.
 * As programs written for LIKWID expect, the macros do nothing without -DLIKWID_PERFMON. */
#ifndef TALLYMARK_LIKWID_MARKER_H
#define TALLYMARK_LIKWID_MARKER_H

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Nothing needs setting up, all events count at once, and the table comes at exit. */
void likwid_markerInit(void);
void likwid_markerThreadInit(void);
void likwid_markerNextGroup(void);
void likwid_markerClose(void);

/* These return 0 or a negative tallymark_error. */
int likwid_markerRegisterRegion(const char *name);
int likwid_markerStartRegion(const char *name);
int likwid_markerStopRegion(const char *name);
int likwid_markerResetRegion(const char *name);
int likwid_markerWriteFile(const char *path);

/* The calling thread's totals. `*count` is the capacity of `values` on entry, and the number of
 * metrics stored on return. Any of the pointers may be null. */
void likwid_markerGetRegion(const char *name, int *count, double *values, double *seconds,
                            int *calls);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#if defined(LIKWID_PERFMON) && !defined(TALLYMARK_DISABLE)
#include <tallymark.h>
#define TALLYMARK_LIKWID_(call) call
#else
#define TALLYMARK_LIKWID_(call)
#endif

#define LIKWID_MARKER_INIT TALLYMARK_LIKWID_(likwid_markerInit())
#define LIKWID_MARKER_THREADINIT TALLYMARK_LIKWID_(likwid_markerThreadInit())
#define LIKWID_MARKER_SWITCH TALLYMARK_LIKWID_(likwid_markerNextGroup())
#define LIKWID_MARKER_CLOSE TALLYMARK_LIKWID_(likwid_markerClose())
#define LIKWID_MARKER_REGISTER(name) TALLYMARK_LIKWID_(likwid_markerRegisterRegion(name))
#define LIKWID_MARKER_START(name) TALLYMARK_LIKWID_(tallymark_begin(name))
#define LIKWID_MARKER_STOP(name) TALLYMARK_LIKWID_(tallymark_end(name))
#define LIKWID_MARKER_RESET(name) TALLYMARK_LIKWID_(likwid_markerResetRegion(name))
#define LIKWID_MARKER_WRITE_FILE(path) TALLYMARK_LIKWID_(likwid_markerWriteFile(path))
#define LIKWID_MARKER_GET(name, count, values, seconds, calls)                                     \
    TALLYMARK_LIKWID_(likwid_markerGetRegion(name, count, values, seconds, calls))

#endif
