/* Finds the backend library and checks that it speaks this component's version. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "tallymark_loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LOAD_FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE };

static int is_in(const char *folder, const char *subfolder, char path[PATH_MAX])
{
    int length = snprintf(path, PATH_MAX, "%s%s/" TALLYMARK_BACKEND_LIBRARY, folder, subfolder);
    return length < PATH_MAX && access(path, F_OK) == 0;
}

static int is_under(const char *root, char path[PATH_MAX])
{
    return is_in(root, "/lib", path) || is_in(root, "/lib64", path) || is_in(root, "", path);
}

static const char *default_path(char path[PATH_MAX])
{
#ifdef TALLYMARK_DEFAULT_ROOT
    if (is_under(TALLYMARK_DEFAULT_ROOT, path))
        return path;
#endif
#ifdef TALLYMARK_DEFAULT_LIBDIR
    if (is_in(TALLYMARK_DEFAULT_LIBDIR, "", path))
        return path;
#endif
    (void)path;
    return TALLYMARK_BACKEND_LIBRARY;
}

const struct tallymark_backend *_tallymark_load_backend(char *reason, size_t size)
{
    char path[PATH_MAX];
    const char *root = secure_getenv("PAPI_TALLYMARK_ROOT");
    int named = root && *root;
    if (named && !is_under(root, path)) {
        snprintf(reason, size, TALLYMARK_BACKEND_LIBRARY " is not under PAPI_TALLYMARK_ROOT (%s)",
                 root);
        return NULL;
    }
    void *library = dlopen(named ? path : default_path(path), LOAD_FLAGS);
    if (!library) {
        snprintf(reason, size, "Set PAPI_TALLYMARK_ROOT to tallymark's prefix: %s", dlerror());
        return NULL;
    }
    const struct tallymark_backend *backend = dlsym(library, TALLYMARK_BACKEND_SYMBOL);
    if (backend && backend->version == TALLYMARK_BACKEND_VERSION &&
        backend->size >= sizeof *backend)
        return backend;
    snprintf(reason, size,
             "The backend has interface version %d, and this component needs %d: rebuild PAPI "
             "with the component of that tallymark",
             backend ? backend->version : 0, TALLYMARK_BACKEND_VERSION);
    return NULL;
}
