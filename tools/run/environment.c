#include "tools/run/environment.h"

#include "tools/run/folders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUN_LIBRARY "libtallymark-run.so"

/* libtallymark is named too: as a mere dependency it would come after the functions it wraps. */
static const char *const preloads[] = {RUN_LIBRARY, "libtallymark-mpi.so", "libtallymark.so"};

static bool has_file(const char *folder, const char *name, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && access(path, R_OK) == 0;
}

bool tmk_find_libraries(char folder[PATH_MAX])
{
    static const char *const places[] = {"../.libs", TMK_LIBDIR_FROM_BINDIR};
    char here[PATH_MAX], candidate[PATH_MAX], library[PATH_MAX];
    char *name = realpath("/proc/self/exe", here) ? strrchr(here, '/') : nullptr;
    if (name)
        *name = '\0';
    for (size_t i = 0; name && i < sizeof places / sizeof *places; i++)
        if (has_file(here, places[i], candidate) && has_file(candidate, RUN_LIBRARY, library))
            return realpath(candidate, folder);
    return has_file(TMK_LIBDIR, RUN_LIBRARY, library) && realpath(TMK_LIBDIR, folder);
}

void tmk_append_to_variable(const char *variable, char separator, const char *item)
{
    const char *list = getenv(variable);
    char *longer;
    if (!list || !*list) {
        setenv(variable, item, true);
    } else if (asprintf(&longer, "%s%c%s", list, separator, item) >= 0) {
        setenv(variable, longer, true);
        free(longer);
    }
}

static void preload(const char *libraries)
{
    /* LD_PRELOAD splits at spaces. */
    bool by_search = strchr(libraries, ' ');
    if (by_search)
        tmk_append_to_variable("LD_LIBRARY_PATH", ':', libraries);
    char path[PATH_MAX];
    for (size_t i = 0; i < sizeof preloads / sizeof *preloads; i++)
        if (has_file(libraries, preloads[i], path))
            tmk_append_to_variable("LD_PRELOAD", ':', by_search ? preloads[i] : path);
    /* A program built with AddressSanitizer would refuse to start. */
    tmk_append_to_variable("ASAN_OPTIONS", ':', "verify_asan_link_order=0");
}

static void offer_adapters(const char *libraries)
{
    char path[PATH_MAX];
    if (has_file(libraries, "tallymark/python", path))
        tmk_append_to_variable("PYTHONPATH", ':', path);
    /* Kokkos renamed the variable in 3.7. A tool that the user chose stays. */
    if (!getenv("KOKKOS_TOOLS_LIBS") && !getenv("KOKKOS_PROFILE_LIBRARY") &&
        has_file(libraries, "libtallymark-kokkos.so", path)) {
        setenv("KOKKOS_TOOLS_LIBS", path, true);
        setenv("KOKKOS_PROFILE_LIBRARY", path, true);
    }
}

static bool is_needed_by_ranks(const char *setting)
{
    static const char *const starts[] = {
        "TALLYMARK_", "LD_PRELOAD=", "KOKKOS_TOOLS_LIBS=", "KOKKOS_PROFILE_LIBRARY="};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(setting, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* srun and Hydra pass the whole environment to other nodes, and Open MPI only what it is told to.
 * This is the list that its --tune files fill in; the public one would forbid the option -x. */
static void export_through_open_mpi(char *const *argv)
{
    for (; *argv; argv++)
        if (strstr(*argv, "-tune"))
            return;
    char *names = nullptr;
    size_t size;
    FILE *list = open_memstream(&names, &size);
    if (!list)
        return;
    for (char **setting = environ; *setting; setting++)
        if (is_needed_by_ranks(*setting))
            fprintf(list, "%.*s;", (int)strcspn(*setting, "="), *setting);
    if (fclose(list) == 0 && size > 0) {
        names[size - 1] = '\0';
        tmk_append_to_variable("OMPI_MCA_mca_base_env_list_internal", ';', names);
    }
    free(names);
}

void tmk_prepare_environment(const char *libraries, char *const *argv)
{
    preload(libraries);
    offer_adapters(libraries);
    export_through_open_mpi(argv);
}
