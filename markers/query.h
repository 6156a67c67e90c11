/* The public reading functions, for names that have a length. What cannot be given is NaN. */
#ifndef TMK_QUERY_H
#define TMK_QUERY_H

#include "markers/tallymark.h"

int tmk_read_totals(const char *name, size_t length, bool thread_only,
                    struct tallymark_totals *totals);
int tmk_read_metric(const char *name, size_t length, const char *metric, double *value);

#endif
