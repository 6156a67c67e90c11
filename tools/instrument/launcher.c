/* `tallymark instrument`: runs a compiler so that it finds the stand-in assembler first. */
#include "config.h"
#include "tools/command.h"
#include "tools/instrument/link_time.h"
#include "tools/instrument/memory.h"
#include "tools/instrument/paths.h"
#include "tools/instrument/process.h"
#include "tools/instrument/words.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#if !defined(__x86_64__)
static const char *const missing = "this works only on x86-64. Use hardware counters here, or "
                                   "declare the work with tallymark_add_work";
#elif !defined(HAVE_ZYDIS)
static const char *const missing = "this tallymark was built without the Zydis 4 decoder. Install "
                                   "it (Debian: libzydis-dev) and build tallymark again";
#else
static const char *const missing = nullptr;
#endif

enum family {
    FAMILY_UNKNOWN,
    FAMILY_GNU,
    FAMILY_GNU_WITH_FIXED_AS /* it ignores -B */,
    FAMILY_CLANG,
    FAMILY_FLANG
};

static bool is_named(const char *path, const char *names)
{
    const char *name = basename(path);
    return tmk_is_among(name, strlen(name), names);
}

/* In the build tree, and installed. Both are relative, so an installation can be moved. */
static const char *find_stand_in(struct tmk_pool *pool)
{
    static const char *const places[] = {"instrument", "../instrument", TMK_BIN_TO_LIBEXEC};
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return nullptr;
    *strrchr(self, '/') = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char folder[PATH_MAX];
        if (realpath(tmk_pool_print(pool, "%s/%s", self, places[i]), folder) &&
            access(tmk_pool_print(pool, "%s/as", folder), X_OK) == 0)
            return tmk_pool_print(pool, "%s", folder);
    }
    return nullptr;
}

/* Wrappers such as mpicc show what they wrap only when asked. Clang is slow to answer. With -v, a
 * wrapper that adds options for the linker would start a link. */
static enum family family_of(char *compiler, const char *path)
{
    if (strstr(basename(path), "clang"))
        return FAMILY_CLANG;
    if (strstr(basename(path), "flang"))
        return FAMILY_FLANG;
    char answer[16384], *question[] = {compiler, "-###", nullptr};
    tmk_program_output(question, answer, sizeof answer);
    if (strstr(answer, "COLLECT_GCC="))
        return strstr(answer, " --with-as=") ? FAMILY_GNU_WITH_FIXED_AS : FAMILY_GNU;
    if (strstr(answer, "flang"))
        return FAMILY_FLANG;
    return strstr(answer, "clang version") ? FAMILY_CLANG : FAMILY_UNKNOWN;
}

struct request {
    const char *prefixes; /* of -B */
    const char *target;   /* if it is not x86-64 */
    bool link_time;       /* -flto */
    bool stops_early;     /* before linking */
    bool outside_as;      /* -fno-integrated-as */
};

static struct request read_request(struct tmk_pool *pool, char **words, const char *path)
{
    struct request request = {.prefixes = ""};
    const char *name = basename(path), *system = strstr(name, "-linux-");
    if (system)
        request.target = tmk_copy_text(pool, name, system - name);
    for (; *words; words++) {
        const char *word = *words;
        if (tmk_starts_with(word, "-B") && (word[2] || words[1]))
            request.prefixes =
                tmk_pool_print(pool, "%s%s:", request.prefixes, word[2] ? word + 2 : words[1]);
        else if (tmk_starts_with(word, "--target="))
            request.target = word + strlen("--target=");
        else if (!strcmp(word, "-target") && words[1])
            request.target = words[1];
        else if (tmk_is_among(word, strlen(word), "-fno-integrated-as -no-integrated-as "))
            request.outside_as = true;
        else if (tmk_is_among(word, strlen(word), "-flto -flto=* -fno-lto "))
            request.link_time = word[2] == 'l';
        else if (tmk_is_among(word, strlen(word),
                              "-c -S -E -M -MM -fsyntax-only -### --version -print-* -dump* "))
            request.stops_early = true;
    }
    if (request.target && tmk_starts_with(request.target, "x86_64"))
        request.target = nullptr;
    return request;
}

/* Clang prefers the assembler of the GCC that it builds on to the one in PATH. The answer is one
 * more prefix, or nothing. */
static const char *clangs_assembler(struct tmk_pool *pool, char *compiler)
{
    char path[PATH_MAX], *question[] = {compiler, "-print-prog-name=as", nullptr};
    char *slash = tmk_program_output(question, path, sizeof path) ? strrchr(path, '/') : nullptr;
    return slash ? tmk_pool_print(pool, ":%.*s", (int)(slash + 1 - path), path) : "";
}

static char **redirect(struct tmk_pool *pool, char **words, int count, int compiler,
                       enum family family, const char *stand_in)
{
    char **command = TMK_NEW(pool, char *, count + 3), **next = command;
    int end_of_options = compiler;
    while (end_of_options < count && strcmp(words[end_of_options], "--") != 0)
        end_of_options++;
    for (int i = 0; i < count; i++) {
        /* A wrapper gets only the first command of a pipe. */
        if (family != FAMILY_GNU_WITH_FIXED_AS || strcmp(words[i], "-pipe") != 0)
            *next++ = words[i];
        if (i == compiler && family == FAMILY_GNU_WITH_FIXED_AS) {
            *next++ = "-wrapper";
            *next++ = (char *)tmk_pool_print(pool, "%s/as," TMK_WRAP, stand_in);
        } else if (i == compiler && family == FAMILY_GNU) {
            *next++ = (char *)tmk_pool_print(pool, "-B%s/", stand_in);
        }
        if (i == compiler && family == FAMILY_CLANG)
            *next++ = "-fno-verbose-asm";
        if (i + 1 == end_of_options && family >= FAMILY_CLANG)
            *next++ = "-fno-integrated-as";
    }
    return command;
}

static int launch(struct tmk_pool *pool, char **words, int count, int compiler, const char *path)
{
    struct request request = read_request(pool, words + compiler + 1, path);
    if (request.target) {
        fprintf(stderr, "tallymark instrument: only x86-64 code can be instrumented, not %s\n",
                request.target);
        return TMK_EXIT_TROUBLE;
    }
    const char *stand_in = find_stand_in(pool);
    if (!stand_in) {
        fputs("tallymark instrument: its assembler is missing. It belongs in " TMK_BIN_TO_LIBEXEC
              ", seen from the folder of tallymark\n",
              stderr);
        return TMK_EXIT_TROUBLE;
    }
    enum family family = family_of(words[compiler], path);
    if (family == FAMILY_UNKNOWN) {
        fprintf(stderr, "tallymark instrument: %s is neither GCC nor Clang, so it runs unchanged\n",
                words[compiler]);
        return tmk_become(words);
    }

    char **command = redirect(pool, words, count, compiler, family, stand_in);
    const char *folders = getenv("COMPILER_PATH");
    folders = tmk_pool_print(pool, "%s", folders ? folders : "");
    const char *own =
        family == FAMILY_CLANG && request.outside_as ? clangs_assembler(pool, words[compiler]) : "";
    setenv(TMK_USER_PREFIXES, tmk_pool_print(pool, "%s%s%s", request.prefixes, folders, own), true);
    if (family >= FAMILY_CLANG) { /* Flang has no -B */
        setenv("COMPILER_PATH",
               tmk_pool_print(pool, "%s%s%s", stand_in, *folders ? ":" : "", folders), true);
        setenv(TMK_INTEGRATED, words[compiler], true);
    }
    if (family >= FAMILY_CLANG && request.link_time && !request.stops_early) {
        const char *refusal = tmk_link_through_assembly(pool, command, compiler + 1);
        if (!refusal)
            return 0;
        fprintf(stderr, "tallymark instrument: the code of -flto is compiled unchanged, as %s\n",
                refusal);
    }
    return tmk_become(command);
}

static int run(int argc, char **argv)
{
    if (missing) {
        fprintf(stderr, "tallymark instrument: %s\n", missing);
        return TMK_EXIT_TROUBLE;
    }
    int skipped = argc > 1 && !strcmp(argv[1], "--") ? 2 : 1, count = argc - skipped;
    char **words = argv + skipped;
    /* A build may name the launcher both in CC and as CMake's launcher. */
    while (count > 2 && is_named(words[0], "tallymark ") && !strcmp(words[1], "instrument"))
        words += 2, count -= 2;
    /* Descriptors opened later must not pass for the standard streams. */
    int null;
    while ((null = open("/dev/null", O_RDWR)) >= 0 && null <= STDERR_FILENO)
        continue;
    close(null);
    if (count == 0 || words[0][0] == '-') {
        fputs(
            "tallymark instrument: name a compiler first, as in: tallymark instrument gcc -c x.c\n",
            stderr);
        return TMK_EXIT_TROUBLE;
    }
    int compiler = count > 1 && words[1][0] != '-' && is_named(words[0], "ccache sccache ");
    char *path = tmk_find_program(words[compiler]);
    if (!path) {
        fprintf(stderr, "tallymark instrument: there is no program %s\n", words[compiler]);
        return TMK_CANNOT_RUN;
    }
    struct tmk_pool pool = {};
    int status = launch(&pool, words, count, compiler, path);
    tmk_pool_free(&pool);
    free(path);
    return status;
}

const struct tmk_command tmk_instrument_command = {
    "compile a program so that it counts its own FLOPs and bytes",
    "Usage: tallymark instrument COMPILER [ARGUMENT]...\n"
    "Run a compiler, and add the counting of floating-point operations, loads and stores to the\n"
    "code that it makes. Regions then show exact FLOPs and bytes with no hardware counters. The\n"
    "bytes are those of loads and stores, not DRAM traffic.\n\n"
    "The counting goes in after optimisation, and results stay the same to the bit. COMPILER is\n"
    "GCC or Clang for x86-64, for any language, or a wrapper such as mpif90. With -flto, link\n"
    "through this command too. What cannot be instrumented is compiled unchanged and named on\n"
    "standard error. A region that spends time in such code, or in a library that was built\n"
    "without this command, is marked as a lower bound.\n\n"
    "Options:\n"
    "  -h, --help  show this text\n\n"
    "Examples:\n"
    "  tallymark instrument gcc -O2 solver.c $(pkg-config --cflags --libs tallymark)\n"
    "  make FC='tallymark instrument mpif90'\n"
    "  cmake -DCMAKE_Fortran_COMPILER_LAUNCHER='tallymark;instrument' ..\n",
    run};
