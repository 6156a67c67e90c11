/* The uncore source's event names:
 *
 *   uncore::memory_read           a named counter
 *   uncore_imc/cas_count_read/    in perf's spelling, for all boxes of a kind or for one
 *   UNC_M_CAS_COUNT:RD            in libpfm4's
 *
 * and any of these followed by :socket=N, :box=N or both. */
#ifndef TMK_UNCORE_NAMES_H
#define TMK_UNCORE_NAMES_H

#include "component/uncore/boxes.h"

/* As in struct tmk_source. The encoding is a struct tmk_box_request with no stray bytes. */
enum tmk_claim tmk_uncore_claim(const char *event, struct tmk_counter *counter,
                                char reason[TMK_REASON_SIZE]);
void tmk_uncore_list(tmk_event_fn *each, void *context);

#endif
