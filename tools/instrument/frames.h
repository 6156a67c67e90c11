/* Follows the .cfi directives, so that added code can be unwound like its surroundings. */
#ifndef TMK_INSTRUMENT_FRAMES_H
#define TMK_INSTRUMENT_FRAMES_H

#include "tools/instrument/memory.h"

#include <stdio.h>

enum { TMK_NO_REGISTER = -1 };

/* How to unwind from one instruction. Never changed once made; null where there are no rules. */
struct tmk_frame {
    int base; /* the DWARF register that the frame's address is relative to */
    long offset;
    const char *expression;       /* if not null, the directive that gives the address instead */
    const struct tmk_rule *rules; /* for saved registers, latest first */
    const struct tmk_frame *remembered;
};

/* Moves `*frame` past a directive. False if that is not understood. */
bool tmk_frame_apply(struct tmk_pool *pool, const struct tmk_frame **frame, const char *directive);

/* The base register by its number in machine code, or TMK_NO_REGISTER. */
int tmk_frame_base(const struct tmk_frame *frame);

/* Writes the directives that turn one state into the other. */
void tmk_frame_change(FILE *out, const struct tmk_frame *from, const struct tmk_frame *to);

#endif
