/* tallymarkd: options, the listening socket, and the process's life. See docs/daemon.md. */
#include "config.h"

#include "component/daemon/protocol.h"
#include "component/pci/taps.h"
#include "tools/command.h"
#include "tools/daemon/grants.h"
#include "tools/daemon/peers.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: tallymarkd [OPTION]...\n"
    "Open memory and link counters for users who may not open them themselves.\n"
    "\n"
    "It needs CAP_PERFMON or root, and stays in the foreground until SIGTERM.\n"
    "Under systemd it takes its socket from tallymarkd.socket.\n"
    "\n"
    "Options:\n"
    "  --socket PATH      listen here (default " TMK_DAEMON_SOCKET ")\n"
    "  --uid NUMBER       serve this user only\n"
    "  --allow-energy     hand out energy counters too; they are a side channel\n"
    "  --pci              program and read PCI boxes where the kernel has no\n"
    "                     driver; needs root with CAP_SYS_ADMIN\n"
    "  --per-user COUNT   counters that one user may hold at once (default 8);\n"
    "                     a job with the default events holds 2\n"
    "  --total COUNT      counters that all users may hold at once (default 256)\n"
    "  --background FILE  detach once ready, and write the process id to FILE\n"
    "  --restore-pci      restore PCI boxes that killed jobs left running, and exit\n"
    "  --help, --version  print this text or the version, and exit\n"
    "\n"
    "Examples:\n"
    "  systemctl enable --now tallymarkd.socket\n"
    "  tallymarkd --uid \"$SLURM_JOB_UID\" --background /run/tallymarkd.pid\n";

enum { SYSTEMD_SOCKET_FD = 3 };
enum { BACKLOG = 256 }; /* short, so that a flood puts little ahead of an honest client */

struct options {
    struct tmk_policy policy;
    const char *socket, *pid_file;
    unsigned per_user, total;
    bool only_restores;
};

static unsigned number(const char *option, uint64_t least, uint64_t most)
{
    uint64_t value;
    if (!tmk_parse_unsigned(optarg, &value) || value < least || value > most)
        errx(TMK_EXIT_TROUBLE, "--%s takes a number from %u to %u, not '%s'", option,
             (unsigned)least, (unsigned)most, optarg);
    return (unsigned)value;
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {{"socket", required_argument, nullptr, 's'},
                                          {"uid", required_argument, nullptr, 'u'},
                                          {"allow-energy", no_argument, nullptr, 'e'},
                                          {"pci", no_argument, nullptr, 'p'},
                                          {"per-user", required_argument, nullptr, 'n'},
                                          {"total", required_argument, nullptr, 't'},
                                          {"background", required_argument, nullptr, 'b'},
                                          {"restore-pci", no_argument, nullptr, 'r'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {"version", no_argument, nullptr, 'v'},
                                          {0}};
    struct options options = {{.only_user = TMK_ANY_USER}, .per_user = 8, .total = 256};
    for (int option; (option = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        if (option == 's')
            options.socket = optarg;
        else if (option == 'u')
            options.policy.only_user = number("uid", 0, TMK_ANY_USER - 1);
        else if (option == 'e')
            options.policy.allows_energy = true;
        else if (option == 'p')
            options.policy.allows_pci = true;
        else if (option == 'n')
            options.per_user = number("per-user", 1, TMK_MAX_GRANTS);
        else if (option == 't')
            options.total = number("total", 1, TMK_MAX_GRANTS);
        else if (option == 'b')
            options.pid_file = optarg;
        else if (option == 'r')
            options.only_restores = true;
        else if (option == 'h' || option == 'v')
            exit(fputs(option == 'h' ? help : "tallymarkd " PACKAGE_VERSION "\n", stdout) < 0);
        else
            errx(TMK_EXIT_TROUBLE, "see tallymarkd --help");
    }
    if (optind < argc)
        errx(TMK_EXIT_TROUBLE, "'%s' is not an option; see tallymarkd --help", argv[optind]);
    return options;
}

/* The protocol of sd_listen_fds(3). */
static bool has_socket_from_systemd(void)
{
    const char *process = getenv("LISTEN_PID"), *count = getenv("LISTEN_FDS");
    uint64_t pid;
    int type = 0;
    if (!process || !count || !tmk_parse_unsigned(process, &pid) || pid != (uint64_t)getpid())
        return false;
    getsockopt(SYSTEMD_SOCKET_FD, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (strcmp(count, "1") != 0 || type != SOCK_SEQPACKET)
        errx(TMK_EXIT_TROUBLE, "the socket unit must have one ListenSequentialPacket= line");
    return true;
}

static int listen_on(const char *path)
{
    struct sockaddr_un address;
    struct stat status;
    if (!tmk_daemon_address(path, &address))
        errx(TMK_EXIT_TROUBLE, "a socket's path takes 1 to %zu bytes", sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        err(TMK_EXIT_TROUBLE, "cannot make a socket");
    /* Only a socket that nobody listens on, as a killed daemon leaves, is replaced. */
    if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode)) {
        if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0 || errno != ECONNREFUSED)
            errx(TMK_EXIT_TROUBLE, "something already listens on %s", path);
        unlink(path);
    }
    umask(0);
    if (!strcmp(path, TMK_DAEMON_SOCKET))
        mkdir(TMK_DAEMON_FOLDER, 0755);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, BACKLOG) != 0)
        err(TMK_EXIT_TROUBLE, "cannot listen on %s", path);
    return fd;
}

/* The parent exits only once the id is written, so that an epilog always finds it. */
static void detach(const char *pid_file)
{
    int file = open(pid_file, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    pid_t child = file < 0 || nothing < 0 ? -1 : fork();
    if (child < 0)
        err(TMK_EXIT_TROUBLE, "cannot detach and write %s", pid_file);
    if (child > 0) {
        bool is_written = dprintf(file, "%d\n", (int)child) > 0;
        if (!is_written)
            kill(child, SIGTERM);
        while (is_written && getsid(child) == getsid(0)) /* slurmd kills a prolog's whole group */
            usleep(1000);
        _exit(is_written ? 0 : TMK_EXIT_TROUBLE);
    }
    setsid();
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    close(nothing);
    close(file);
}

int main(int argc, char **argv)
{
    if (getauxval(AT_SECURE))
        errx(TMK_EXIT_TROUBLE, "refusing to run setuid, setgid or with file capabilities");
    struct options options = read_options(argc, argv);
    char reason[TMK_REASON_SIZE];
    if ((options.only_restores || options.policy.allows_pci) &&
        !tmk_pci_restore_abandoned(reason)) {
        warnx("%s", reason);
        if (options.only_restores)
            return TMK_EXIT_TROUBLE;
    }
    if (options.only_restores)
        return 0;

    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGHUP);
    sigprocmask(SIG_SETMASK, &stop, nullptr);
    signal(SIGPIPE, SIG_IGN);

    bool is_activated = has_socket_from_systemd();
    const char *path = options.socket ? options.socket : TMK_DAEMON_SOCKET;
    if (!tmk_grants_start(options.per_user, options.total))
        err(TMK_EXIT_TROUBLE, "cannot read /proc/self/fdinfo, which the limits need");
    int listener = is_activated ? SYSTEMD_SOCKET_FD : listen_on(path);
    umask(022);
    fcntl(listener, F_SETFL, O_NONBLOCK);
    if (options.pid_file)
        detach(options.pid_file);
    bool has_served = tmk_peers_serve(listener, &stop, &options.policy);
    if (!has_served)
        warn("cannot wait for clients");
    if (!is_activated)
        unlink(path);
    if (options.pid_file)
        unlink(options.pid_file);
    return has_served ? 0 : TMK_EXIT_TROUBLE;
}
