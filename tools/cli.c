#include "tools/cli.h"

#include "report/file.h"
#include "report/recover.h"
#include "report/render.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

int tmk_choose(const char *program, const char *option, const char *word, const char *const *names,
               size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(word, names[i]))
            return i;
    char choices[200] = "";
    for (size_t i = 0, used = 0; i < count; i++)
        used += snprintf(choices + used, sizeof choices - used, "%s%s",
                         i == 0          ? ""
                         : i + 1 < count ? ", "
                                         : " or ",
                         names[i]);
    tmk_complain(program, "%s takes %s, not '%s'", option, choices, word);
    return -1;
}

bool tmk_parse_amount(const char *program, const char *option, const char *word, const char *unit,
                      double *amount)
{
    char *end;
    *amount = strtod(word, &end);
    return (end > word && (!*end || !strcmp(end, unit)) && *amount >= 0 && isfinite(*amount)) ||
           tmk_complain(program, "%s takes a number, 0 or more, not '%s'", option, word);
}

struct tmk_profile *tmk_open_input(const char *program, const char *path)
{
    char error[TMK_ERROR_SIZE];
    struct tmk_profile *profile = tmk_profile_open(strcmp(path, "-") ? path : "/dev/stdin", error);
    if (!profile)
        tmk_complain(program, "%s", error);
    return profile;
}

size_t tmk_output_width(void)
{
    struct winsize window;
    return !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) && window.ws_col ? window.ws_col
                                                                       : TMK_TABLE_WIDTH;
}

bool tmk_deliver(const char *program, struct tmk_buffer *text, const char *path)
{
    char error[TMK_ERROR_SIZE] = "there is not enough memory for the report";
    bool delivered = !text->failed && (!path || tmk_write_file(path, text, true, error));
    /* main checks standard output. */
    if (delivered && !path)
        fwrite(text->bytes, 1, text->size, stdout);
    free(text->bytes);
    return delivered || tmk_complain(program, "%s", error);
}
