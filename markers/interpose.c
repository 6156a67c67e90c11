#include "markers/interpose.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool tmk_is_bypassed(const char *symbol, const char *sibling)
{
    void *first = dlsym(RTLD_DEFAULT, symbol), *second = dlsym(RTLD_DEFAULT, sibling);
    Dl_info one, other;
    dlerror();
    return first && second && dladdr(first, &one) && dladdr(second, &other) &&
           one.dli_fbase == other.dli_fbase;
}

#if defined(__x86_64__)
enum { JUMP_SLOT = R_X86_64_JUMP_SLOT, GLOBAL_DATA = R_X86_64_GLOB_DAT };
#elif defined(__aarch64__)
enum { JUMP_SLOT = R_AARCH64_JUMP_SLOT, GLOBAL_DATA = R_AARCH64_GLOB_DAT };
#endif

#if defined(__x86_64__) || defined(__aarch64__)

struct request {
    const struct tmk_redirection *redirections;
    size_t count;
    bool initials[256]; /* rules out most symbols at a glance */
};

struct object {
    uintptr_t base, read_only_start, read_only_end;
    Elf64_Xword tags[DT_NUM];
};

/* glibc turns the dynamic section's offsets into addresses, except in the vDSO. */
static void *address_in(const struct object *object, int tag)
{
    uintptr_t value = object->tags[tag];
    return (void *)(value < object->base ? value + object->base : value);
}

static void rewrite(const struct object *object, uintptr_t slot, void (*replacement)(void))
{
    uintptr_t size = (uintptr_t)getpagesize(), page = slot & -size;
    bool read_only =
        page >= (object->read_only_start & -size) && page < (object->read_only_end & -size);
    if (read_only && mprotect((void *)page, size, PROT_READ | PROT_WRITE))
        return;
    __atomic_store_n((void (**)(void))slot, replacement, __ATOMIC_RELAXED);
    if (read_only)
        mprotect((void *)page, size, PROT_READ);
}

static void rewrite_matches(const struct object *object, const struct request *request,
                            int table_tag, int size_tag)
{
    const Elf64_Rela *relocations = address_in(object, table_tag);
    const Elf64_Sym *symbols = address_in(object, DT_SYMTAB);
    const char *names = address_in(object, DT_STRTAB);
    for (size_t at = 0; at < object->tags[size_tag] / sizeof *relocations; at++) {
        Elf64_Xword type = ELF64_R_TYPE(relocations[at].r_info);
        if (type != JUMP_SLOT && type != GLOBAL_DATA)
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[at].r_info)];
        const char *name = names + symbol->st_name;
        if (symbol->st_shndx != SHN_UNDEF || !request->initials[(unsigned char)*name])
            continue;
        for (size_t i = 0; i < request->count; i++)
            if (!strcmp(name, request->redirections[i].symbol))
                rewrite(object, object->base + relocations[at].r_offset,
                        request->redirections[i].replacement);
    }
}

static int visit(struct dl_phdr_info *info, size_t size, void *request)
{
    (void)size;
    struct object object = {.base = info->dlpi_addr};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &info->dlpi_phdr[i];
        uintptr_t start = object.base + header->p_vaddr;
        if (header->p_type == PT_GNU_RELRO) {
            object.read_only_start = start;
            object.read_only_end = start + header->p_memsz;
        }
        if (header->p_type == PT_DYNAMIC)
            for (const Elf64_Dyn *entry = (void *)start; entry->d_tag != DT_NULL; entry++)
                if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
                    object.tags[entry->d_tag] = entry->d_un.d_val;
    }
    rewrite_matches(&object, request, DT_JMPREL, DT_PLTRELSZ);
    rewrite_matches(&object, request, DT_RELA, DT_RELASZ);
    return 0;
}

void tmk_redirect(const struct tmk_redirection *redirections, size_t count)
{
    struct request request = {redirections, count, {false}};
    for (size_t i = 0; i < count; i++)
        request.initials[(unsigned char)*redirections[i].symbol] = true;
    dl_iterate_phdr(visit, &request);
}

#else

void tmk_redirect(const struct tmk_redirection *redirections, size_t count)
{
    (void)count;
    tmk_host_note("threads started through %s are measured only from their first marker; link the "
                  "program itself to the shared libtallymark",
                  redirections->symbol);
}

#endif
