/* The formats of a report. Each appends to a buffer, and marks it as failed if memory runs out. */
#ifndef TMK_RENDER_H
#define TMK_RENDER_H

#include "report/detail.h"

enum { TMK_PROFILE_VERSION = 1, TMK_TABLE_WIDTH = 120 };

struct tmk_layout {
    enum tmk_by by;
    size_t width;     /* of a table */
    size_t most_rows; /* of a table; the regions that took least time are left out */
    bool all;         /* adds the tables of ranks, MPI and every metric */
};

void tmk_render_table(struct tmk_buffer *out, const struct tmk_profile *profile,
                      const struct tmk_layout *layout);
void tmk_render_csv(struct tmk_buffer *out, const struct tmk_profile *profile,
                    const struct tmk_layout *layout);
/* For the whole job, this is the saved form. */
void tmk_render_json(struct tmk_buffer *out, const struct tmk_profile *profile,
                     const struct tmk_layout *layout);

#endif
