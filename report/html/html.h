/* The report as one self-contained web page. */
#ifndef TMK_REPORT_HTML_H
#define TMK_REPORT_HTML_H

#include "report/render.h"
#include "report/view.h"

/* Always for the whole job; the layout is not used. */
void tmk_render_html(struct tmk_buffer *out, const struct tmk_profile *profile,
                     const struct tmk_layout *layout);

/* data.c: the JSON that the page's scripts read. */
void tmk_put_page_data(struct tmk_buffer *out, const struct tmk_view *view);
/* map.c: its members "map", "nodes" and "no_map". */
void tmk_put_page_map(struct tmk_buffer *out, const struct tmk_view *view);

#endif
