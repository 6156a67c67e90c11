/* Reading a saved profile. Only what was measured is read; what was derived is derived again. */
#ifndef TMK_REPORT_LOAD_H
#define TMK_REPORT_LOAD_H

#include "report/json_read.h"
#include "report/model.h"

enum { TMK_REGION_LIST, TMK_PART_LIST }; /* in the reader */

struct tmk_loader {
    struct tmk_json_reader json;
    struct tmk_profile *profile;
    int *rows; /* by position in the file: the total, then the regions */
    size_t row_count, row_capacity;
};

/* The profile's copy of a string, or null. */
const char *tmk_load_text(struct tmk_loader *loader, json_t *object, const char *key);

/* load_rows.c: the members "total" and "regions". */
void tmk_load_rows(struct tmk_loader *loader, json_t *document);

#endif
