/* A sink for paragraphs of visible text. */
#ifndef TMK_REPORT_PROSE_H
#define TMK_REPORT_PROSE_H

#include "report/buffer.h"

struct tmk_prose {
    struct tmk_buffer text; /* the paragraph so far; the owner frees it */
    struct tmk_buffer *out;
    size_t width;
    void (*finish)(struct tmk_prose *prose); /* moves `text` to `out` */
};

/* A sink that wraps lines to the width, or to 100 columns if that is less. */
struct tmk_prose tmk_wrapped_prose(struct tmk_buffer *out, size_t width);
void tmk_prose_end(struct tmk_prose *prose);

#endif
