/* When the MPI library comes before this one in the loader's search order, the loader binds the
 * program's MPI calls straight to it. That happens with -lmpi first on the link line, and whenever
 * only one of the program's libraries links tallymark-mpi. This points those calls at the wrappers,
 * before main starts. */
#include "markers/interpose.h"
#include "mpi/calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EACH(name, ...) "PMPI_" #name "\0"
static const char wrapped[] = "PMPI_Init\0PMPI_Init_thread\0PMPI_Abort\0"
#include "mpi/calls.def"
    ;

static void rebind(void *wrappers)
{
    size_t count = 0;
    for (size_t i = 0; i < sizeof wrapped - 1; i++)
        count += wrapped[i] ? 0 : 2;
    struct tmk_redirection *redirections = calloc(count, sizeof *redirections);
    if (!redirections)
        return;
    count = 0;
    for (const char *name = wrapped; *name; name += strlen(name) + 1) {
        redirections[count++] =
            (struct tmk_redirection){name, (void (*)(void))dlsym(wrappers, name)};
        /* MPI_NAME is an alias of PMPI_NAME, unless another profiler has taken it. */
        if (dlsym(RTLD_DEFAULT, name + 1) == dlsym(RTLD_DEFAULT, name) ||
            tmk_is_bypassed(name + 1, name))
            redirections[count++] =
                (struct tmk_redirection){name + 1, (void (*)(void))dlsym(wrappers, name + 1)};
    }
    tmk_redirect(redirections, count);
    free(redirections);
}

[[gnu::constructor]] static void rebind_if_hidden(void)
{
    int saved_errno = errno;
    Dl_info ours;
    if (tmk_is_bypassed("PMPI_Init", "PMPI_Comm_rank") && dladdr(wrapped, &ours)) {
        void *wrappers = dlopen(ours.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        if (wrappers)
            rebind(wrappers);
        dlerror();
    }
    errno = saved_errno;
}
