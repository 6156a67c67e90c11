#include "report/prose.h"

#include "report/store.h"
#include "report/text.h"

enum { WIDEST_PROSE = 100 };

static void wrap(struct tmk_prose *prose)
{
    tmk_put_paragraph(prose->out, &prose->text, prose->width, 2);
}

struct tmk_prose tmk_wrapped_prose(struct tmk_buffer *out, size_t width)
{
    return (struct tmk_prose){.out = out, .width = TMK_MIN(width, WIDEST_PROSE), .finish = wrap};
}

void tmk_prose_end(struct tmk_prose *prose)
{
    if (prose->text.size)
        prose->finish(prose);
    prose->out->failed |= prose->text.failed;
    prose->text.size = 0;
}
