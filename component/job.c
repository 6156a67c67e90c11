#include "component/job.h"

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

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Launchers nest, as with mpirun inside srun, and the outer one's variables stay set. So all of
 * them go into the key, and the innermost gives the rank. */
static const char *const identifying_variables[] = {
    "PMIX_NAMESPACE", "PMIX_SERVER_TMPDIR", "OMPI_MCA_orte_precondition_transports",
    "PMI_JOBID",      "PMI_PORT",           "PALS_APID",
    "ALPS_APP_ID",    "FLUX_JOB_ID",        "SLURM_STEP_ID",
};

static const struct {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMI_ID", NULL},
    {"PALS_RANKID", NULL},
    {"ALPS_APP_PE", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"PMIX_RANK", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static struct tmk_job job;

uint64_t tmk_key_mix(uint64_t key, const void *bytes, size_t size)
{
    key ^= 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        key = (key ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return key;
}

static const char *text_of(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    return text ? text : "";
}

static int number_of(const char *variable)
{
    const char *text = text_of(variable);
    char *end;
    long number = strtol(text, &end, 10);
    return end == text || *end || number < 0 || number > INT_MAX ? -1 : (int)number;
}

static void mix_text(const char *text) { job.key = tmk_key_mix(job.key, text, strlen(text) + 1); }

/* Hydra names its job nowhere, but one proxy made the PMI sockets of all its ranks on a node. */
static pid_t pmi_proxy(void)
{
    struct ucred maker;
    socklen_t size = sizeof maker;
    return getsockopt(number_of("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &maker, &size) ? 0 : maker.pid;
}

static void choose_name(void)
{
    const char *name = "", *step = "";
    if (*text_of("SLURM_JOB_ID")) {
        name = text_of("SLURM_JOB_ID");
        step = text_of("SLURM_STEP_ID");
    }
    static const char *const others[] = {"FLUX_JOB_ID", "PBS_JOBID", "LSB_JOBID", "PALS_APID",
                                         "PMIX_NAMESPACE"};
    for (size_t i = 0; i < COUNT(others) && !*name; i++)
        name = text_of(others[i]);
    snprintf(job.name, sizeof job.name, "%s%s%s", name, *step ? "." : "", step);
    for (char *c = job.name; *c; c++)
        if ((*c & 0x80) || !(isalnum((unsigned char)*c) || *c == '.' || *c == '-'))
            *c = '_';
}

static void find_rank(void)
{
    for (size_t i = 0; i < COUNT(launchers); i++) {
        int rank = number_of(launchers[i].rank), size = number_of(launchers[i].size);
        if (rank < 0)
            continue;
        /* PMIx gives no size, but srun does when the namespace is its own. */
        if (size < 0 && !strncmp(text_of("PMIX_NAMESPACE"), "slurm.", strlen("slurm.")))
            size = number_of("SLURM_STEP_NUM_TASKS");
        job.rank = rank;
        job.size = size > rank ? size : 0;
        return;
    }
}

static void identify(void)
{
    int saved_errno = errno;
    pid_t proxy = pmi_proxy();
    bool launched = proxy > 0;
    job.key = tmk_key_mix(0, &proxy, sizeof proxy);
    for (size_t i = 0; i < COUNT(identifying_variables); i++) {
        launched |= *text_of(identifying_variables[i]) != '\0';
        mix_text(text_of(identifying_variables[i]));
    }
    mix_text(text_of("SLURM_JOB_ID"));
    struct utsname host;
    if (uname(&host) == 0)
        mix_text(host.nodename);

    find_rank();
    choose_name();
    job.alone = !launched || job.size == 1;
    if (job.alone) {
        pid_t self = getpid();
        job.key = tmk_key_mix(job.key, &self, sizeof self);
    }
    errno = saved_errno;
}

const struct tmk_job *tmk_job(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return &job;
}
