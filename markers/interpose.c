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
    uintptr_t definer;  /* if not 0, an address in the object whose definitions are taken over */
    bool initials[256]; /* rules out most symbols at a glance */
};

struct object {
    const struct dl_phdr_info *info;
    Elf64_Xword tags[DT_NUM];
    uintptr_t hash_table;
};

/* glibc turns the dynamic section's offsets into addresses, except in the vDSO. */
static void *address_in(const struct object *object, uintptr_t value)
{
    uintptr_t base = object->info->dlpi_addr;
    return (void *)(value < base ? value + base : value);
}

/* The protection of the page that holds an address, or -1 if that is not in the object. */
static int protection_at(const struct object *object, uintptr_t address)
{
    int protection = -1;
    uintptr_t page_mask = -(uintptr_t)getpagesize();
    for (size_t i = 0; i < object->info->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &object->info->dlpi_phdr[i];
        uintptr_t start = object->info->dlpi_addr + header->p_vaddr, end = start + header->p_memsz;
        if (header->p_type == PT_GNU_RELRO && address >= (start & page_mask) &&
            address < (end & page_mask))
            return PROT_READ;
        if (header->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (header->p_flags & PF_W ? PROT_WRITE : 0) |
                         (header->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static void rewrite(const struct object *object, uintptr_t *word, uintptr_t value)
{
    size_t size = (size_t)getpagesize();
    void *page = (void *)((uintptr_t)word & -size);
    int protection = protection_at(object, (uintptr_t)word);
    // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): other threads may be running that page
    if (*word == value || protection < 0 || mprotect(page, size, protection | PROT_WRITE))
        return;
    __atomic_store_n(word, value, __ATOMIC_RELAXED);
    mprotect(page, size, protection);
}

static uintptr_t replacement_for(const struct request *request, const struct object *object,
                                 const Elf64_Sym *symbol)
{
    const char *name = (const char *)address_in(object, object->tags[DT_STRTAB]) + symbol->st_name;
    for (size_t i = 0; request->initials[(unsigned char)*name] && i < request->count; i++)
        if (!strcmp(name, request->redirections[i].symbol))
            return (uintptr_t)request->redirections[i].replacement;
    return 0;
}

static void rewrite_uses(const struct object *object, const struct request *request, int table_tag,
                         int size_tag)
{
    const Elf64_Rela *relocations = address_in(object, object->tags[table_tag]);
    const Elf64_Sym *symbols = address_in(object, object->tags[DT_SYMTAB]);
    for (size_t at = 0; at < object->tags[size_tag] / sizeof *relocations; at++) {
        Elf64_Xword type = ELF64_R_TYPE(relocations[at].r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[at].r_info)];
        if ((type != JUMP_SLOT && type != GLOBAL_DATA) || symbol->st_shndx != SHN_UNDEF)
            continue;
        uintptr_t replacement = replacement_for(request, object, symbol);
        if (replacement)
            rewrite(object, (uintptr_t *)(object->info->dlpi_addr + relocations[at].r_offset),
                    replacement);
    }
}

/* The defined symbols are those in the GNU hash table's chains, whose last entries are odd. */
static void rewrite_definitions(const struct object *object, const struct request *request)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        uint64_t filter[];
    } *table = address_in(object, object->hash_table);
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chains = buckets + table->bucket_count;
    Elf64_Sym *symbols = address_in(object, object->tags[DT_SYMTAB]);
    for (uint32_t bucket = 0; bucket < table->bucket_count; bucket++) {
        for (uint32_t at = buckets[bucket]; at;
             at = chains[at - table->first_symbol] & 1 ? 0 : at + 1) {
            uintptr_t replacement = replacement_for(request, object, &symbols[at]);
            if (replacement)
                rewrite(object, &symbols[at].st_value, replacement - object->info->dlpi_addr);
        }
    }
}

static int visit(struct dl_phdr_info *info, size_t, void *data)
{
    const struct request *request = data;
    struct object object = {.info = info};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_GNU_HASH)
                object.hash_table = entry->d_un.d_ptr;
            else if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
                object.tags[entry->d_tag] = entry->d_un.d_val;
        }
    }
    rewrite_uses(&object, request, DT_JMPREL, DT_PLTRELSZ);
    rewrite_uses(&object, request, DT_RELA, DT_RELASZ);
    if (object.hash_table && protection_at(&object, request->definer) >= 0)
        rewrite_definitions(&object, request);
    return 0;
}

static void redirect(const struct tmk_redirection *redirections, size_t count, void *definer)
{
    struct request request = {redirections, count, (uintptr_t)definer, {false}};
    for (size_t i = 0; i < count; i++)
        request.initials[(unsigned char)*redirections[i].symbol] = true;
    dl_iterate_phdr(visit, &request);
}

#else

static void redirect(const struct tmk_redirection *redirections, size_t, void *)
{
    tmk_host_note("calls to %s and its kin are not followed; link the "
                  "program itself to the shared libtallymark",
                  redirections->symbol);
}

#endif

void tmk_redirect(const struct tmk_redirection *redirections, size_t count)
{
    redirect(redirections, count, nullptr);
}

void tmk_take_over(const struct tmk_redirection *redirections, size_t count)
{
    redirect(redirections, count, dlsym(RTLD_DEFAULT, redirections->symbol));
}
