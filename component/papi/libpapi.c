#include "component/papi/libpapi.h"

#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct tmk_libpapi functions;
static char failure[TMK_REASON_SIZE];

/* The user's choice, else the one that the program has, else the one that configure found. */
static const char *library_name(void)
{
    const char *chosen = secure_getenv("TALLYMARK_LIBPAPI");
    if (chosen && *chosen)
        return chosen;
    Dl_info own;
    void *symbol = dlsym(RTLD_DEFAULT, "PAPI_library_init");
    if (symbol && dladdr(symbol, &own) && strstr(own.dli_fname, "libpapi"))
        return own.dli_fname;
    return access(TMK_LIBPAPI_FOLDER "/" TMK_LIBPAPI, R_OK) == 0 ? TMK_LIBPAPI_FOLDER
               "/" TMK_LIBPAPI
                                                                 : TMK_LIBPAPI;
}

/* Turns DT_SONAME into DT_SYMBOLIC: no later request for libpapi then gets the copy, and the copy's
 * calls to itself stay within it. RTLD_DEEPBIND would also bypass the program's malloc. */
static bool make_private(int copy)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    ElfW(Dyn) entry;
    if (pread(copy, &header, sizeof header, 0) != sizeof header)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (pread(copy, &segment, sizeof segment, header.e_phoff + i * sizeof segment) <= 0 ||
            segment.p_type != PT_DYNAMIC)
            continue;
        for (off_t at = segment.p_offset;
             pread(copy, &entry, sizeof entry, at) > 0 && entry.d_tag != DT_NULL;
             at += sizeof entry) {
            if (entry.d_tag == DT_SONAME) {
                entry.d_tag = DT_SYMBOLIC;
                return pwrite(copy, &entry, sizeof entry, at) == sizeof entry;
            }
        }
    }
    errno = ENOEXEC;
    return false;
}

static bool copy_file(const char *path, int copy)
{
    int original = open(path, O_RDONLY | O_CLOEXEC);
    if (original < 0)
        return false;
    ssize_t copied;
    while ((copied = sendfile(copy, original, nullptr, 1 << 30)) > 0)
        continue;
    close(original);
    return copied == 0;
}

static void *load_private_copy(void)
{
    /* Loading the original finds its path, and its dependencies by its own search rules. */
    struct link_map *map;
    void *original = dlopen(library_name(), RTLD_LAZY | RTLD_LOCAL), *library = nullptr;
    if (!original || dlinfo(original, RTLD_DI_LINKMAP, &map) != 0) {
        tmk_refuse(failure, "PAPI cannot be loaded (%s); set TALLYMARK_LIBPAPI to its libpapi.so",
                   dlerror());
        return nullptr;
    }
    int copy = memfd_create("libpapi", MFD_CLOEXEC);
    if (copy < 0 || !copy_file(map->l_name, copy) || !make_private(copy)) {
        tmk_refuse(failure, "%s cannot be copied: %s", map->l_name, strerror(errno));
    } else {
        /* The loader remembers the name, so it must be one that the program will not ask for. */
        char path[64];
        snprintf(path, sizeof path, "/proc/self/./fd/./%d", copy);
        if (!(library = dlopen(path, RTLD_LAZY | RTLD_LOCAL)))
            tmk_refuse(failure, "a private copy of PAPI cannot be loaded: %s", dlerror());
    }
    if (copy >= 0)
        close(copy);
    return library;
}

static unsigned long thread_id(void) { return (unsigned long)syscall(SYS_gettid); }

/* PAPI accepts only its own version, and has no call that tells it beforehand. */
static int initialise(void)
{
    enum { OLDEST = 6, NEWEST = 9, MINORS = 10 };
    for (int major = OLDEST; major <= NEWEST; major++) {
        for (int minor = 0; minor < MINORS; minor++) {
            int status = functions.library_init(PAPI_VERSION_NUMBER(major, minor, 0, 0));
            if (status != PAPI_EINVAL)
                return status < 0 ? status : functions.thread_init(thread_id);
        }
    }
    return PAPI_EINVAL;
}

static void load(void)
{
    void *library = load_private_copy();
    if (!library)
        return;
#define FIND(name)                                                                                 \
    if (!(functions.name = (typeof(functions.name))dlsym(library, "PAPI_" #name)))                 \
        tmk_refuse(failure, "%s is not PAPI: it lacks PAPI_" #name, library_name());
    TMK_PAPI_FUNCTIONS(FIND)
#undef FIND
    int status = *failure ? PAPI_OK : initialise();
    if (status != PAPI_OK)
        tmk_refuse(failure, "PAPI does not start (error %d); see papi_component_avail", status);
}

const struct tmk_libpapi *tmk_libpapi(char reason[TMK_REASON_SIZE])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!*failure)
        return &functions;
    tmk_refuse(reason, "%s", failure);
    return nullptr;
}
