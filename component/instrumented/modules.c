#include "component/instrumented/modules.h"

#include "component/resident.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

struct walk {
    void (*visit)(struct tmk_link *link);
    bool found;
};

/* What every module is given. A process may hold two copies of this code, as the markers and the
 * PAPI component each do; the second then uses the first one's counts. */
static struct tmk_link shared_link;
static bool counting;

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & -alignment;
}

static void walk_notes(struct walk *walk, const char *notes, size_t size, size_t alignment)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = round_up(at + sizeof *note + note->n_namesz, alignment);
        at = round_up(content + note->n_descsz, alignment);
        if (at > size || note->n_type != TMK_LINK_VERSION || note->n_descsz != sizeof(int32_t) ||
            note->n_namesz != sizeof TMK_NOTE_OWNER ||
            memcmp(note + 1, TMK_NOTE_OWNER, sizeof TMK_NOTE_OWNER) != 0)
            continue;
        const int32_t *distance = (const void *)(notes + content);
        walk->found = true;
        if (walk->visit)
            walk->visit((struct tmk_link *)((intptr_t)distance + *distance));
    }
}

static int walk_module(struct dl_phdr_info *module, size_t, void *walk)
{
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            walk_notes(walk, (const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                       segment->p_align == 8 ? 8 : 4);
    return 0;
}

static bool walk_links(void (*visit)(struct tmk_link *link))
{
    struct walk walk = {.visit = visit};
    dl_iterate_phdr(walk_module, &walk);
    return walk.found;
}

static void adopt(struct tmk_link *link)
{
    if (link->counts)
        shared_link = *link;
}

/* Other threads may be running the module's code. */
static void attach(struct tmk_link *link)
{
    if (link->counts)
        return;
    __atomic_store_n(&link->back, shared_link.back, __ATOMIC_RELEASE);
    __atomic_store_n(&link->leave, shared_link.leave, __ATOMIC_RELEASE);
    __atomic_store_n(&link->jump, shared_link.jump, __ATOMIC_RELEASE);
    __atomic_store_n(&link->counts, shared_link.counts, __ATOMIC_RELEASE);
}

static void start(void)
{
    shared_link = tmk_own_link();
    walk_links(adopt);
    tmk_stay_loaded();
    __atomic_store_n(&counting, true, __ATOMIC_SEQ_CST);
    walk_links(attach);
}

bool tmk_has_instrumented_code(void) { return walk_links(nullptr); }

struct tmk_counted_thread *tmk_start_counting(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return (struct tmk_counted_thread *)(tmk_thread_pointer() + shared_link.counts);
}

void tallymark_attach_instrumented(void)
{
    if (__atomic_load_n(&counting, __ATOMIC_SEQ_CST))
        walk_links(attach);
    /* The copy that counts may come later in the search order. */
    void (*next)(void) = (void (*)(void))dlsym(RTLD_NEXT, __func__);
    if (next)
        next();
    else
        dlerror();
}
