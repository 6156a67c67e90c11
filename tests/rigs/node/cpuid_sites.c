/* Makes CPUID fault, by turning each one in the process into RDMSR, which is as long and is
 * privileged. Only some CPUs can make CPUID itself fault. */
#include "tests/rigs/node/kernel.h"

#if defined(__x86_64__)

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unwind.h>

enum { PAGE = 4096 };

/* Its bytes also occur inside other instructions, so decode from the start of the function. */
static bool starts_an_instruction(unsigned char *site)
{
    const unsigned char *at = _Unwind_FindEnclosingFunction(site + 1);
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    while (at && at < site &&
           ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, at, (size_t)(site - at),
                                                      &instruction)))
        at += instruction.length;
    return at == site;
}

static void rewrite(unsigned char *byte, unsigned char value)
{
    long page = (long)byte & -PAGE;
    if (sim_system_call(SYS_mprotect, page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, 0, 0, 0))
        abort();
    *byte = value;
    sim_system_call(SYS_mprotect, page, PAGE, PROT_READ | PROT_EXEC, 0, 0, 0);
}

/* This runs before a sanitizer is ready, so it keeps off the string functions. */
static void trap_in(unsigned char *code, const unsigned char *end)
{
    const unsigned char *ours = (const unsigned char *)trap_in;
    if (code <= ours && ours < end)
        return;
    for (; code + 1 < end; code++)
        if (code[1] == SIM_CPUID && code[0] == SIM_ESCAPE && starts_an_instruction(code))
            rewrite(code + 1, SIM_RDMSR);
}

struct census {
    long long objects, loads;
};

static int count_object(struct dl_phdr_info *object, size_t, void *data)
{
    struct census *census = data;
    *census = (struct census){census->objects + 1, (long long)object->dlpi_adds};
    return 0;
}

static int visit_object(struct dl_phdr_info *object, size_t, void *data)
{
    long long *to_skip = data;
    if ((*to_skip)-- > 0)
        return 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        unsigned char *start = (unsigned char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            trap_in(start, start + segment->p_memsz);
    }
    return 0;
}

/* The loader lists the newest objects last. */
void sim_trap_cpuid(void)
{
    static _Atomic long long loads_seen;
    struct census census = {};
    dl_iterate_phdr(count_object, &census);
    long long to_skip = census.objects - (census.loads - loads_seen);
    dl_iterate_phdr(visit_object, &to_skip);
    loads_seen = census.loads;
}

/* Stands between the loading of a library and its use. The answer depends on who asks, so the
 * call must go on with the caller's return address. */
SIM_EXPORT void *dlsym(void *handle, const char *name)
{
    static typeof(dlsym) *_Atomic real;
    if (!real)
        real = (typeof(dlsym) *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    sim_trap_cpuid();
    [[clang::musttail]] return real(handle, name);
}

#endif
