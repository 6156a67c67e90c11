/* Telling what went wrong: to the caller, or to the user. Both return false. */
#ifndef TMK_REPORT_MESSAGE_H
#define TMK_REPORT_MESSAGE_H

#include "report/buffer.h"
#include "report/profile.h"

/* Fills in an error text, unless `error` is null. Keeps errno. */
TMK_FORMAT_AT(2) bool tmk_fail(char error[TMK_ERROR_SIZE], const char *format, ...);

/* One line on standard error, after `program`. It may safely quote a damaged file. */
TMK_FORMAT_AT(2) bool tmk_complain(const char *program, const char *format, ...);

#endif
