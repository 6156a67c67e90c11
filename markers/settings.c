#include "markers/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *tmk_bare_setting(const char *text, size_t *length)
{
    text = text ? text : "";
    while (isspace((unsigned char)*text))
        text++;
    *length = strlen(text);
    while (*length && isspace((unsigned char)text[*length - 1]))
        --*length;
    return text;
}

static bool is_one_of(const char *setting, const char *const *words)
{
    size_t length;
    const char *text = tmk_bare_setting(setting, &length);
    for (; *words; words++)
        if (strlen(*words) == length && !strncasecmp(text, *words, length))
            return true;
    return false;
}

enum tmk_switch tmk_enable_setting(void)
{
    static const char *const off[] = {"0", "off", "no", "false", nullptr};
    static const char *const on[] = {"", "1", "on", "yes", "true", nullptr};
    const char *setting = secure_getenv("TALLYMARK_ENABLE");
    if (is_one_of(setting, off))
        return TMK_SWITCH_OFF;
    return is_one_of(setting, on) ? TMK_SWITCH_ON : TMK_SWITCH_UNCLEAR;
}
