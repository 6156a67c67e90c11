/* Writes a listing out again with the counting in it. */
#ifndef TMK_INSTRUMENT_REWRITE_H
#define TMK_INSTRUMENT_REWRITE_H

#include "tools/instrument/listing.h"

/* The statements need their encodings. Functions that are refused keep their text. Returns how
 * many were instrumented. */
size_t tmk_rewrite(struct tmk_listing *listing, FILE *out);

#endif
