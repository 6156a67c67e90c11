#include "component/job.h"

#include "component/count_of.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

struct launcher {
    const char *sign; /* set by this launcher, and by none that it may run inside */
    const char *rank, *size, *local_size;
    const char *identity[3];
};

/* Launchers nest, as with mpirun inside srun, and the outer one's variables stay set. So the first
 * that matches is the innermost. */
enum { OPEN_MPI, HYDRA, PALS, ALPS, FLUX, SLURM, PMI, PMIX };
static const struct launcher launchers[] = {
    [OPEN_MPI] = {"OMPI_COMM_WORLD_RANK",
                  "OMPI_COMM_WORLD_RANK",
                  "OMPI_COMM_WORLD_SIZE",
                  "OMPI_COMM_WORLD_LOCAL_SIZE",
                  {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    [HYDRA] = {"MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", {}},
    [PALS] = {"PALS_APID", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_SIZE", {"PALS_APID"}},
    [ALPS] = {"ALPS_APP_ID", "ALPS_APP_PE", nullptr, nullptr, {"ALPS_APP_ID"}},
    [FLUX] = {"FLUX_TASK_RANK", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", nullptr, {"FLUX_JOB_ID"}},
    [SLURM] = {"SLURM_STEP_ID",
               "SLURM_PROCID",
               "SLURM_STEP_NUM_TASKS",
               nullptr,
               {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    [PMI] = {"PMI_RANK", "PMI_RANK", "PMI_SIZE", nullptr, {"PMI_JOBID"}},
    [PMIX] = {"PMIX_RANK", "PMIX_RANK", nullptr, nullptr, {"PMIX_NAMESPACE"}},
};

static struct tmk_job job;

uint64_t tmk_key_mix(uint64_t key, const void *bytes, size_t size)
{
    key ^= 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        key = (key ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return key;
}

static void mix_text(uint64_t *key, const char *text)
{
    if (*text)
        *key = tmk_key_mix(*key, text, strlen(text) + 1);
}

static const char *text_of(const char *variable)
{
    const char *text = variable ? getenv(variable) : nullptr;
    return text ? text : "";
}

static int number_of(const char *variable, int otherwise)
{
    const char *text = text_of(variable);
    char *end;
    long number = strtol(text, &end, 10);
    return end == text || *end || number < 0 || number > INT_MAX ? otherwise : (int)number;
}

/* The process that made the PMI sockets of all the job's ranks on this node, or 0. */
static pid_t pmi_proxy(void)
{
    struct ucred maker;
    socklen_t size = sizeof maker;
    int fd = number_of("PMI_FD", -1);
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &maker, &size) ? 0 : maker.pid;
}

/* Hydra names its job nowhere, but each proxy's arguments say where mpiexec listens. */
static void mix_hydra_arguments(pid_t proxy)
{
    char path[64], *word = nullptr;
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    size_t room = 0;
    for (bool wanted = false; getdelim(&word, &room, '\0', file) > 0;) {
        if (wanted)
            mix_text(&job.id, word);
        wanted = !strcmp(word, "--control-port") || !strcmp(word, "--pgid");
    }
    free(word);
    fclose(file);
}

static int listed_count(const char *list)
{
    int count = *list != '\0';
    for (; *list; list++)
        count += *list == ',';
    return count;
}

static void choose_name(const struct launcher *launcher)
{
    static const char *const batch_ids[] = {"SLURM_JOB_ID", "FLUX_JOB_ID", "PBS_JOBID",
                                            "LSB_JOBID"};
    const char *batch = "";
    for (size_t i = 0; i < TMK_COUNT_OF(batch_ids) && !*batch; i++)
        batch = text_of(batch_ids[i]);
    char step[16] = "";
    if (launcher == &launchers[SLURM])
        snprintf(step, sizeof step, "%s", text_of("SLURM_STEP_ID"));
    else if (job.id)
        snprintf(step, sizeof step, "%08x", (unsigned)(job.id ^ job.id >> 32));
    snprintf(job.name, sizeof job.name, "%.40s%s%s", batch, *batch && *step ? "." : "", step);
    for (char *c = job.name; *c; c++)
        if ((*c & 0x80) || !(isalnum((unsigned char)*c) || *c == '.' || *c == '-'))
            *c = '_';
}

static void ask_launcher(const struct launcher *launcher)
{
    job.rank = number_of(launcher->rank, 0);
    job.size = number_of(launcher->size, 0);
    if (job.size <= job.rank)
        job.size = 0;
    job.local_size = launcher == &launchers[SLURM] ? listed_count(text_of("SLURM_GTIDS"))
                                                   : number_of(launcher->local_size, 0);
    for (size_t i = 0; i < TMK_COUNT_OF(launcher->identity); i++)
        mix_text(&job.id, text_of(launcher->identity[i]));

    pid_t proxy = launcher == &launchers[HYDRA] || launcher == &launchers[PMI] ? pmi_proxy() : 0;
    if (proxy > 0) {
        mix_hydra_arguments(proxy);
        job.key = tmk_key_mix(0, &proxy, sizeof proxy);
    } else {
        job.key = job.id;
        mix_text(&job.key, text_of("PMI_PORT"));
    }
}

static void identify(void)
{
    int saved_errno = errno;
    const struct launcher *launcher = nullptr;
    for (size_t i = 0; i < TMK_COUNT_OF(launchers) && !launcher; i++)
        if (*text_of(launchers[i].sign))
            launcher = &launchers[i];
    if (launcher)
        ask_launcher(launcher);
    choose_name(launcher);

    job.alone = !job.key || job.size == 1;
    if (job.alone)
        job.key = tmk_key_mix(job.key, &(pid_t){getpid()}, sizeof(pid_t));
    struct utsname host;
    if (uname(&host) == 0)
        mix_text(&job.key, host.nodename);
    errno = saved_errno;
}

const struct tmk_job *tmk_job(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return &job;
}
