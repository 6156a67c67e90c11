/* A subcommand of `tallymark`. A local.mk lists it in `commands` and defines tmk_NAME_command. */
#ifndef TMK_COMMAND_H
#define TMK_COMMAND_H

enum { TMK_EXIT_TROUBLE = 2 }; /* bad usage or input; 1 is a command's own negative answer */

struct tmk_command {
    const char *summary; /* one line for `tallymark --help` */
    const char *help;    /* Usage, description, Options and Examples; also makes the man page */
    int (*run)(int argc, char **argv); /* argv[0] is "tallymark NAME" */
};

#endif
