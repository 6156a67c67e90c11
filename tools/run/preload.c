/* Preloaded into every process under `tallymark run`. One with markers or MPI counts for itself and
 * hands its profile to the launcher; all others are left to the launcher's inherited counters. */
#include "component/clock.h"
#include "component/instrumented/modules.h"
#include "markers/host.h"
#include "markers/output.h"
#include "tools/run/channel.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char receipt[PATH_MAX];
static uint64_t began_ns, began_cpu_ns;
static bool is_rank;

/* Whether the program itself, which comes first, names libtallymark among its libraries. */
static int find_need(struct dl_phdr_info *object, size_t, void *found)
{
    const ElfW(Dyn) *dynamic = nullptr, *entry;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            dynamic = (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    ElfW(Addr) names = 0;
    for (entry = dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
    if (!names)
        return 1;
    /* Most loaders have added the object's address already. */
    names += names < object->dlpi_addr ? object->dlpi_addr : 0;
    for (entry = dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strstr((char *)names + entry->d_un.d_val, "libtallymark"))
            *(bool *)found = true;
    return 1;
}

static bool measures_from_start(void)
{
    /* tallymark wraps MPI_Init and its like, but not this. */
    bool found = dlsym(RTLD_DEFAULT, "PMPI_Get_version");
    dlerror();
    if (!found)
        dl_iterate_phdr(find_need, &found);
    return found || tmk_has_instrumented_code();
}

static bool tell(enum tmk_message_kind kind, const char *path, const void *bytes, size_t size)
{
    struct tmk_message message = {.kind = kind,
                                  .began_ns = began_ns,
                                  .cpu_ns = tmk_ns_on(CLOCK_PROCESS_CPUTIME_ID) - began_cpu_ns,
                                  .size = size};
    snprintf(message.path, sizeof message.path, "%s", path ? path : "");
    int saved_errno = errno;
    bool taken = *receipt && tmk_channel_send(receipt, &message, bytes);
    errno = saved_errno;
    return taken;
}

static void starting(void)
{
    const char *given = getenv(TMK_CHANNEL_VARIABLE);
    snprintf(receipt, sizeof receipt, "%s", given ? given : "");
    tell(TMK_MESSAGE_COUNTING, "", nullptr, 0);
    began_ns = tmk_ns_on(CLOCK_MONOTONIC);
    began_cpu_ns = tmk_ns_on(CLOCK_PROCESS_CPUTIME_ID);
}

static void joined(void)
{
    is_rank = true;
    tell(TMK_MESSAGE_JOINED, tmk_host_output_path(), nullptr, 0);
}

static bool publish(struct tmk_profile *profile, const char *path)
{
    size_t size;
    void *bytes = tmk_profile_pack(profile, &size);
    bool taken = bytes && tell(is_rank ? TMK_MESSAGE_JOB_PROFILE : TMK_MESSAGE_PROCESS_PROFILE,
                               path, bytes, size);
    free(bytes);
    if (taken || !*receipt)
        return taken;
    /* This process is on another node or has outlived the launcher, whose profile must stay. */
    if (!is_rank) {
        tmk_save_and_print(profile, path, false);
        return true;
    }
    int file = open(receipt, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0)
        close(file);
    return false;
}

const struct tmk_launcher tmk_launcher = {measures_from_start, starting, joined, publish};

/* A script may name a Kokkos tool of its own, and Kokkos aborts if its two variables differ. */
static void yield_to_other_kokkos_tool(void)
{
    const char *newer = getenv("KOKKOS_TOOLS_LIBS"), *older = getenv("KOKKOS_PROFILE_LIBRARY");
    if (!newer || !older || strcmp(newer, older) == 0)
        return;
    if (strstr(older, "libtallymark-kokkos"))
        unsetenv("KOKKOS_PROFILE_LIBRARY");
    else if (strstr(newer, "libtallymark-kokkos"))
        unsetenv("KOKKOS_TOOLS_LIBS");
}

[[gnu::constructor]] static void on_load(void)
{
    yield_to_other_kokkos_tool();
    /* What was counted from the start is wanted even if no marker is ever reached. */
    if (began_ns)
        tmk_host_activate();
}
