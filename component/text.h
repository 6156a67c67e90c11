/* Small pieces of text: kernel files, lists, numbers and reasons. */
#ifndef TMK_TEXT_H
#define TMK_TEXT_H

#include <stddef.h>
#include <stdint.h>

enum { TMK_REASON_SIZE = 320 };

#define TMK_PRINTF(format_at, first) [[gnu::format(printf, format_at, first)]]

/* Writes a reason, cut to fit, and returns false. */
TMK_PRINTF(2, 3) bool tmk_refuse(char reason[TMK_REASON_SIZE], const char *format, ...);

/* A copy that lives as long as the process; equal texts share one. Never null. Any thread. */
const char *tmk_intern(const char *text);

/* Read a small file, such as those of sysfs, and drop its trailing white space. */
TMK_PRINTF(3, 4) bool tmk_read_text(char *text, size_t size, const char *path_format, ...);
TMK_PRINTF(2, 3) bool tmk_read_number(long *number, const char *path_format, ...);

/* The whole text as a decimal or 0x number. */
bool tmk_parse_unsigned(const char *text, uint64_t *number);
/* The whole text as a finite number with a decimal point, whatever the program's locale. */
bool tmk_parse_real(const char *text, double *number);

/* Cuts white space from both ends, in place. */
char *tmk_trim(char *text);

/* Keeps the candidate that is closest to a misspelt word. */
struct tmk_nearest {
    const char *word;
    char best[128]; /* empty until a candidate is offered */
    size_t distance;
};
void tmk_nearest_offer(struct tmk_nearest *nearest, const char *candidate);

#endif
