/* The process's mappings, as names for the addresses that are in no named array. One caller at a
 * time; nothing here calls malloc. */
#ifndef TMK_SAMPLING_MAPPINGS_H
#define TMK_SAMPLING_MAPPINGS_H

#include <stdint.h>

/* New samples have arrived, so mappings may have come and gone. */
void tmk_mappings_doubt(void);

/* A name that lives as long as the process: "[heap]", "[anonymous]", "[libm.so.6]". */
const char *tmk_mapping_of(uintptr_t address);

#endif
