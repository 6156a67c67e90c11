#include "markers/output.h"

#include "component/job.h"
#include "markers/settings.h"
#include "report/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".tallymark.json"

enum { MOST_RENAMES = 1000 };

static char *joined(const char *folder, const char *name, size_t length)
{
    char *path;
    const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    return asprintf(&path, "%s%s%.*s", folder, slash, (int)length, name) < 0 ? nullptr : path;
}

static char *default_name_in(const char *folder, const char *program)
{
    char name[256];
    const char *job = tmk_job()->name;
    if (*job)
        snprintf(name, sizeof name, "%.120s.%s" EXTENSION, program, job);
    else
        snprintf(name, sizeof name, "%.120s.%ld" EXTENSION, program, (long)getpid());
    return joined(folder, name, strlen(name));
}

char *tmk_output_path(const char *setting, const char *program, bool *is_ours)
{
    size_t length;
    setting = tmk_bare_setting(setting, &length);
    char *here = *setting == '/' ? nullptr : getcwd(nullptr, 0);
    char *path = joined(here ? here : "", setting, length);
    free(here);
    struct stat status;
    *is_ours = path && (!length || setting[length - 1] == '/' ||
                        (!stat(path, &status) && S_ISDIR(status.st_mode)));
    if (!*is_ours)
        return path;
    char *named = default_name_in(path, *program ? program : "program");
    free(path);
    return named;
}

static size_t stem_length(const char *path)
{
    static const char *const extensions[] = {EXTENSION, ".json"};
    size_t length = strlen(path);
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        size_t size = strlen(extensions[i]);
        if (length > size && !strcmp(path + length - size, extensions[i]))
            return length - size;
    }
    return length;
}

static char *tagged_path(const char *path, const char *tag, int number)
{
    char *tagged;
    size_t stem = stem_length(path);
    return asprintf(&tagged, "%.*s%s%d%s", (int)stem, path, tag, number, path + stem) < 0 ? nullptr
                                                                                          : tagged;
}

bool tmk_is_stream(const char *path)
{
    struct stat status;
    /* /dev/stdout may lead to a regular file. */
    return !strncmp(path, "/dev/std", strlen("/dev/std")) ||
           (!stat(path, &status) && !S_ISREG(status.st_mode));
}

char *tmk_path_of_lone_rank(const char *path)
{
    return tmk_job()->size > 1 && !tmk_is_stream(path) ? tagged_path(path, ".rank", tmk_job()->rank)
                                                       : nullptr;
}

static void put_printable(const char *text, FILE *out)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, out);
}

static bool save(const struct tmk_profile *profile, const char *path, bool replace, FILE *outcome)
{
    char error[TMK_ERROR_SIZE] = "out of memory", *renamed = nullptr;
    bool saved = tmk_profile_save(profile, path, replace, error);
    for (int number = 2; !saved && !replace && errno == EEXIST && number < MOST_RENAMES; number++) {
        free(renamed);
        if (!(renamed = tagged_path(path, "-", number)))
            break;
        saved = tmk_profile_save(profile, renamed, false, error);
    }
    fputs(saved ? "Profile: " : "The profile was NOT saved: ", outcome);
    put_printable(!saved ? error : renamed ? renamed : path, outcome);
    fputs(saved ? "\n" : ". Set TALLYMARK_OUTPUT to a path that can be written.\n", outcome);
    free(renamed);
    return saved;
}

bool tmk_save_and_print(struct tmk_profile *profile, const char *path, bool replace)
{
    static const char no_memory[] = "tallymark: there was no memory left to make the table\n";
    char *text = nullptr;
    size_t size = 0;
    bool saved = false, printed = false;
    FILE *out = profile ? open_memstream(&text, &size) : nullptr;
    if (out) {
        tmk_profile_find_ceilings(profile);
        printed = tmk_profile_print(profile, out);
        saved = path && save(profile, path, replace, out);
        fclose(out);
    } else if (profile && path) {
        char error[TMK_ERROR_SIZE];
        saved = tmk_profile_save(profile, path, replace, error);
    }
    if (!printed)
        tmk_write_stderr(no_memory, sizeof no_memory - 1);
    if (text)
        tmk_write_stderr(text, size);
    free(text);
    return saved;
}
