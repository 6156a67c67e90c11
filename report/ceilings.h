/* A node's roofline ceilings, as `tallymark peak` measures them, and the file that keeps them. */
#ifndef TMK_CEILINGS_H
#define TMK_CEILINGS_H

#include "report/profile.h"

enum tmk_ceiling {
    TMK_CEILING_FLOPS_DP, /* FLOP/s */
    TMK_CEILING_FLOPS_SP,
    TMK_CEILING_L1, /* bytes/s */
    TMK_CEILING_L2,
    TMK_CEILING_L3,
    TMK_CEILING_MEMORY,
    TMK_CEILING_COUNT
};

extern const char *const tmk_ceiling_names[TMK_CEILING_COUNT];

/* A rate of 0 was not measured, as for a cache level that the CPU lacks. */
struct tmk_ceilings {
    char cpu[128]; /* the same text as a profile's "cpu" fact, by which reports find the file */
    char node[128], date[32];
    char instructions[32];               /* of the FLOP kernel: "AVX-512 FMA" */
    int cores, sockets;                  /* that were measured together */
    bool disturbed;                      /* other programs ran meanwhile, so rates may be too low */
    double all_cores[TMK_CEILING_COUNT]; /* the sum over those cores */
    double one_core[TMK_CEILING_COUNT];  /* one core, with the others idle */
};

/* Where ceilings for this CPU are kept: $TALLYMARK_PEAK if that names a file; otherwise a file
 * named after the CPU, in the folder $TALLYMARK_PEAK, $XDG_DATA_HOME/tallymark or
 * ~/.local/share/tallymark. Null when there is no home. The caller frees it. */
char *tmk_ceilings_default_path(const char *cpu);

/* Writes JSON atomically, replacing an earlier file and creating missing folders. */
bool tmk_ceilings_save(const struct tmk_ceilings *ceilings, const char *path,
                       char error[TMK_ERROR_SIZE]);
bool tmk_ceilings_load(struct tmk_ceilings *ceilings, const char *path, char error[TMK_ERROR_SIZE]);

/* The members of a JSON object, in that file or in a profile. */
struct json_t;
struct tmk_buffer;
struct tmk_json_reader;
void tmk_save_ceilings(struct tmk_buffer *out, const struct tmk_ceilings *ceilings);
void tmk_load_ceilings(struct tmk_json_reader *reader, struct json_t *object,
                       struct tmk_ceilings *ceilings);

#endif
