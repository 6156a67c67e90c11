/* Learns each statement's machine code from the real assembler. The probe is a file that holds
 * every distinct statement once, each after its length. */
#ifndef TMK_INSTRUMENT_PROBE_H
#define TMK_INSTRUMENT_PROBE_H

#include "tools/instrument/decode.h"
#include "tools/instrument/listing.h"

/* The records follow this in the object file, so that no more of its format matters. */
#define TMK_PROBE_MARK "tallymark probe starts here"

struct tmk_encoding {
    const uint8_t *bytes;
    uint32_t size;
    const struct tmk_effects *effects; /* if it is exactly one instruction */
    struct tmk_encoding *next;
};

/* Gives the statements their encodings, still empty, and returns the list of those. */
struct tmk_encoding *tmk_probe_write(struct tmk_listing *listing, FILE *out);

/* Fills them in from the assembled probe, which must outlive them. */
bool tmk_probe_read(struct tmk_pool *pool, struct tmk_encoding *encodings, const uint8_t *object,
                    size_t size);

#endif
