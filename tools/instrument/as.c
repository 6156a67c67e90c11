/* The stand-in for `as`, which `tallymark instrument` makes the compiler run. It has the real
 * assembler encode the statements, adds the counting, and has it assemble the result. Whatever
 * goes wrong on the way, the real assembler gets the compiler's own text instead. */
#include "tools/instrument/probe.h"
#include "tools/instrument/process.h"
#include "tools/instrument/rewrite.h"
#include "tools/instrument/words.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_NAMED_FUNCTIONS = 5, ADDED_WORDS = 4 };

struct bytes {
    char *data;
    size_t size;
};

struct job {
    char **options; /* starts with the real assembler */
    int option_count;
    char *input, *output; /* the input is null for a pipe */
    const char *refusal;
    bool is_query;
    struct bytes source;
    int messages; /* what the latest run of the assembler printed */
};

static struct bytes read_all(int descriptor)
{
    struct bytes bytes = {};
    for (size_t capacity = 0;;) {
        if (bytes.size == capacity)
            bytes.data = tmk_must(realloc(bytes.data, capacity = 2 * capacity + 65536));
        ssize_t got = read(descriptor, bytes.data + bytes.size, capacity - bytes.size);
        if (got < 0)
            tmk_must(nullptr);
        if (got == 0)
            return bytes;
        bytes.size += got;
    }
}

/* Without close-on-exec, so that the assembler can reach it through /proc/self/fd. */
static FILE *new_memory_file(void) { return tmk_must(fdopen(memfd_create("as", 0), "w+")); }

static int rewound(FILE *file)
{
    if (fflush(file) != 0 || ferror(file))
        tmk_must(nullptr);
    lseek(fileno(file), 0, SEEK_SET);
    return fileno(file);
}

/* The one that the compiler would have run. */
static char *find_assembler(void)
{
    char path[PATH_MAX], *found = nullptr;
    const char *prefix = getenv(TMK_USER_PREFIXES);
    for (; prefix && *prefix && !found; prefix += strspn(prefix, ":")) {
        int length = (int)strcspn(prefix, ":");
        for (int slash = 0; slash < 2 && !found; slash++) {
            snprintf(path, sizeof path, "%.*s%s", length, prefix, slash ? "/as" : "as");
            found = strchr(path, '/') ? tmk_find_program(path) : nullptr;
        }
        prefix += length;
    }
    char *question[] = {getenv("COLLECT_GCC"), "-print-prog-name=as", nullptr};
    unsetenv("COMPILER_PATH"); /* during link-time optimisation, it leads back here */
    if (!found && question[0] && tmk_program_output(question, path, sizeof path))
        found = tmk_find_program(path);
    return found ? found : tmk_find_program("as");
}

static void read_arguments(struct job *job, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *word = argv[i];
        size_t length = strlen(word);
        if (!strcmp(word, "-o") && i + 1 < argc) {
            job->output = argv[++i];
        } else if (word[0] != '-' || !word[1]) {
            if (job->input || word[0] == '@')
                job->refusal = "the assembler was given several inputs";
            job->input = word[0] == '-' ? nullptr : word;
        } else {
            job->options[job->option_count++] = word;
            if (tmk_is_among(word, length, "-I --defsym --debug-prefix-map --MD ") && i + 1 < argc)
                job->options[job->option_count++] = argv[++i];
            job->is_query |= tmk_is_among(word, length, "--version --help --target-help ");
            if (tmk_is_among(word, length, "--32 --x32 "))
                job->refusal = "it is not 64-bit code";
            if (tmk_is_among(word, length, "-msyntax=intel -mnaked-reg "))
                job->refusal = "the assembler's options change its syntax";
        }
    }
}

/* Reads `text`, or the compiler's file if that is null. */
static int assemble(struct job *job, FILE *text, char *output, bool is_probe)
{
    char **command = tmk_must(calloc(job->option_count + ADDED_WORDS, sizeof *command));
    int count = 0;
    for (int i = 0; i < job->option_count; i++) {
        const char *option = job->options[i];
        if (!is_probe || !tmk_is_among(option, strlen(option), "-g* --g* -a* -v "))
            command[count++] = job->options[i];
    }
    command[count++] = "-o";
    command[count++] = output;
    command[count] = text ? nullptr : job->input;
    close(job->messages);
    job->messages = memfd_create("messages", MFD_CLOEXEC);
    int status =
        tmk_run_program(command, text ? rewound(text) : TMK_INHERIT, TMK_INHERIT, job->messages);
    free(command);
    return status;
}

static void show_messages(const struct job *job)
{
    lseek(job->messages, 0, SEEK_SET);
    struct bytes messages = read_all(job->messages);
    fwrite(messages.data, 1, messages.size, stderr);
    free(messages.data);
}

static int assemble_unchanged(struct job *job)
{
    FILE *text = job->input ? nullptr : new_memory_file();
    if (text)
        fwrite(job->source.data, 1, job->source.size, text);
    int status = assemble(job, text, job->output, false);
    char *integrated[] = {getenv(TMK_INTEGRATED),        "-c", "-x",        "assembler",
                          job->input ? job->input : "-", "-o", job->output, nullptr};
    if (status != 0 && integrated[0]) {
        job->refusal = "only the compiler's own assembler accepts it";
        status = tmk_run_program(integrated, text ? rewound(text) : TMK_INHERIT, TMK_INHERIT,
                                 TMK_INHERIT);
    } else {
        show_messages(job);
    }
    if (text)
        fclose(text);
    return status;
}

/* Returns the assembled probe, which the encodings point into; or null. */
static char *learn_encodings(struct job *job, struct tmk_listing *listing)
{
    FILE *probe = new_memory_file(), *object = new_memory_file();
    struct tmk_encoding *encodings = tmk_probe_write(listing, probe);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(object));
    struct bytes bytes = {};
    if (assemble(job, probe, path, true) == 0)
        bytes = read_all(rewound(object));
    fclose(probe);
    fclose(object);
    if (bytes.data && tmk_probe_read(&listing->pool, encodings, (uint8_t *)bytes.data, bytes.size))
        return bytes.data;
    free(bytes.data);
    job->refusal = "its statements do not assemble one by one";
    return nullptr;
}

static bool assemble_instrumented(struct job *job, struct tmk_listing *listing)
{
    char *probe = learn_encodings(job, listing);
    if (!probe)
        return false;
    FILE *text = new_memory_file();
    bool done = tmk_rewrite(listing, text) > 0;
    if (done && assemble(job, text, job->output, false) != 0) {
        job->refusal = "it does not assemble with the counting in it";
        done = false;
    }
    if (done)
        show_messages(job);
    fclose(text);
    free(probe);
    return done;
}

static void report(const struct job *job, const struct tmk_listing *listing)
{
    const char *name = listing->file_name ? listing->file_name : job->output;
    if (job->refusal) {
        fprintf(stderr, "tallymark instrument: %s is compiled unchanged, as %s\n", name,
                job->refusal);
        return;
    }
    int count = 0;
    for (const struct tmk_function *each = listing->functions; each; each = each->next)
        if (each->refusal && ++count <= MOST_NAMED_FUNCTIONS)
            fprintf(stderr, "tallymark instrument: %s: %s is compiled unchanged, as %s\n", name,
                    each->symbol->name, each->refusal);
    if (count > MOST_NAMED_FUNCTIONS)
        fprintf(stderr, "tallymark instrument: %s: so are %d more functions\n", name,
                count - MOST_NAMED_FUNCTIONS);
}

static int translate(struct job *job, int input)
{
    job->source = read_all(input);
    struct tmk_listing listing;
    tmk_listing_read(&listing, job->source.data, job->source.size);
    job->refusal = listing.refusal;
    bool done = !job->refusal && listing.functions && assemble_instrumented(job, &listing);
    int status = done ? 0 : assemble_unchanged(job);
    if (status == 0)
        report(job, &listing);
    tmk_listing_free(&listing);
    free(job->source.data);
    return status;
}

/* Runs another part of the compiler. Link-time optimisation runs gcc again, with these options. */
static int pass_on(const char *self, char **command)
{
    const char *options = getenv("COLLECT_GCC_OPTIONS");
    char *more;
    if (options && strstr(basename(command[0]), "collect2") &&
        asprintf(&more, "%s '-wrapper' '%s," TMK_WRAP "'", options, self) > 0) {
        setenv("COLLECT_GCC_OPTIONS", more, true);
        free(more);
    }
    return tmk_become(command);
}

int main(int argc, char **argv)
{
    bool wraps = argc > 2 && !strcmp(argv[1], TMK_WRAP);
    if (wraps) {
        const char *self = argv[0];
        argc -= 2;
        argv += 2;
        const char *name = basename(argv[0]), *last_word = strrchr(name, '-');
        if (strcmp(last_word ? last_word + 1 : name, "as") != 0)
            return pass_on(self, argv);
    }
    char *assembler = wraps ? tmk_find_program(argv[0]) : find_assembler();
    if (!assembler) {
        fputs("tallymark instrument: the GNU assembler, as, is not in PATH\n", stderr);
        return TMK_CANNOT_RUN;
    }
    struct job job = {
        .options = tmk_must(calloc(argc + 1, sizeof(char *))), .output = "a.out", .messages = -1};
    argv[0] = job.options[job.option_count++] = assembler;
    read_arguments(&job, argc, argv);

    int status, input = job.input ? open(job.input, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (job.is_query || job.refusal || input < 0) {
        status = tmk_run_program(argv, TMK_INHERIT, TMK_INHERIT, TMK_INHERIT);
        if (status == 0 && !job.is_query)
            report(&job, &(struct tmk_listing){});
    } else {
        status = translate(&job, input);
    }
    free(job.options);
    free(assembler);
    return status;
}
