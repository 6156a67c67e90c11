/* Files, written from inside someone else's program: no signal is raised, and nothing hangs. */
#ifndef TMK_REPORT_FILE_H
#define TMK_REPORT_FILE_H

#include "report/buffer.h"
#include "report/profile.h"

/* A regular file appears whole or not at all, and a symbolic link to it stays a link. A device or
 * a FIFO is written in place. Unless `replace`, fails with errno EEXIST if the path is taken. */
bool tmk_write_file(const char *path, const struct tmk_buffer *content, bool replace,
                    char error[TMK_ERROR_SIZE]);

/* Both write in one piece, so that other processes' lines do not land inside it. */
bool tmk_write_stream(FILE *stream, const struct tmk_buffer *content);
/* Takes no stdio lock, and allocates nothing. */
void tmk_write_stderr(const char *text, size_t size);

#endif
