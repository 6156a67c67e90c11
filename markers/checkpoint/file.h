/* Writes and removes checkpoint files. */
#ifndef TMK_CHECKPOINT_FILE_H
#define TMK_CHECKPOINT_FILE_H

#include "report/buffer.h"
#include "report/checkpoint.h"

/* The file that a node has on disk. */
struct tmk_checkpoint_file {
    char path[PATH_MAX]; /* "" if it has none */
    int ranks;
};

/* pwrite of every byte, which never raises SIGXFSZ. Returns 0 or an errno. */
int tmk_checkpoint_put(int fd, const void *bytes, size_t size, uint64_t offset);

/* Replaces `file` atomically, also when its name changes. Returns 0 or an errno. */
int tmk_checkpoint_write(struct tmk_checkpoint_file *file, const char *folder,
                         struct tmk_checkpoint_name name, const struct tmk_checkpoint_header *job,
                         const struct tmk_buffer *payload);

/* Leaves an empty file for the job's other nodes. Returns 0, or EEXIST if one of them was first. */
int tmk_checkpoint_mark(const char *folder, uint64_t job, enum tmk_checkpoint_kind kind);

/* Removes a file, and its folder with the last one. */
void tmk_checkpoint_remove(const char *path);
void tmk_checkpoint_discard(struct tmk_checkpoint_file *file);

#endif
