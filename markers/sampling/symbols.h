/* From an address in this process to its function and source line. */
#ifndef TMK_SAMPLING_SYMBOLS_H
#define TMK_SAMPLING_SYMBOLS_H

#include "report/profile.h"

struct tmk_symbols;

/* Null when memory runs out. Lines need debug information, which can take long to read. */
struct tmk_symbols *tmk_symbols_open(bool with_lines);
void tmk_symbols_close(struct tmk_symbols *symbols);

/* Sets function, file and line, which last until the next call. Rising addresses are fastest. */
void tmk_symbols_describe(struct tmk_symbols *symbols, uintptr_t address,
                          struct tmk_samples *samples);

#endif
