#include "tools/instrument/link_time.h"

#include "tools/instrument/link_parts.h"
#include "tools/instrument/memory.h"
#include "tools/instrument/process.h"
#include "tools/instrument/words.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct link {
    struct tmk_pool *pool;
    char **command;
    int first, count;
    const char *folder;
    int null;
};

static bool is_bitcode(const char *path)
{
    char magic[4] = "";
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool found =
        pread(file, magic, sizeof magic, 0) > 0 && !memcmp(magic, "BC\xc0\xde", sizeof magic);
    close(file);
    return found;
}

static bool is_optimised_in_link(const char *word, const char *before)
{
    const char *suffix = strrchr(word, '.');
    if (word[0] == '-' || tmk_is_among(before, strlen(before), "-o -include -MF -MT -MQ "))
        return false;
    return is_bitcode(word) ||
           (suffix &&
            tmk_is_among(
                suffix, strlen(suffix),
                ".c .i .cc .cp .cpp .cxx .c++ .C .ii .ll .f .F .for .f9* .F9* .f0* .F0* "));
}

/* The start of the command, with room for `more` words. */
static char **compiler_words(const struct link *link, int count, size_t more)
{
    return memcpy(TMK_NEW(link->pool, char *, count + more + 1), link->command,
                  count * sizeof(char *));
}

/* The output takes the folder's name, which is unique, because LLD names stray files after it. */
static bool emit_assembly(const struct link *link, struct tmk_parts *parts)
{
    char **words = compiler_words(link, link->count, 3), **next = words + link->count;
    const char *name = basename(link->folder);
    *next++ = "-Wl,-plugin-opt=emit-asm,--trace";
    *next++ = "-o";
    *next = (char *)tmk_pool_print(link->pool, "%s/%s", link->folder, name);
    FILE *inputs = tmpfile();
    if (!inputs)
        return false;
    int status = tmk_run_program(words, link->null, fileno(inputs), link->null);
    lseek(fileno(inputs), 0, SEEK_SET);
    tmk_find_parts(link->pool, parts, link->folder, name, inputs);
    fclose(inputs);
    return status == 0 && parts->first;
}

/* Leaves out LLVM's hints for folding identical code, which the GNU assembler does not know. */
static bool copy_for_assembler(const char *from, const char *to)
{
    FILE *in = fopen(from, "re"), *out = in ? fopen(to, "we") : nullptr;
    char *line = nullptr;
    size_t capacity = 0;
    for (ssize_t length; out && (length = getline(&line, &capacity, in)) > 0;)
        if (!tmk_starts_with(line, "\t.addrsig") && !tmk_starts_with(line, "\t.cg_profile"))
            fwrite(line, 1, length, out);
    free(line);
    bool copied = out && !ferror(in) && !ferror(out);
    if (out && fclose(out) != 0)
        copied = false;
    if (in)
        fclose(in);
    return copied;
}

static char *assemble_part(const struct link *link, const char *part, size_t number)
{
    char **words = compiler_words(link, link->first, 5), **next = words + link->first;
    char *text = (char *)tmk_pool_print(link->pool, "%s/%zu.s", link->folder, number);
    char *object = (char *)tmk_pool_print(link->pool, "%s/%zu.o", link->folder, number);
    *next++ = "-fno-integrated-as";
    *next++ = "-c";
    *next++ = text;
    *next++ = "-o";
    *next = object;
    return copy_for_assembler(part, text) &&
                   tmk_run_program(words, link->null, TMK_INHERIT, TMK_INHERIT) == 0
               ? object
               : nullptr;
}

/* Its object would lack the note that keeps the stack from being executable. */
static bool is_empty(const char *part)
{
    struct stat status;
    return stat(part, &status) == 0 && status.st_size == 0;
}

/* The objects come first, so that no bitcode is drawn from an archive again. */
static const char *link_parts(const struct link *link, const struct tmk_parts *parts)
{
    char **words = compiler_words(link, link->first, link->count + parts->count + 1);
    char **next = words + link->first;
    size_t number = 0;
    for (const struct tmk_part *part = parts->first; part; part = part->next)
        if (!is_empty(part->path) && !(*next++ = assemble_part(link, part->path, number++)))
            return "its assembly does not assemble";
    *next++ = "-Qunused-arguments";
    for (int i = link->first; i < link->count; i++)
        if (!is_optimised_in_link(link->command[i], link->command[i - 1]))
            *next++ = link->command[i];
    return tmk_run_program(words, link->null, TMK_INHERIT, link->null) == 0
               ? nullptr
               : "it does not link as objects";
}

static void clean_up(const struct link *link, const struct tmk_parts *parts)
{
    for (const struct tmk_part *part = parts->first; part; part = part->next)
        unlink(part->path);
    for (size_t number = 0; number < parts->count; number++) {
        unlink(tmk_pool_print(link->pool, "%s/%zu.s", link->folder, number));
        unlink(tmk_pool_print(link->pool, "%s/%zu.o", link->folder, number));
    }
    rmdir(link->folder);
}

const char *tmk_link_through_assembly(struct tmk_pool *pool, char **command, int first)
{
    struct link link = {.pool = pool, .command = command, .first = first, .count = first};
    for (const char *word; (word = command[link.count]); link.count++)
        if (tmk_is_among(word, strlen(word), "@* -Wl,@* -x* - -- ") ||
            strstr(word, "whole-archive"))
            return "not all of its inputs can be told from the command";

    const char *temporary = getenv("TMPDIR");
    link.folder = mkdtemp((char *)tmk_pool_print(pool, "%s/tallymark-XXXXXX",
                                                 temporary && *temporary ? temporary : "/tmp"));
    if (!link.folder)
        return "there is no temporary folder";
    link.null = open("/dev/null", O_RDWR | O_CLOEXEC);
    const char *refusal = "the linker does not give it as assembly";
    struct tmk_parts parts = {};
    if (emit_assembly(&link, &parts))
        refusal = link_parts(&link, &parts);
    clean_up(&link, &parts);
    close(link.null);
    return refusal;
}
