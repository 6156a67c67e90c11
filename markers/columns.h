/* Turns the counters' terms into the profile's. Keeps no state, so that the tools use it too. */
#ifndef TMK_COLUMNS_H
#define TMK_COLUMNS_H

#include "component/reader.h"
#include "report/profile.h"

#include <time.h>

/* A profile whose first columns are the plan's metrics, in order; null when memory runs out. */
struct tmk_profile *tmk_profile_for_plan(const struct tmk_plan *plan);

/* Fills one value for each of those columns. */
void tmk_evaluate_columns(const struct tmk_plan *plan, const struct tmk_reader *reader,
                          const uint64_t *differences, struct tmk_value *values);

/* Adds what is needed to read the profile a year later. `words` ends with null. */
void tmk_describe_job(struct tmk_profile *profile, char *const *words, const char *events,
                      time_t started);

#endif
