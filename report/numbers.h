/* Numbers as text, in the C locale whatever the program's is. */
#ifndef TMK_REPORT_NUMBERS_H
#define TMK_REPORT_NUMBERS_H

#include "report/buffer.h"

void tmk_put_integer(struct tmk_buffer *buffer, uint64_t value);
void tmk_put_fixed(struct tmk_buffer *buffer, double value, int decimals);
/* Reads back as the same double. */
void tmk_put_exact(struct tmk_buffer *buffer, double value);
/* Seven significant digits, for figures that are derived. */
void tmk_put_rounded(struct tmk_buffer *buffer, double value);

/* Three or four digits; a small value never becomes 0. */
void tmk_put_figure(struct tmk_buffer *out, double value);
/* Every digit of a whole number below 1e12. */
void tmk_put_count(struct tmk_buffer *out, double value);
void tmk_put_percent(struct tmk_buffer *out, double share, int decimals);
/* "1 rank", "2 ranks". */
void tmk_put_counted(struct tmk_buffer *out, uint64_t count, const char *noun);

#endif
