#include "report/html/html.h"

static const unsigned char page[] = {
#embed "page.html" suffix(, 0)
};
static const unsigned char style[] = {
#embed "page.css" suffix(, 0)
};
static const unsigned char script[] = {
#embed "common.js" suffix(, )
#embed "tree.js" suffix(, )
#embed "findings.js" suffix(, )
#embed "roofline.js" suffix(, )
#embed "map.js" suffix(, 0)
};

/* Copies the template up to a placeholder, and returns what follows that. */
static const char *copy_until(struct tmk_buffer *out, const char *rest, const char *placeholder)
{
    const char *at = strstr(rest, placeholder);
    tmk_put_bytes(out, rest, at - rest);
    return at + strlen(placeholder);
}

void tmk_render_html(struct tmk_buffer *out, const struct tmk_profile *profile,
                     const struct tmk_layout *)
{
    const char *rest = copy_until(out, (const char *)page, "@STYLE@");
    tmk_put(out, (const char *)style);
    rest = copy_until(out, rest, "@DATA@");
    struct tmk_view view;
    if (tmk_view_open(&view, profile))
        tmk_put_page_data(out, &view);
    else
        out->failed = true;
    tmk_view_close(&view);
    rest = copy_until(out, rest, "@SCRIPT@");
    tmk_put(out, (const char *)script);
    tmk_put(out, rest);
}
