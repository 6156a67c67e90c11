#include "report/ceilings.h"

#include "report/file.h"
#include "report/json_read.h"
#include "report/json_write.h"
#include "report/message.h"
#include "report/model.h"

#include <stdlib.h>
#include <sys/stat.h>

const char *const tmk_ceiling_names[] = {"flops_dp", "flops_sp", "l1", "l2", "l3", "memory"};

static const char format[] = "tallymark-peak";
enum { PEAK_VERSION = 1 };

/* "peak-amd-epyc-9654.json". The ranges are spelled out because isalnum follows the locale. */
static void put_file_name(struct tmk_buffer *path, const char *cpu)
{
    tmk_put(path, "/peak");
    bool gap = true;
    for (size_t i = 0; cpu[i] && i < sizeof((struct tmk_ceilings){}).cpu - 1; i++) {
        char c = cpu[i] >= 'A' && cpu[i] <= 'Z' ? cpu[i] - 'A' + 'a' : cpu[i];
        bool kept = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
        tmk_put_repeated(path, '-', kept && gap);
        tmk_put_repeated(path, c, kept);
        gap = !kept;
    }
    tmk_put(path, ".json");
}

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : nullptr;
}

static bool names_folder(const char *path)
{
    struct stat status;
    return path[strlen(path) - 1] == '/' || (!stat(path, &status) && S_ISDIR(status.st_mode));
}

char *tmk_ceilings_default_path(const char *cpu)
{
    const char *chosen = setting("TALLYMARK_PEAK"), *data = setting("XDG_DATA_HOME"),
               *home = setting("HOME");
    struct tmk_buffer path = {};
    if (chosen)
        tmk_put(&path, chosen);
    else if (data)
        tmk_put_format(&path, "%s/tallymark", data);
    else if (home)
        tmk_put_format(&path, "%s/.local/share/tallymark", home);
    else
        return nullptr;
    if (!chosen || names_folder(chosen))
        put_file_name(&path, cpu);
    tmk_put_char(&path, '\0');
    if (!path.failed)
        return path.bytes;
    free(path.bytes);
    return nullptr;
}

static void save_rates(struct tmk_buffer *out, const char *key, const double *rates)
{
    tmk_json_line(out);
    tmk_json_open(out, key, '{');
    for (size_t i = 0; i < TMK_CEILING_COUNT; i++)
        tmk_json_exact(out, tmk_ceiling_names[i], rates[i] > 0 ? round(rates[i]) : NAN);
    tmk_put_char(out, '}');
}

void tmk_save_ceilings(struct tmk_buffer *out, const struct tmk_ceilings *ceilings)
{
    tmk_json_text(out, "cpu", ceilings->cpu);
    tmk_json_text(out, "node", ceilings->node);
    tmk_json_text(out, "date", ceilings->date);
    tmk_json_text(out, "instructions", ceilings->instructions);
    tmk_json_integer(out, "cores", ceilings->cores);
    tmk_json_integer(out, "sockets", ceilings->sockets);
    tmk_json_bool(out, "disturbed", ceilings->disturbed);
    save_rates(out, "all_cores", ceilings->all_cores);
    save_rates(out, "one_core", ceilings->one_core);
}

static void load_text(struct tmk_json_reader *reader, json_t *object, const char *key, char *field,
                      size_t size)
{
    const char *text = tmk_json_get_text(reader, object, key);
    snprintf(field, size, "%s", text ? text : "");
}

static void load_rates(struct tmk_json_reader *reader, json_t *object, double *rates)
{
    for (size_t i = 0; i < TMK_CEILING_COUNT; i++) {
        rates[i] = tmk_json_get_number(reader, object, tmk_ceiling_names[i], 0);
        tmk_json_expect(reader, rates[i] >= 0, tmk_ceiling_names[i], "0 or more");
    }
}

void tmk_load_ceilings(struct tmk_json_reader *reader, json_t *object,
                       struct tmk_ceilings *ceilings)
{
    load_text(reader, object, "cpu", ceilings->cpu, sizeof ceilings->cpu);
    load_text(reader, object, "node", ceilings->node, sizeof ceilings->node);
    load_text(reader, object, "date", ceilings->date, sizeof ceilings->date);
    load_text(reader, object, "instructions", ceilings->instructions,
              sizeof ceilings->instructions);
    ceilings->cores = tmk_json_get_count(reader, object, "cores", INT32_MAX, 0);
    ceilings->disturbed = tmk_json_get_bool(reader, object, "disturbed");
    ceilings->sockets = tmk_json_get_count(reader, object, "sockets", INT32_MAX, 0);
    load_rates(reader, tmk_json_need(reader, object, "all_cores", JSON_OBJECT),
               ceilings->all_cores);
    load_rates(reader, tmk_json_get(reader, object, "one_core", JSON_OBJECT), ceilings->one_core);
}

/* A failure shows when the file is written. */
static void make_folders(const char *path)
{
    char *copy = strdup(path);
    for (char *slash = copy; slash && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    free(copy);
}

bool tmk_ceilings_save(const struct tmk_ceilings *ceilings, const char *path,
                       char error[TMK_ERROR_SIZE])
{
    struct tmk_buffer json = {};
    tmk_put_char(&json, '{');
    tmk_json_text(&json, "format", format);
    tmk_json_integer(&json, "version", PEAK_VERSION);
    tmk_json_line(&json);
    tmk_save_ceilings(&json, ceilings);
    tmk_put(&json, "}\n");
    make_folders(path);
    bool saved = tmk_write_file(path, &json, true, error);
    free(json.bytes);
    return saved;
}

bool tmk_ceilings_load(struct tmk_ceilings *ceilings, const char *path, char error[TMK_ERROR_SIZE])
{
    struct tmk_json_reader reader = {};
    json_t *document = tmk_json_begin(&reader, path, format, PEAK_VERSION, "peak file", error);
    if (!document)
        return false;
    *ceilings = (struct tmk_ceilings){};
    tmk_load_ceilings(&reader, document, ceilings);
    return tmk_json_end(&reader, document);
}

/* A folder may well lack the file for this CPU, but what the user named should be there. */
static void note_missing_choice(struct tmk_profile *profile)
{
    const char *chosen = setting("TALLYMARK_PEAK");
    char note[TMK_ERROR_SIZE];
    struct stat status;
    if (!chosen)
        return;
    if (stat(chosen, &status))
        tmk_fail(note, "TALLYMARK_PEAK gave no ceilings: %.380s: %m", chosen);
    else if (!S_ISDIR(status.st_mode))
        tmk_fail(note, "TALLYMARK_PEAK gave no ceilings: %.380s is not a regular file", chosen);
    else
        return;
    tmk_profile_note(profile, note);
}

void tmk_profile_find_ceilings(struct tmk_profile *profile)
{
    const char *cpu = tmk_fact(profile, "cpu");
    if (profile->has_ceilings)
        return;
    char *path = tmk_ceilings_default_path(cpu ? cpu : ""), error[TMK_ERROR_SIZE];
    struct stat status;
    if (path && !stat(path, &status) && S_ISREG(status.st_mode)) {
        profile->has_ceilings = tmk_ceilings_load(&profile->ceilings, path, error);
        if (!profile->has_ceilings)
            tmk_profile_note(profile, error);
    } else {
        note_missing_choice(profile);
    }
    free(path);
}
