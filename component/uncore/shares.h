/* Under TMK_PLAN_SHARES the bank lies in node memory, and feeds the sharing layer one value for
 * each request and socket. */
#ifndef TMK_UNCORE_SHARES_H
#define TMK_UNCORE_SHARES_H

#include "component/uncore/bank.h"
#include "component/uncore/sharing.h"

/* Leaves `shares` null, and a reason in every outlet, if nothing can be counted. False when memory
 * runs out. */
bool tmk_shares_prepare(struct tmk_uncore *uncore, size_t *width);
void tmk_shares_release(struct tmk_uncore *uncore);
struct tmk_sharing *tmk_shares_sharing(const struct tmk_uncore *uncore);
struct tmk_figure tmk_shares_evaluate(const struct tmk_uncore *uncore, const void *state,
                                      const struct tmk_outlet *outlet, const uint64_t *differences);

#endif
