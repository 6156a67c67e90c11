/* Checkpoint files. A job whose profile is PATH keeps one file per node in PATH.checkpoints/. Each
 * is a header and a payload: packed profiles of that node's ranks, each after its size. */
#ifndef TMK_REPORT_CHECKPOINT_H
#define TMK_REPORT_CHECKPOINT_H

#include "report/profile.h"

#include <limits.h>

#define TMK_CHECKPOINT_SUFFIX ".checkpoints"
#define TMK_CHECKPOINT_MAGIC "tmkckpt1"

struct tmk_checkpoint_header {
    char magic[8];
    uint64_t job;                    /* 0 if the launcher does not tell one job from another */
    uint64_t started_ns, written_ns; /* since 1970 */
    uint64_t job_size;
    uint64_t payload_size;
};

/* What a file's name says, so that a listing alone shows which ranks are there. */
struct tmk_checkpoint_name {
    uint64_t job;
    enum tmk_checkpoint_kind {
        TMK_CHECKPOINT_DATA,
        TMK_CHECKPOINT_UNFINISHED, /* being written, and about to be renamed */
        TMK_CHECKPOINT_LEFT,       /* empty: a rank left the job early, and has told the user */
        TMK_CHECKPOINT_APART       /* empty: the ranks will merge through files, not through MPI */
    } kind;
    int first_rank, ranks;
};

/* False if the path would be too long. */
bool tmk_checkpoint_path(char path[PATH_MAX], const char *folder,
                         const struct tmk_checkpoint_name *name);
bool tmk_checkpoint_parse_name(const char *text, struct tmk_checkpoint_name *name);

typedef void tmk_checkpoint_fn(void *context, const char *path,
                               const struct tmk_checkpoint_name *name);

/* Visits the files in a folder that are named like checkpoints. */
void tmk_checkpoint_visit(const char *folder, tmk_checkpoint_fn *visit, void *context);

/* The same for the other folders of checkpoints beside it. A job of several programs has one for
 * each, because the default path is named after the program. */
void tmk_checkpoint_visit_beside(const char *folder, tmk_checkpoint_fn *visit, void *context);

/* The merge of the profiles in a payload. */
struct tmk_profile *tmk_checkpoint_unpack(const void *payload, size_t size,
                                          char error[TMK_ERROR_SIZE]);

/* Reads the header, and the profile too unless `profile` is null. Trusts nothing in the file. */
bool tmk_checkpoint_read(const char *path, struct tmk_checkpoint_header *header,
                         struct tmk_profile **profile, char error[TMK_ERROR_SIZE]);

#endif
