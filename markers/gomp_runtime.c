/* Finds the real libgomp. It is not always next in the search order: --as-needed drops it from a
 * program whose every call we supply, and a plugin may bring a private copy. */
#include "markers/gomp.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct binding {
    struct binding *next;
    const char *name;
    tmk_outlined_fn *code;
    void *function;
};

static struct binding *_Atomic bindings;

static void *foreign(void *function)
{
    Dl_info its, ours;
    return function && dladdr(function, &its) && dladdr((void *)&bindings, &ours) &&
                   its.dli_fbase != ours.dli_fbase
               ? function
               : nullptr;
}

/* The handles stay open, so that what they gave stays valid. */
static void *find_in(const char *library, int mode, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | mode);
    return handle ? dlsym(handle, name) : nullptr;
}

static void *find_for(tmk_outlined_fn *code, const char *name)
{
    Dl_info caller, runtime;
    void *sibling = dladdr((void *)code, &caller)
                        ? find_in(caller.dli_fname, RTLD_NOLOAD, "omp_get_thread_num")
                        : nullptr;
    void *function = sibling && dladdr(sibling, &runtime)
                         ? foreign(find_in(runtime.dli_fname, RTLD_NOLOAD, name))
                         : nullptr;
    return function ? function : find_in("libgomp.so.1", 0, name);
}

static void *find_and_bind(const char *name, tmk_outlined_fn *code)
{
    void *function = find_for(code, name);
    if (!function) {
        fprintf(stderr, "tallymark: this program needs %s, and libgomp.so.1 is missing\n", name);
        _exit(127); /* as the dynamic linker would have */
    }
    struct binding *binding = malloc(sizeof *binding);
    if (binding) {
        *binding = (struct binding){bindings, name, code, function};
        while (!atomic_compare_exchange_weak(&bindings, &binding->next, binding)) {
        }
    }
    return function;
}

void *tmk_gomp_function(const char *name, void *_Atomic *cache, tmk_outlined_fn *code)
{
    for (const struct binding *binding = bindings; binding; binding = binding->next)
        if (binding->code == code && binding->name == name)
            return binding->function;
    void *function = dlsym(RTLD_NEXT, name);
    if (function || (function = foreign(dlsym(RTLD_DEFAULT, name))))
        *cache = function;
    else if (code)
        function = find_and_bind(name, code);
    dlerror();
    return function;
}
