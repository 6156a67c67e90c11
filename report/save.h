/* The parts of the saved form. docs/profile-format.md describes it. */
#ifndef TMK_REPORT_SAVE_H
#define TMK_REPORT_SAVE_H

#include "report/view.h"

/* save_rows.c: the members "total" and "regions". */
void tmk_save_rows(struct tmk_buffer *out, const struct tmk_view *view);
/* The member "path". `scratch` has room for the row's depth. */
void tmk_save_path(struct tmk_buffer *out, const struct tmk_view *view, int row, int *scratch);
/* The reason that is saved once, with the column, and not with each row that has it; or null. */
const char *tmk_usual_reason(const struct tmk_series *series);

extern const char *const tmk_detail_names[TMK_DETAIL_NONE + 1];

#endif
