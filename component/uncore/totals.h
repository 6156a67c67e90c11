/* Under TMK_PLAN_TOTALS every reader sees all that passes a box. The calls are a source's. */
#ifndef TMK_UNCORE_TOTALS_H
#define TMK_UNCORE_TOTALS_H

#include "component/uncore/bank.h"

bool tmk_totals_prepare(struct tmk_uncore *uncore, size_t *width);
void tmk_totals_release(struct tmk_uncore *uncore);
void tmk_totals_read(void *state, uint64_t now, uint64_t place, uint64_t *words);
struct tmk_figure tmk_totals_evaluate(const struct tmk_uncore *uncore,
                                      const struct tmk_outlet *outlet, const uint64_t *differences);

#endif
