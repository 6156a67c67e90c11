/* Users' text, which may be any bytes, made safe for each format with nothing lost. */
#ifndef TMK_REPORT_TEXT_H
#define TMK_REPORT_TEXT_H

#include "report/buffer.h"

/* For people. Backslashes, control characters, bytes that are not UTF-8, and blanks at either end
 * become C escapes, and so does `separator` unless it is 0. */
void tmk_put_visible(struct tmk_buffer *out, const char *text, size_t length, char separator);
/* The same for prose, where a backslash stands for itself and a line break is a blank. */
void tmk_put_prose(struct tmk_buffer *out, const char *text);

/* The terminal columns that such text takes. */
size_t tmk_visible_width(const char *text, size_t length);

/* Writes such text as lines of about `width`, indenting all but the first. Empties `text`. */
void tmk_put_paragraph(struct tmk_buffer *out, struct tmk_buffer *text, size_t width,
                       size_t indent);

/* A quoted JSON string, which is also safe inside an HTML script element. JSON must be UTF-8, so a
 * byte B that is not becomes the private character U+EF00 + B; those characters themselves, should
 * a name hold one, are written byte by byte in the same way. */
void tmk_put_json_text(struct tmk_buffer *out, const char *text, size_t length);
/* Undoes that mapping, for a string that a JSON parser has read. */
void tmk_put_original_bytes(struct tmk_buffer *out, const char *text, size_t length);

/* A CSV field, for text that is already visible. An apostrophe goes before what a spreadsheet would
 * run as a formula or pandas would read as missing. */
void tmk_put_csv_text(struct tmk_buffer *out, const char *text, size_t length);

#endif
