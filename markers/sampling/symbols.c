#include "config.h"

#include "markers/sampling/symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef HAVE_LIBDW
#include <elfutils/libdwfl.h>
#endif

struct tmk_symbols {
    bool with_lines;
    char *function; /* of the addresses from `start` up to `end` */
    uintptr_t start, end;
#ifdef HAVE_LIBDW
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Die *unit; /* in that module, the last that had an address */
    Dwarf_Addr bias;
#endif
};

/* A program with C++ names has brought the C++ library's demangler along. */
static char *readable(const char *symbol)
{
    char *(*demangle)(const char *, char *, size_t *, int *) = nullptr;
    if (strncmp(symbol, "_Z", 2) == 0)
        *(void **)&demangle = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    char *name = demangle ? demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
    return name ? name : strndup(symbol, strcspn(symbol, "@"));
}

static void name_function(struct tmk_symbols *symbols, const char *symbol, const char *module)
{
    free(symbols->function);
    if (symbol)
        symbols->function = readable(symbol);
    else if (!module || asprintf(&symbols->function, "[%s]", basename(module)) < 0)
        symbols->function = nullptr;
}

#ifdef HAVE_LIBDW

static int find_no_debug_file(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
                              const char *, GElf_Word, char **)
{
    return -1;
}

/* A program that is rebuilt while its job runs is no longer at its path. */
static int find_code_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          char **file, Elf **elf)
{
    static const char link[] = "/proc/thread-self/exe";
    char program[PATH_MAX] = "";
    if (strstr(name, " (deleted)") && readlink(link, program, sizeof program - 1) > 0 &&
        !strcmp(name, program))
        return open(link, O_RDONLY | O_CLOEXEC);
    return dwfl_linux_proc_find_elf(module, data, name, base, file, elf);
}

/* The standard search for debug files would also ask servers on the network. */
static void start(struct tmk_symbols *symbols)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_code_file,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo};
    static const Dwfl_Callbacks quick = {.find_elf = find_code_file,
                                         .find_debuginfo = find_no_debug_file};
    symbols->session = dwfl_begin(symbols->with_lines ? &callbacks : &quick);
    if (symbols->session) {
        dwfl_linux_proc_report(symbols->session, gettid());
        dwfl_report_end(symbols->session, nullptr, nullptr);
    }
}

static void stop(struct tmk_symbols *symbols) { dwfl_end(symbols->session); }

static void find_function(struct tmk_symbols *symbols, uintptr_t address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol;
    Dwfl_Module *module = dwfl_addrmodule(symbols->session, address);
    const char *name =
        dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
    const char *file =
        dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    if (name && offset >= symbol.st_size)
        name = nullptr; /* only the nearest label */
    name_function(symbols, name, file && *file == '[' ? "vdso" : file);
    symbols->start = address;
    symbols->end = name ? address - offset + symbol.st_size : address + 1;
    if (module != symbols->module)
        symbols->unit = nullptr;
    symbols->module = module;
}

/* Asks each unit in turn, because clang writes no index of their addresses. */
static void find_line(struct tmk_symbols *symbols, uintptr_t address, struct tmk_samples *samples)
{
    Dwarf_Die *unit = symbols->unit;
    if (!unit || dwarf_haspc(unit, address - symbols->bias) <= 0)
        for (unit = nullptr; (unit = dwfl_module_nextcu(symbols->module, unit, &symbols->bias));)
            if (dwarf_haspc(unit, address - symbols->bias) > 0)
                break;
    symbols->unit = unit;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - symbols->bias) : nullptr;
    int number;
    if (line && dwarf_lineno(line, &number) == 0 && number > 0) {
        samples->file = dwarf_linesrc(line, nullptr, nullptr);
        samples->line = (unsigned)number;
    }
}

#else

static void start(struct tmk_symbols *) {}
static void stop(struct tmk_symbols *) {}

static void find_function(struct tmk_symbols *symbols, uintptr_t address)
{
    Dl_info info = {};
    dladdr((void *)address, &info);
    name_function(symbols, info.dli_sname, info.dli_fname);
    symbols->start = address;
    symbols->end = address + 1;
}

static void find_line(struct tmk_symbols *, uintptr_t, struct tmk_samples *) {}

#endif

struct tmk_symbols *tmk_symbols_open(bool with_lines)
{
    struct tmk_symbols *symbols = calloc(1, sizeof *symbols);
    if (symbols) {
        symbols->with_lines = with_lines;
        start(symbols);
    }
    return symbols;
}

void tmk_symbols_close(struct tmk_symbols *symbols)
{
    if (!symbols)
        return;
    stop(symbols);
    free(symbols->function);
    free(symbols);
}

void tmk_symbols_describe(struct tmk_symbols *symbols, uintptr_t address,
                          struct tmk_samples *samples)
{
    if (address < symbols->start || address >= symbols->end)
        find_function(symbols, address);
    samples->function = symbols->function ? symbols->function : "[unknown]";
    if (symbols->with_lines)
        find_line(symbols, address, samples);
}
