/* Decides which edges count, what they add, and which of them are tallied within a nest.
 *
 * Work need not be recorded where it is done, only before control leaves for anywhere. So the
 * edges of a spanning tree carry no code, and each other edge adds the work of the cycle that it
 * closes (Ball and Larus's event counting).
 * The tree takes the edges on which code would cost most. */
#ifndef TMK_INSTRUMENT_PLACEMENT_H
#define TMK_INSTRUMENT_PLACEMENT_H

#include "tools/instrument/loops.h"

void tmk_place_counting(struct tmk_pool *pool, struct tmk_graph *graph);

/* Whether code on this edge needs a detour, as neither of its ends belongs to it alone. */
bool tmk_needs_detour(const struct tmk_edge *edge);

#endif
