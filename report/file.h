/* Files, written from inside someone else's program: no signal is raised, and nothing hangs. */
#ifndef TMK_REPORT_FILE_H
#define TMK_REPORT_FILE_H

#include "report/buffer.h"
#include "report/profile.h"

#include <signal.h>

/* Fills in an error text, unless `error` is NULL. Keeps errno, and returns false. */
bool tmk_fail(char error[TMK_ERROR_SIZE], const char *format, ...) TMK_FORMAT_AT(2);

/* A write past RLIMIT_FSIZE, or to a pipe with no reader, raises a signal that would end the
 * program. Those are held while we write, and the ones that we caused are then discarded. */
struct tmk_held_signals {
    sigset_t programs_mask, ours;
};

struct tmk_held_signals tmk_hold_signals(void);
void tmk_release_signals(const struct tmk_held_signals *held, bool written);

/* A regular file appears whole or not at all, and a symbolic link to it stays a link. A device or
 * a FIFO is written in place. Unless `replace`, fails with errno EEXIST if the path is taken. */
bool tmk_write_file(const char *path, const struct tmk_buffer *content, bool replace,
                    char error[TMK_ERROR_SIZE]);

/* In one piece, so that other processes' lines do not land inside it. */
bool tmk_write_stream(FILE *stream, const struct tmk_buffer *content);

#endif
