#include "tools/top/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

static struct winsize window(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 2 || size.ws_col < 2)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    return size;
}

size_t tmk_terminal_width(void) { return window().ws_col - 1U; }

void tmk_terminal_enter(struct tmk_terminal *terminal)
{
    /* A background job that touched the terminal would be stopped. */
    if (tcgetpgrp(STDIN_FILENO) != getpgrp() ||
        (!terminal->reads_keys && tcgetattr(STDIN_FILENO, &terminal->saved) != 0)) {
        terminal->reads_keys = false;
        return;
    }
    struct termios keys = terminal->saved;
    keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    keys.c_cc[VMIN] = 1;
    keys.c_cc[VTIME] = 0;
    terminal->reads_keys = tcsetattr(STDIN_FILENO, TCSANOW, &keys) == 0;
}

void tmk_terminal_leave(struct tmk_terminal *terminal)
{
    if (terminal->reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal->saved);
}

void tmk_terminal_draw(struct tmk_terminal *terminal, const struct tmk_buffer *text,
                       struct tmk_buffer *out)
{
    long lines = 0, room = window().ws_row - 1;
    for (size_t i = 0; i < text->size; i++)
        lines += text->bytes[i] == '\n';
    bool scrolls = lines > room;
    room -= scrolls;
    long *first = &terminal->first_line;
    *first = *first > lines - room ? lines - room : *first;
    *first = *first < 0 ? 0 : *first;
    tmk_put(out, "\033[H");
    const char *line = text->bytes;
    for (long number = 0; number < lines && number < *first + room; number++) {
        size_t length = (size_t)((const char *)rawmemchr(line, '\n') - line);
        if (number >= *first) {
            tmk_put_bytes(out, line, length < tmk_terminal_width() ? length : tmk_terminal_width());
            tmk_put(out, "\033[K\n");
        }
        line += length + 1;
    }
    if (scrolls)
        tmk_put_format(out, "%ld-%ld of %ld: j, k, space, b, q\033[K\n", *first + 1, *first + room,
                       lines);
    tmk_put(out, "\033[J");
}

bool tmk_terminal_take_keys(struct tmk_terminal *terminal)
{
    char keys[32];
    long page = window().ws_row - 2;
    ssize_t count = read(STDIN_FILENO, keys, sizeof keys);
    for (ssize_t i = 0; i < count; i++) {
        if (keys[i] == 'q' || keys[i] == 'Q')
            return false;
        /* The arrow keys' sequences end in A and B. */
        terminal->first_line += keys[i] == 'j' || keys[i] == 'B'   ? 1
                                : keys[i] == 'k' || keys[i] == 'A' ? -1
                                : keys[i] == ' '                   ? page
                                : keys[i] == 'b'                   ? -page
                                                                   : 0;
    }
    return count > 0;
}
