/* What is known, when a file is assembled, about the functions that it calls. */
#ifndef TMK_INSTRUMENT_CALLEES_H
#define TMK_INSTRUMENT_CALLEES_H

#include "tools/instrument/listing.h"

/* An instrumented global function NAME defines this symbol too, for other files to look for. */
#define TMK_TWIN_FORMAT "%s.tallymark"

enum tmk_callee {
    TMK_CALLEE_INSTRUMENTED,
    TMK_CALLEE_NOT_INSTRUMENTED,
    TMK_CALLEE_ELSEWHERE, /* the linker decides which */
    TMK_CALLEE_POINTER,
    TMK_CALLEE_MARKER, /* these two do none of the program's work */
    TMK_CALLEE_OPENMP,
    TMK_CALLEE_COPY, /* memcpy and memset, whose work follows from their third argument */
    TMK_CALLEE_FILL
};

/* `target` is null for a call through a pointer. Whether a function of this file is instrumented
 * is settled only once all graphs are built. */
enum tmk_callee tmk_classify_callee(struct tmk_symbol *target);

/* Whether it is a mathematical function, whose calls never take long. */
bool tmk_is_brief(const struct tmk_symbol *function);

/* Whether it is known to take no arguments on the stack, so that a tail call can become a call. */
bool tmk_takes_only_registers(const struct tmk_symbol *function);

/* Whether a run-time library starts this function, with markers of its own around it. */
bool tmk_is_started_by_runtime(const struct tmk_symbol *function);

#endif
