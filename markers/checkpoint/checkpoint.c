/* A process's checkpoints from start to end: alone at first, then as a rank if it calls MPI_Init.
 */
#include "markers/checkpoint/checkpoint.h"

#include "component/clock.h"
#include "component/job.h"
#include "markers/checkpoint/folder.h"
#include "markers/checkpoint/keeper.h"
#include "markers/courtesy.h"
#include "markers/observer.h"
#include "markers/output.h"
#include "markers/process.h"
#include "report/message.h"
#include "report/recover.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum stage {
    DORMANT,
    ALONE,
    ARRIVED,  /* within MPI_Init */
    ENROLLED, /* a rank */
    APART,    /* past MPI_Finalize, with the table still to come */
    OVER
};

static struct {
    _Atomic enum stage stage;
    pid_t process;
    int rank;
    char folder[PATH_MAX], how_it_left[64];
    struct tmk_checkpoint_file file_when_alone; /* kept until the rank's own job has started */
    struct tmk_keeper keeper;
} self;

/* It checks for errors because a signal handler may call exit while its thread holds it. */
static pthread_mutex_t control = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

/* A forked child has no keeper, and the files are its parent's. */
static bool take_control(void)
{
    return self.stage != OVER && self.process == getpid() && !pthread_mutex_lock(&control);
}

static void drop_control(void) { pthread_mutex_unlock(&control); }

static struct tmk_node_member *const node = &self.keeper.node;

uint64_t tmk_host_duration_ns(const char *variable, uint64_t otherwise)
{
    const char *text = secure_getenv(variable);
    uint64_t ns;
    if (!text || !text[strspn(text, " \t\r\n")])
        return otherwise;
    if (tmk_parse_seconds(text, &ns))
        return ns;
    tmk_host_note("%s=%.40s is not a number of seconds, so the default is used.", variable, text);
    return otherwise;
}

static bool choose_folder(void)
{
    const char *path = tmk_host_output_path();
    *self.folder = '\0';
    if (!path || tmk_is_stream(path))
        return false;
    char *own = self.stage == ALONE ? tmk_path_of_lone_rank(path) : nullptr;
    if (snprintf(self.folder, PATH_MAX, "%s" TMK_CHECKPOINT_SUFFIX, own ? own : path) >= PATH_MAX)
        *self.folder = '\0';
    free(own);
    return *self.folder;
}

static void begin(int rank, int job_size)
{
    struct tmk_keeper *keeper = &self.keeper;
    const struct tmk_job *job = tmk_job();
    keeper->job = (struct tmk_checkpoint_header){
        .job = job->id, .started_ns = tmk_ns_on(CLOCK_REALTIME), .job_size = (uint64_t)job_size};
    if (job_size == 1)
        keeper->job.job = tmk_key_mix(job->key + (uint64_t)getpid(), &keeper->job.started_ns,
                                      sizeof keeper->job.started_ns);

    uint64_t interval = tmk_host_duration_ns("TALLYMARK_CHECKPOINT", UINT64_MAX);
    int here = node->state->arrivals;
    keeper->schedule = (struct tmk_schedule){
        .off = !interval,
        .interval_ns = interval == UINT64_MAX ? 0 : interval,
        .nodes = (uint64_t)((job_size + here - 1) / here),
        .phase = (double)(job->key % 1009) / 1009,
    };

    if (!choose_folder())
        keeper->schedule.off = true;
    self.rank = rank;
    tmk_node_enrol(node, rank, self.folder);
}

static void deposit_snapshot(enum tmk_moment moment)
{
    struct tmk_profile *snapshot = tmk_host_snapshot(moment);
    tmk_node_deposit(node, snapshot);
    tmk_profile_free(snapshot);
}

static void stop_answering(void)
{
    tmk_keeper_stop(&self.keeper);
    tmk_node_listen(node, false);
}

static void on_activation(void)
{
    if (self.stage != DORMANT || !take_control())
        return;
    if (self.stage == DORMANT && tmk_node_open(node, false)) {
        self.stage = ALONE;
        begin(0, 1);
        self.keeper.schedule.may_join_job = !tmk_job()->alone;
        tmk_keeper_start(&self.keeper);
    }
    drop_control();
}

void tmk_host_arrive(void)
{
    if (!take_control())
        return;
    if (self.stage == ALONE && tmk_keeper_stop(&self.keeper)) {
        self.file_when_alone = node->state->file;
        tmk_node_close(node);
        self.stage = DORMANT;
    }
    if (self.stage == DORMANT)
        self.stage = tmk_node_open(node, !tmk_job()->alone) ? ARRIVED : OVER;
    drop_control();
}

void tmk_host_enrol(int rank, int job_size)
{
    if (!take_control())
        return;
    if (self.stage == ARRIVED) {
        self.stage = ENROLLED;
        tmk_checkpoint_discard(&self.file_when_alone);
        begin(rank, job_size);
        if (tmk_host_enabled()) {
            node->state->measuring = true;
            tmk_keeper_start(&self.keeper);
        } else {
            deposit_snapshot(TMK_FINAL);
            tmk_node_listen(node, false);
        }
    }
    drop_control();
}

static bool whole_job_is_here(void)
{
    return (uint64_t)node->state->arrivals == self.keeper.job.job_size;
}

static bool publish_node(void)
{
    struct tmk_profile *profile = tmk_node_collect(node);
    bool saved = profile && tmk_host_publish(profile, nullptr);
    tmk_profile_free(profile);
    return saved;
}

/* Only a node that holds the whole job knows enough for its table. */
static void tell_user(bool on_disk)
{
    if (whole_job_is_here()) {
        if (publish_node())
            tmk_checkpoint_discard(&node->state->file);
    } else if (!on_disk) {
        if (tmk_node_first_rank(node) == 0)
            publish_node();
    } else if (!tmk_checkpoint_mark(self.folder, self.keeper.job.job, TMK_CHECKPOINT_LEFT)) {
        tmk_complain("tallymark", "rank %d %s. For the table: tallymark report %s", self.rank,
                     self.how_it_left, tmk_host_output_path());
    }
}

static void take_last_checkpoint(void)
{
    tmk_host_note("A rank %s.", self.how_it_left);
    tmk_node_ring(node);
    deposit_snapshot(TMK_EARLY_EXIT);
    tmk_node_listen(node, false);
    tmk_node_await_answers(node);
    /* While this rank has the pen, no other exits and makes the launcher kill it. */
    if (!tmk_node_take_pen(node))
        return;
    bool on_disk = !tmk_node_write(node, &self.keeper.job);
    if (!atomic_exchange(&node->state->told, true))
        tell_user(on_disk);
    tmk_node_drop_pen(node);
}

void tmk_host_leave_early(const char *how)
{
    if (!take_control())
        return;
    if (self.stage == ENROLLED && node->state->measuring) {
        struct tmk_courtesy saved;
        tmk_step_in(&saved);
        snprintf(self.how_it_left, sizeof self.how_it_left, "%s", how);
        tmk_keeper_end_with(&self.keeper, take_last_checkpoint);
        self.stage = OVER;
        tmk_step_out(&saved);
    }
    drop_control();
}

static struct tmk_listing list_job(void)
{
    return tmk_folder_list(self.folder, &self.keeper.job, tmk_node_first_rank(node));
}

enum tmk_roll tmk_host_call_roll(bool on_disk)
{
    if (self.stage != ENROLLED)
        return TMK_ROLL_UNKNOWN;
    if (whole_job_is_here())
        return TMK_ROLL_COMPLETE;
    /* With no name for the job, an earlier job's files would pass for its own. */
    struct tmk_listing listing =
        on_disk && self.keeper.job.job ? list_job() : (struct tmk_listing){};
    if (listing.other_nodes)
        node->state->measuring = true;
    if (listing.apart)
        return TMK_ROLL_APART;
    if (listing.ranks == self.keeper.job.job_size)
        return TMK_ROLL_COMPLETE;
    if (listing.other_nodes)
        return TMK_ROLL_SHORT;
    return node->state->arrivals < tmk_job()->local_size ? TMK_ROLL_SHORT_HERE : TMK_ROLL_UNKNOWN;
}

bool tmk_host_hand_in(const struct tmk_profile *final)
{
    if (!take_control())
        return false;
    bool written = false;
    if (self.stage == ENROLLED) {
        tmk_keeper_stop(&self.keeper);
        tmk_node_deposit(node, final);
        tmk_node_listen(node, false);
        if (tmk_node_lacks_deposits(node)) {
            tmk_node_ring(node);
            tmk_node_await_answers(node);
        }
        written = node->state->measuring && !tmk_keeper_write(&self.keeper);
    }
    drop_control();
    return written;
}

void tmk_host_pause_checkpoints(void)
{
    if (!take_control())
        return;
    if (self.stage == ENROLLED)
        stop_answering();
    drop_control();
}

/* A path that the user chose is replaced by each job, and so are its checkpoints. A default path
 * never replaces anything. */
static void clear_folder(void)
{
    tmk_folder_clear(self.folder, self.keeper.job.job, !tmk_process.output_is_ours,
                     node->state->file.path);
}

/* MPI_Finalize has returned, so every rank with tallymark has handed in. */
static void publish_from_files(void)
{
    char error[TMK_ERROR_SIZE];
    if (!*node->state->file.path) {
        publish_node();
        return;
    }
    struct tmk_listing listing = list_job();
    struct tmk_profile *profile = listing.first_rank == self.rank
                                      ? tmk_profile_recover(node->state->file.path, error)
                                      : nullptr;
    if (profile && tmk_host_publish(profile, nullptr)) {
        clear_folder();
        tmk_folder_clear_beside(self.folder, self.keeper.job.job, node->state->file.path);
        /* Last, or another node could take itself for the lowest. */
        tmk_checkpoint_discard(&node->state->file);
    }
    tmk_profile_free(profile);
}

static void at_exit_apart(void)
{
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    if (self.process == getpid() && self.rank == tmk_node_first_rank(node))
        publish_from_files();
    tmk_step_out(&saved);
}

void tmk_host_finish_apart(void)
{
    if (!take_control())
        return;
    if (self.stage == ENROLLED && node->state->measuring) {
        self.stage = APART;
        if (*self.folder)
            tmk_checkpoint_mark(self.folder, self.keeper.job.job, TMK_CHECKPOINT_APART);
        atexit(at_exit_apart);
    }
    drop_control();
}

static void on_rank_exiting(int status)
{
    char how[64];
    snprintf(how, sizeof how, "exited with status %d before MPI_Finalize", status & 0xff);
    tmk_host_leave_early(how);
}

void tmk_host_end_checkpoints(bool saved)
{
    if (!take_control())
        return;
    if (self.stage != DORMANT && self.stage != APART) {
        self.stage = OVER;
        bool stopped = tmk_keeper_stop(&self.keeper);
        if (saved && self.rank == 0 && *self.folder)
            clear_folder();
        if (stopped && tmk_node_take_pen(node)) {
            if (saved)
                tmk_checkpoint_discard(&node->state->file);
            node->state->closed = true;
            tmk_node_drop_pen(node);
        }
        if (stopped)
            tmk_node_close(node);
    }
    drop_control();
}

const struct tmk_observer tmk_checkpoint_observer = {
    .activated = on_activation,
    .rank_exiting = on_rank_exiting,
    .finished = tmk_host_end_checkpoints,
};

static void on_main_thread_exit(void *)
{
    if (!take_control())
        return;
    tmk_keeper_outlive_main(&self.keeper);
    drop_control();
}

[[gnu::constructor(101)]] static void watch_main_thread(void)
{
    pthread_key_t key;
    self.process = getpid();
    if (!pthread_key_create(&key, on_main_thread_exit))
        pthread_setspecific(key, &self);
}
