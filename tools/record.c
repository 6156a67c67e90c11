#include "tools/record.h"

#include "component/machine.h"
#include "component/pci/functions.h"
#include "component/perf/pmu.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PCI "/sys/bus/pci/devices"
#define CPUS "/sys/devices/system/cpu"

/* Nothing here names the host, its users or its serial numbers. */
static const char *const patterns[] = {
    TMK_PMU_FOLDER "/*/{type,cpumask,cpus,associated_cpus,identifier,rdpmc}",
    TMK_PMU_FOLDER "/*/{format,events,caps}/*",
    PCI "/*/{vendor,device,class,numa_node,local_cpulist}",
    CPUS "/{online,possible,present,smt/active}",
    CPUS "/cpu[0-9]*/{online,topology/*,regs/identification/midr_el1}",
    CPUS "/cpu[0-9]*/cache/index*/{level,type,size,coherency_line_size,shared_cpu_map}",
    "/sys/devices/system/node/{online,possible,node*/{cpumap,cpulist,distance,meminfo}}",
    "/sys/kernel/security/lockdown",
    "/proc/cpuinfo",
    "/proc/sys/kernel/{osrelease,perf_event_paranoid,perf_user_access,nmi_watchdog}",
};

struct recording {
    int folder;
    int error; /* the first failure to write */
};

static void fail(struct recording *recording)
{
    if (!recording->error)
        recording->error = errno;
}

static FILE *create(struct recording *recording, const char *path)
{
    char parent[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdirat(recording->folder, parent, 0777);
    }
    int fd = openat(recording->folder, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *file = fd < 0 ? nullptr : fdopen(fd, "w");
    if (!file)
        fail(recording);
    if (!file && fd >= 0)
        close(fd);
    return file;
}

static void finish(struct recording *recording, FILE *file)
{
    if (ferror(file) | fclose(file))
        fail(recording);
}

/* What this user may not read is left out, just as tallymark would miss it. */
static void copy_file(struct recording *recording, const char *path)
{
    char bytes[4096];
    FILE *from = fopen(path, "re");
    if (!from)
        return;
    size_t size = fread(bytes, 1, sizeof bytes, from);
    FILE *to = size || !ferror(from) ? create(recording, path + 1) : nullptr;
    while (to && fwrite(bytes, 1, size, to) == sizeof bytes && !feof(from) && !ferror(from))
        size = fread(bytes, 1, sizeof bytes, from);
    if (to)
        finish(recording, to);
    fclose(from);
}

static void copy_matches(struct recording *recording, const char *pattern)
{
    glob_t matches;
    if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, nullptr, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc && !recording->error; i++)
            copy_file(recording, matches.gl_pathv[i]);
    globfree(&matches);
}

/* Only the uncore's registers: other devices' hold serial numbers, and some mind being read. */
static void copy_boxes(struct recording *recording)
{
    struct tmk_pci_node node = tmk_pci_scan();
    for (size_t i = 0; i < node.count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, PCI "/%s/config", node.functions[i].address);
        copy_file(recording, path);
        snprintf(path, sizeof path, PCI "/%s/driver", node.functions[i].address);
        if (tmk_pci_has_driver(&node.functions[i]) && symlinkat(".", recording->folder, path + 1))
            fail(recording);
    }
    free(node.functions);
}

static void describe_cpu(struct recording *recording)
{
    const struct tmk_cpu *cpu = tmk_cpu();
    FILE *file = create(recording, "cpu");
    if (!file)
        return;
    fprintf(file, "%s %u %u %u\n%s\n%s\n", cpu->vendor, cpu->family, cpu->model, cpu->stepping,
            tmk_cpu_text(), tmk_topology_text());
    finish(recording, file);
}

bool tmk_record_node(const char *path, char error[TMK_REASON_SIZE])
{
    struct recording recording = {-1, 0};
    if (mkdir(path, 0777) == 0)
        recording.folder = open(path, O_DIRECTORY | O_CLOEXEC);
    if (recording.folder < 0)
        return tmk_refuse(error, "cannot make the folder %s: %s%s", path, strerror(errno),
                          errno == EEXIST ? "; name a new one" : "");
    describe_cpu(&recording);
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        copy_matches(&recording, patterns[i]);
    copy_boxes(&recording);
    close(recording.folder);
    return !recording.error || tmk_refuse(error, "the recording in %s is incomplete: %s", path,
                                          strerror(recording.error));
}
