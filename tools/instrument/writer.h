/* Writes added instructions so that the program cannot tell: registers, flags, the red zone and
 * the unwinding rules are as it expects them. */
#ifndef TMK_INSTRUMENT_WRITER_H
#define TMK_INSTRUMENT_WRITER_H

#include "tools/instrument/decode.h"
#include "tools/instrument/frames.h"

/* Added code keeps its own values in the red zone, where signal handlers leave them alone. Slot N
 * is 8 N bytes below the stack pointer: 1 holds the flags, 2 to 4 registers, the rest tallies.
 * If the function uses the red zone, the stack pointer is first lowered past it. */
enum { TMK_RED_ZONE = 128, TMK_MOST_BORROWED = 3 };

struct tmk_writer {
    FILE *out;
    const struct tmk_frame *frame;
    const char *syntax; /* of the surrounding text; null for AT&T's */
    bool red_zone_is_free;
    bool in_passage; /* between tmk_say and tmk_yield */
    int depth;       /* how far the stack pointer is below the program's */
    int announced;   /* how far the unwinding rules say it is */
    size_t labels;
};

/* One line, in AT&T's syntax. */
[[gnu::format(printf, 2, 3)]] void tmk_say(struct tmk_writer *writer, const char *format, ...);

/* Ends a passage of such lines, before text of the program. */
void tmk_yield(struct tmk_writer *writer);

/* Makes the unwinding rules say that the stack pointer is `depth` below the program's. */
void tmk_announce(struct tmk_writer *writer, int depth);

void tmk_move_stack(struct tmk_writer *writer, int depth);

const char *tmk_register_name(int number);

/* What a piece of added code takes from the program and gives back. */
struct tmk_loan {
    struct tmk_writer *writer;
    tmk_registers live;
    tmk_registers taken; /* not to be lent */
    int depth;
    int saved[TMK_MOST_BORROWED], saved_count;
    bool saved_flags;
};

struct tmk_loan tmk_open_loan(struct tmk_writer *writer, tmk_registers live, tmk_registers taken);
const char *tmk_borrow_register(struct tmk_loan *loan);
void tmk_borrow_flags(struct tmk_loan *loan);
void tmk_repay(struct tmk_loan *loan);

#endif
