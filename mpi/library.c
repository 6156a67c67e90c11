#include "mpi/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct tmk_mpi_library tmk_mpi;

static bool same_object(const void *a, const void *b)
{
    Dl_info first, second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

/* There is a second copy of us when a statically linked program is started by `tallymark run`. */
static bool is_theirs(const void *symbol)
{
    return symbol && !same_object(&tmk_mpi, symbol) &&
           !same_object(dlsym(RTLD_NEXT, "tallymark_mpi_report_handle"), symbol);
}

struct nth_object {
    unsigned skip;
    const char *file;
};

static int pick_object(struct dl_phdr_info *object, size_t, void *argument)
{
    struct nth_object *wanted = argument;
    wanted->file = object->dlpi_name;
    return wanted->skip-- == 0;
}

/* For an MPI that comes before us in the search order, or that dlopen loaded privately, as Python
 * does. dlopen may not be called from within dl_iterate_phdr, hence one walk for each object. */
static void *find_in_any_object(const char *name)
{
    for (unsigned index = 1;; index++) {
        struct nth_object object = {.skip = index};
        if (!dl_iterate_phdr(pick_object, &object))
            return nullptr;
        void *handle = dlopen(object.file, RTLD_LAZY | RTLD_NOLOAD);
        if (!handle)
            continue;
        void *symbol = dlsym(handle, name);
        dlclose(handle);
        if (is_theirs(symbol))
            return symbol;
    }
}

void *tmk_mpi_find(const char *name)
{
    int saved_errno = errno;
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!is_theirs(symbol))
        symbol = find_in_any_object(name);
    dlerror();
    errno = saved_errno;
    return symbol;
}

void *tmk_mpi_require(const char *name)
{
    void *symbol = tmk_mpi_find(name);
    if (symbol)
        return symbol;
    fprintf(stderr,
            "tallymark: the program calls %s, but no shared MPI library in it has that function. "
            "Link with the MPI compiler and `pkg-config --libs tallymark-mpi`.\n",
            name);
    _exit(127);
}

/* A program that names one of Open MPI's objects has its own copy, which is the one that counts. */
static tmk_word object_in(void *library, const char *name)
{
    void *object = dlsym(RTLD_DEFAULT, name);
    return (tmk_word)(object ? object : dlsym(library, name));
}

static struct tmk_mpi_library open_mpi(void *library)
{
    return (struct tmk_mpi_library){
        .proc_null = -2,
        .root = -4,
        .cartesian = 1,
        .graph = 2,
        .world = object_in(library, "ompi_mpi_comm_world"),
        .self = object_in(library, "ompi_mpi_comm_self"),
        .comm_null = object_in(library, "ompi_mpi_comm_null"),
        .byte = object_in(library, "ompi_mpi_byte"),
        .no_op = object_in(library, "ompi_mpi_op_no_op"),
        .errors_return = object_in(library, "ompi_mpi_errors_return"),
        .in_place = 1,
        .status_ignore = 0,
        .Comm_f2c = (void *(*)(int))dlsym(library, "PMPI_Comm_f2c"),
    };
}

static const struct tmk_mpi_library mpich = {
    .int_handles = true,
    .proc_null = -1,
    .root = -3,
    .graph = 1,
    .cartesian = 2,
    .world = 0x44000000,
    .self = 0x44000001,
    .comm_null = 0x04000000,
    .byte = 0x4c00010d,
    .no_op = 0x5800000e,
    .errors_return = 0x54000001,
    .in_place = (tmk_word)-1,
    .status_ignore = 1,
};

static bool adopt(void *library)
{
    if (dlsym(library, "ompi_mpi_comm_world"))
        tmk_mpi = open_mpi(library);
    else if (dlsym(library, "MPIR_Dup_fn")) /* what MPICH's mpi.h defines MPI_DUP_FN as */
        tmk_mpi = mpich;
    else
        return false;
    bool complete = true;
#define LOOK_UP(name, ...)                                                                         \
    tmk_mpi.name = (int (*)(__VA_ARGS__))dlsym(library, "PMPI_" #name);                            \
    complete &= tmk_mpi.name != nullptr;
    TMK_MPI_FUNCTIONS(LOOK_UP)
    return complete;
}

bool tmk_mpi_identify(const char **file)
{
    Dl_info where;
    void *unwrapped = tmk_mpi_find("PMPI_Comm_rank");
    *file = unwrapped && dladdr(unwrapped, &where) ? where.dli_fname : nullptr;
    /* MPI 5 names its standard interface libmpi_abi, whichever implementation is behind it. */
    void *library =
        *file && !strstr(*file, "libmpi_abi") ? dlopen(*file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    bool known = library && adopt(library);
    dlerror();
    return known;
}
