/* `tallymark diff`: what changed between two runs. */
#include "report/diff.h"
#include "tools/cli.h"
#include "tools/command.h"

#include <getopt.h>

static const char *const format_names[] = {"table", "csv", "json"};
static void (*const renderers[])(struct tmk_buffer *, const struct tmk_diff *,
                                 size_t) = {tmk_diff_table, tmk_diff_csv, tmk_diff_json};

struct request {
    const char *program;
    int format;
    struct tmk_diff_limits limits;
};

static bool take_percent(const char *program, const char *option, double *share)
{
    bool taken = tmk_parse_amount(program, option, optarg, "%", share);
    *share /= 100;
    return taken;
}

static bool take_option(struct request *request, int option)
{
    const char *program = request->program;
    switch (option) {
    case 'f':
        request->format =
            tmk_choose(program, "--format", optarg, format_names, TMK_COUNT_OF(format_names));
        return request->format >= 0;
    case 'a':
        return take_percent(program, "--fail-above", &request->limits.slowdown);
    case 'm':
        return take_percent(program, "--min-share", &request->limits.least_share);
    case 's':
        return tmk_parse_amount(program, "--min-seconds", optarg, "s",
                                &request->limits.least_seconds);
    default:
        return tmk_complain(program, "see %s --help", program);
    }
}

static int compare(const struct request *request, struct tmk_profile *const *profiles,
                   const char *const *names)
{
    struct tmk_diff diff;
    struct tmk_buffer text = {};
    if (tmk_diff_open(&diff, profiles, names, request->limits))
        renderers[request->format](&text, &diff, tmk_output_width());
    else
        text.failed = true;
    int status =
        tmk_deliver(request->program, &text, nullptr) ? diff.too_slow > 0 : TMK_EXIT_TROUBLE;
    tmk_diff_close(&diff);
    /* A run that died early looks fast, and must not pass. */
    for (int side = 0; !status && !isnan(request->limits.slowdown) && side < TMK_SIDES; side++)
        if (!tmk_is_complete(profiles[side]) || !profiles[side]->rows[TMK_TOTAL_ROW].totals.ranks) {
            tmk_complain(request->program, "%s is incomplete, so --fail-above cannot judge it",
                         names[side]);
            status = TMK_EXIT_TROUBLE;
        }
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, nullptr, 'f'},
                                            {"fail-above", required_argument, nullptr, 'a'},
                                            {"min-share", required_argument, nullptr, 'm'},
                                            {"min-seconds", required_argument, nullptr, 's'},
                                            {"help", no_argument, nullptr, 'h'},
                                            {0}};
    extern const struct tmk_command tmk_diff_command;
    struct request request = {
        argv[0], 0, {.slowdown = NAN, .least_share = 0.01, .least_seconds = 0.001}};
    for (int option; (option = getopt_long(argc, argv, "f:h", options, nullptr)) != -1;) {
        if (option == 'h')
            return fputs(tmk_diff_command.help, stdout) < 0;
        if (!take_option(&request, option))
            return TMK_EXIT_TROUBLE;
    }
    if (argc - optind != TMK_SIDES) {
        tmk_complain(argv[0], "give two profiles; see %s --help", argv[0]);
        return TMK_EXIT_TROUBLE;
    }
    const char *names[] = {argv[optind], argv[optind + 1]};
    struct tmk_profile *profiles[] = {tmk_open_input(argv[0], names[TMK_BEFORE]),
                                      tmk_open_input(argv[0], names[TMK_AFTER])};
    int status = profiles[TMK_BEFORE] && profiles[TMK_AFTER] ? compare(&request, profiles, names)
                                                             : TMK_EXIT_TROUBLE;
    tmk_profile_free(profiles[TMK_BEFORE]);
    tmk_profile_free(profiles[TMK_AFTER]);
    return status;
}

const struct tmk_command tmk_diff_command = {
    .summary = "show what changed between two profiles",
    .help = "Usage: tallymark diff [OPTION]... BEFORE AFTER\n"
            "Compare two profiles region by region, new and vanished regions included.\n"
            "Figures whose sources differ, and two lower or two upper bounds, are shown but\n"
            "not compared.\n"
            "\n"
            "The exit status is 1 if a region fails --fail-above, 2 for trouble, and\n"
            "otherwise 0. An incomplete profile never passes --fail-above.\n"
            "\n"
            "Options:\n"
            "  -f, --format=FORMAT       table (the default), csv or json\n"
            "      --fail-above=PERCENT  fail if the whole run, or a region that matters, got\n"
            "                              slower by more than this\n"
            "      --min-share=PERCENT   a region matters if it has this share of either run;\n"
            "                              the default is 1\n"
            "      --min-seconds=TIME    ignore a smaller slowdown; the default is 0.001\n"
            "\n"
            "Examples:\n"
            "  tallymark diff old.json new.json\n"
            "  tallymark diff --fail-above 5 main.json branch.json\n",
    .run = run};
