/* The `tallymark` command: finds the subcommand and answers --help and --version. */
#include "config.h"
#include "tools/command.h"

#include <stdio.h>
#include <string.h>

#define ENTRY(name) extern const struct tmk_command tmk_##name##_command;
#include "tools/commands.def"
#undef ENTRY

static const struct entry {
    const char *name;
    char *full_name;
    const struct tmk_command *command;
} entries[] = {
#define ENTRY(name) {#name, "tallymark " #name, &tmk_##name##_command},
#include "tools/commands.def"
    {nullptr, nullptr, nullptr}};

static void print_overview(FILE *out)
{
    fputs("Usage: tallymark COMMAND [ARGUMENT]...\n"
          "Time, FLOP/s and memory bandwidth for each region of a parallel program.\n\n"
          "Commands:\n",
          out);
    for (const struct entry *entry = entries; entry->name; entry++)
        fprintf(out, "  %-12s%s\n", entry->name, entry->command->summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this text; after a command, show that command's\n"
          "      --version  show the version\n"
          "\nExamples:\n"
          "  tallymark info\n"
          "  mpirun -n 4 tallymark run -- ./solver\n"
          "  tallymark report --help\n",
          out);
}

static bool asks_for_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return TMK_EXIT_TROUBLE;
    }
    if (asks_for_help(argv[1])) {
        print_overview(stdout);
        return 0;
    }
    if (!strcmp(argv[1], "--version"))
        return puts(PACKAGE_STRING) < 0;
    for (const struct entry *entry = entries; entry->name; entry++) {
        if (strcmp(argv[1], entry->name) != 0)
            continue;
        if (argc > 2 && asks_for_help(argv[2]))
            return fputs(entry->command->help, stdout) < 0;
        argv[1] = entry->full_name;
        return entry->command->run(argc - 1, argv + 1);
    }
    fprintf(stderr, "tallymark: there is no command '%s'; see tallymark --help\n", argv[1]);
    return TMK_EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("tallymark: cannot write the output");
        return TMK_EXIT_TROUBLE;
    }
    return status;
}
