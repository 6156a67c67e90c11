/* Telling what went wrong: to the caller, or to the user. Both return false. */
#ifndef TMK_REPORT_MESSAGE_H
#define TMK_REPORT_MESSAGE_H

#include "report/buffer.h"
#include "report/profile.h"

/* Fills in an error text, unless `error` is NULL. Keeps errno. */
bool tmk_fail(char error[TMK_ERROR_SIZE], const char *format, ...) TMK_FORMAT_AT(2);

/* One line on standard error, after `program`. It may safely quote a damaged file. */
bool tmk_complain(const char *program, const char *format, ...) TMK_FORMAT_AT(2);

#endif
