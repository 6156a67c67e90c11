/* The code around calls, which tells the library when control is in code that does not count. */
#ifndef TMK_INSTRUMENT_CALLS_H
#define TMK_INSTRUMENT_CALLS_H

#include "tools/instrument/graph.h"
#include "tools/instrument/writer.h"

/* Writes what goes before the call or tail call that ends `block`. Returns true if the label
 * `*rejoin` must follow it. */
bool tmk_write_call(struct tmk_writer *writer, const struct tmk_basic_block *block, size_t *rejoin);

#endif
