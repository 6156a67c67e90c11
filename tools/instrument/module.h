/* What an instrumented object holds beside its functions: see component/instrumented/abi.h. */
#ifndef TMK_INSTRUMENT_MODULE_H
#define TMK_INSTRUMENT_MODULE_H

#include "component/instrumented/abi.h"
#include "tools/instrument/listing.h"

#define TMK_QUOTE(text) #text
#define TMK_NUMBER(macro) TMK_QUOTE(macro)
#define TMK_LINK "__tallymark_link_" TMK_NUMBER(TMK_LINK_VERSION)

/* After an instrumented function: the place for its twin symbols, which is discarded with it and
 * gives no code a second name. */
void tmk_write_twin_place(FILE *out, const struct tmk_function *function);

/* At the end of the file. */
void tmk_write_module(FILE *out, const struct tmk_listing *listing);

#endif
