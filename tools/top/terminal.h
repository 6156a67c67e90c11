/* A live screen: draws text in place, scrolls it, and reads keys. */
#ifndef TMK_TOP_TERMINAL_H
#define TMK_TOP_TERMINAL_H

#include "report/buffer.h"

#include <termios.h>

struct tmk_terminal {
    bool reads_keys;
    struct termios saved;
    long first_line;
};

void tmk_terminal_enter(struct tmk_terminal *terminal);
void tmk_terminal_leave(struct tmk_terminal *terminal);

size_t tmk_terminal_width(void);
/* Appends what replaces the screen with the part of `text` that fits. */
void tmk_terminal_draw(struct tmk_terminal *terminal, const struct tmk_buffer *text,
                       struct tmk_buffer *out);
/* Call when standard input is readable. False if the user quits. */
bool tmk_terminal_take_keys(struct tmk_terminal *terminal);

#endif
