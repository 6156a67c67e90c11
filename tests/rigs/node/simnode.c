/* Runs a command on a simulated node: private sysfs and procfs, and the preloaded kernel model. */
#include "tests/rigs/node/files.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct sim_settings settings = {
    .cpus = 4, .sockets = 1, .smt = 1, .watchdog = 1, .rdpmc = 1, .user_time = 1, .paranoid = 2};

static const struct option {
    const char *name;
    int *value;
    const char *help;
} options[] = {
    {"cpus", &settings.cpus, "hardware threads"},
    {"sockets", &settings.sockets, "sockets, each one NUMA node"},
    {"smt", &settings.smt, "two threads to a core"},
    {"watchdog", &settings.watchdog, "the NMI watchdog holds a counter"},
    {"taken", &settings.taken, "general counters that another user has pinned"},
    {"rdpmc", &settings.rdpmc, "user-space reads are allowed"},
    {"user-time", &settings.user_time, "the page has cap_user_time"},
    {"preempt", &settings.preempt, "a context switch hits one RDPMC in this many"},
    {"paranoid", &settings.paranoid, "perf_event_paranoid, for hardware events"},
    {"capable", &settings.capable, "the process has CAP_PERFMON"},
    {"refuse", &settings.refuse, "every perf_event_open fails with this errno"},
    {"no-pmu", &settings.no_pmu, "there is no core PMU"},
    {"ibs-filter", &settings.ibs_filter, "the IBS driver can leave out the kernel"},
    {"busy", &settings.busy, "CPU n does 2(n+1) GFLOP/s, IPC 2, 3 GHz, for CPU-wide events"},
    {0}};

[[noreturn]] static void usage(void)
{
    fputs("Usage: simnode MODEL [OPTION=NUMBER]... COMMAND [ARGUMENT]...\n\nModels:", stderr);
    for (const struct sim_model *model = sim_models; model->name; model++)
        fprintf(stderr, " %s", model->name);
    fputs("\n\nOptions:\n", stderr);
    for (const struct option *option = options; option->name; option++)
        fprintf(stderr, "  %-11s %s (%d)\n", option->name, option->help, *option->value);
    exit(2);
}

static char **parse(char **arguments)
{
    while (*arguments && sim_models[settings.model].name &&
           strcmp(sim_models[settings.model].name, *arguments) != 0)
        settings.model++;
    if (!*arguments || !sim_models[settings.model].name)
        usage();
    settings.smt = sim_models[settings.model].vendor != SIM_ARM;
    for (arguments++; *arguments && strchr(*arguments, '='); arguments++) {
        char *equals = strchr(*arguments, '=');
        const struct option *option = options;
        *equals = '\0';
        while (option->name && strcmp(option->name, *arguments) != 0)
            option++;
        if (!option->name)
            usage();
        *option->value = (int)strtol(equals + 1, nullptr, 0);
    }
    if (settings.sockets < 1 || settings.cpus < 1 ||
        settings.cpus % (settings.sockets * (settings.smt ? 2 : 1)))
        usage();
    return arguments;
}

static void check_host(enum sim_vendor vendor)
{
#if defined(__x86_64__)
    if (vendor == SIM_ARM)
        errx(77, "an Arm model needs an arm64 host");
    char mode = '1';
    int fd = open("/sys/bus/event_source/devices/cpu/rdpmc", O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && read(fd, &mode, 1) == 1 && mode == '2')
        errx(77, "RDPMC does not fault on this machine");
#else
    if (vendor != SIM_ARM)
        errx(77, "an x86 model needs an x86-64 host");
#endif
}

#if defined(__x86_64__)
/* The cycle counter and the clock at one moment, with no interruption between them. */
static double read_clocks(double *cycles)
{
    struct timespec now;
    do {
        *cycles = (double)__builtin_ia32_rdtsc();
        clock_gettime(CLOCK_MONOTONIC, &now);
    } while ((double)__builtin_ia32_rdtsc() - *cycles > 10000);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* A busy CPU runs in real time, where reference cycles tick with the real cycle counter. */
static int reference_mhz(void)
{
    if (!settings.busy)
        return 1000 * SIM_REFERENCE_GHZ;
    double first, last, start = read_clocks(&first);
    usleep(10000);
    double microseconds = read_clocks(&last) - start;
    return (int)((last - first) / microseconds + 0.5);
}
#else
static int reference_mhz(void) { return 1000 * SIM_REFERENCE_GHZ; }
#endif

static void map_self(const char *path, unsigned id)
{
    int fd = open(path, O_WRONLY);
    if (fd < 0 || dprintf(fd, "%u %u 1", id, id) < 0 || close(fd))
        err(77, "%s", path);
}

static void enter_namespace(void)
{
    unsigned user = geteuid(), group = getegid();
    if (unshare(CLONE_NEWNS)) {
        if (unshare(CLONE_NEWUSER | CLONE_NEWNS))
            err(77, "cannot make a mount namespace");
        int fd = open("/proc/self/setgroups", O_WRONLY);
        if (fd < 0 || write(fd, "deny", 4) != 4 || close(fd))
            err(77, "/proc/self/setgroups");
        map_self("/proc/self/uid_map", user);
        map_self("/proc/self/gid_map", group);
    }
    if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr))
        err(77, "cannot make the mounts private");
}

static void append_to_variable(const char *name, const char *text)
{
    const char *old = getenv(name);
    char *value;
    if (asprintf(&value, "%s%s%s", old ? old : "", old ? ":" : "", text) < 0)
        err(1, "%s", name);
    setenv(name, value, 1);
    free(value);
}

int main(int, char **arguments)
{
    char **command = parse(arguments + 1), library[PATH_MAX + 4] = "";
    if (!*command)
        usage();
    check_host(sim_models[settings.model].vendor);
    settings.reference_mhz = reference_mhz();
    settings.real_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    ssize_t length = readlink("/proc/self/exe", library, PATH_MAX);
    if (length < 0)
        err(1, "/proc/self/exe");
    memcpy(library + length, ".so", sizeof ".so");
    enter_namespace();
    sim_mount_files(&settings);
    append_to_variable("LD_PRELOAD", library);
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0:handle_segv=0");
    /* hwloc would otherwise visit each CPU to run CPUID there, and these CPUs do not exist. */
    setenv("HWLOC_COMPONENTS", "-x86", 1);
    execvp(*command, command);
    err(errno == ENOENT ? 127 : 126, "%s", *command);
}
