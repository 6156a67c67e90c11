#include "report/message.h"

#include "report/file.h"
#include "report/text.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

bool tmk_fail(char error[TMK_ERROR_SIZE], const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    if (error)
        vsnprintf(error, TMK_ERROR_SIZE, format, arguments);
    va_end(arguments);
    errno = cause;
    return false;
}

bool tmk_complain(const char *program, const char *format, ...)
{
    char text[PATH_MAX + TMK_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct tmk_buffer line = {};
    tmk_put_format(&line, "%s: ", program);
    tmk_put_prose(&line, text);
    tmk_put_char(&line, '\n');
    tmk_write_stream(stderr, &line);
    free(line.bytes);
    return false;
}
