/* `tallymark report`: shows a saved profile again, in any format. */
#include "report/html/html.h"
#include "tools/cli.h"
#include "tools/command.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char *const format_names[] = {"table", "csv", "json", "html"};
static void (*const renderers[])(struct tmk_buffer *, const struct tmk_profile *,
                                 const struct tmk_layout *) = {tmk_render_table, tmk_render_csv,
                                                               tmk_render_json, tmk_render_html};

struct request {
    const char *program, *path, *peak, *output;
    int format; /* -1 until it is chosen */
    struct tmk_layout layout;
};

static bool take_option(struct request *request, int option)
{
    const char *program = request->program;
    double number;
    int choice;
    switch (option) {
    case 'f':
        request->format =
            tmk_choose(program, "--format", optarg, format_names, TMK_COUNT_OF(format_names));
        return request->format >= 0;
    case 'b':
        choice = tmk_choose(program, "--by", optarg, tmk_by_names, TMK_BY_COUNT);
        request->layout.by = TMK_MAX(choice, 0);
        return choice >= 0;
    case 'n':
    case 'w':
        if (!tmk_parse_amount(program, option == 'n' ? "--top" : "--width", optarg, "", &number))
            return false;
        *(option == 'n' ? &request->layout.most_rows : &request->layout.width) = fmin(number, 1e9);
        return true;
    case 'a':
        request->layout.all = true;
        return true;
    case 'p':
        request->peak = optarg;
        return true;
    case 'o':
        request->output = optarg;
        return true;
    default:
        return tmk_complain(program, "see %s --help", program);
    }
}

static int format_of_file(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : nullptr;
    for (size_t i = 0; dot && i < TMK_COUNT_OF(format_names); i++)
        if (!strcasecmp(dot + 1, format_names[i]))
            return i;
    return 0;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return !stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool write_report(const struct request *request, struct tmk_profile *profile)
{
    char error[TMK_ERROR_SIZE];
    const char *refusal = tmk_split_refusal(profile, request->layout.by);
    if (refusal)
        return tmk_complain(request->program, "%s", refusal);
    if (renderers[request->format] == tmk_render_html && request->layout.by != TMK_BY_JOB)
        return tmk_complain(request->program,
                            "--by does not apply to html, which maps the ranks itself");
    if (request->output && is_same_file(request->output, request->path))
        return tmk_complain(request->program, "the report would replace the profile %s",
                            request->path);
    if (request->peak && !tmk_ceilings_load(&profile->ceilings, request->peak, error))
        return tmk_complain(request->program, "%s", error);
    profile->has_ceilings |= request->peak != nullptr;
    tmk_profile_find_ceilings(profile);

    struct tmk_buffer text = {};
    renderers[request->format](&text, profile, &request->layout);
    return tmk_deliver(request->program, &text, request->output);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, nullptr, 'f'},
                                            {"by", required_argument, nullptr, 'b'},
                                            {"peak", required_argument, nullptr, 'p'},
                                            {"top", required_argument, nullptr, 'n'},
                                            {"width", required_argument, nullptr, 'w'},
                                            {"output", required_argument, nullptr, 'o'},
                                            {"all", no_argument, nullptr, 'a'},
                                            {"help", no_argument, nullptr, 'h'},
                                            {0}};
    extern const struct tmk_command tmk_report_command;
    struct request request = {.program = argv[0],
                              .format = -1,
                              .layout = {TMK_BY_JOB, tmk_output_width(), SIZE_MAX, false}};
    for (int option; (option = getopt_long(argc, argv, "af:b:n:w:o:h", options, nullptr)) != -1;) {
        if (option == 'h')
            return fputs(tmk_report_command.help, stdout) < 0;
        if (!take_option(&request, option))
            return TMK_EXIT_TROUBLE;
    }
    if (argc - optind != 1) {
        tmk_complain(argv[0], "give one profile; see %s --help", argv[0]);
        return TMK_EXIT_TROUBLE;
    }
    request.path = argv[optind];
    if (request.format < 0)
        request.format = format_of_file(request.output);
    struct tmk_profile *profile = tmk_open_input(argv[0], request.path);
    bool written = profile && write_report(&request, profile);
    tmk_profile_free(profile);
    return written ? 0 : TMK_EXIT_TROUBLE;
}

const struct tmk_command tmk_report_command = {
    .summary = "show a profile as a table, CSV, JSON or a web page",
    .help = "Usage: tallymark report [OPTION]... FILE\n"
            "Show the profile that a job saved. If the job died before saving it, FILE is the\n"
            "path that it would have had, and the report is made from the job's checkpoints.\n"
            "\n"
            "Options:\n"
            "  -f, --format=FORMAT  table, csv, json or html; the default follows the name\n"
            "                         given to --output, and is otherwise table\n"
            "  -a, --all            add self time, ranks, MPI and every metric to a table\n"
            "  -b, --by=PART        one set of rows for each thread, rank, node or socket\n"
            "      --peak=FILE      use these ceilings, from tallymark peak, for the roofline\n"
            "  -n, --top=N          show only the N slowest regions in a table\n"
            "  -w, --width=COLUMNS  fit tables to this width; the default is the terminal's,\n"
            "                         or 120\n"
            "  -o, --output=FILE    write to FILE instead of standard output\n"
            "\n"
            "Examples:\n"
            "  tallymark report solver.json\n"
            "  tallymark report solver.json --by rank --format csv >ranks.csv\n"
            "  tallymark report solver.json -o solver.html\n",
    .run = run};
