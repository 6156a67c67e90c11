/* component/pci against the register model. registers.sh provides the folders. */
#include "component/pci/taps.h"
#include "tests/check.h"
#include "tests/pci/model.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TAPS = 16 };

static char reason[TMK_REASON_SIZE];

struct meter {
    struct tmk_taps taps;
    uint64_t last[MAX_TAPS];
    double sockets[2]; /* between the last two samples */
};

static struct tmk_box_request named(enum tmk_box_counter counter)
{
    return (struct tmk_box_request){counter, TMK_BOX_ANY, TMK_BOX_ANY, "", ""};
}

static struct tmk_box_request raw(const char *kind, const char *terms)
{
    struct tmk_box_request request = named(TMK_BOX_RAW);
    snprintf(request.pmu, sizeof request.pmu, "uncore_%s", kind);
    snprintf(request.terms, sizeof request.terms, "%s", terms);
    return request;
}

static void sample(struct meter *meter)
{
    meter->sockets[0] = meter->sockets[1] = 0;
    for (size_t i = 0; i < meter->taps.count; i++) {
        const struct tmk_tap *tap = &meter->taps.items[i];
        uint64_t count;
        if (tap->state != TMK_TAP_OPEN)
            continue;
        CHECK(tmk_pci_tap_read(tap, &count));
        CHECK_BETWEEN(tap->socket, 0, 1);
        meter->sockets[tap->socket] +=
            tap->weight * (double)((count - meter->last[i]) % ((uint64_t)1 << tap->width));
        meter->last[i] = count;
    }
}

static struct meter start(struct tmk_box_request request)
{
    struct meter meter = {};
    if (tmk_pci_boxes_open(&request, &meter.taps, reason) != TMK_REACH_OPEN)
        FAIL("%s", reason);
    CHECK(meter.taps.count <= MAX_TAPS && tmk_pci_boxes_exist(&request));
    sample(&meter);
    return meter;
}

static void stop(struct meter *meter) { tmk_taps_close(&meter->taps, true); }

static void expect_refusal(struct tmk_box_request request, enum tmk_reach reach, const char *why)
{
    struct tmk_taps taps = {};
    CHECK_EQUAL(tmk_pci_boxes_open(&request, &taps, reason), reach);
    CHECK_CONTAINS(reason, why);
    CHECK_EQUAL(taps.count, 0);
    free(taps.items);
}

static void expect_restored(void)
{
    const char *changed = model_changed_box(true);
    if (changed)
        FAIL("%s is not as it was", changed);
}

static const struct tmk_tap *tap_of(const struct meter *meter, const struct model_box *box)
{
    for (size_t i = 0; i < meter->taps.count; i++)
        if (strstr(meter->taps.items[i].box, box->address))
            return &meter->taps.items[i];
    FAIL("no tap names %s", box->address);
}

static void expect_tap(const struct meter *meter, const struct model_box *box,
                       enum tmk_tap_state state, const char *trouble)
{
    CHECK_EQUAL(tap_of(meter, box)->state, state);
    CHECK_CONTAINS(tap_of(meter, box)->trouble, trouble);
}

static void expect_reads_counted(struct meter *meter)
{
    sample(meter);
    model_traffic(0, LINE_READ, 1000003);
    sample(meter);
    CHECK_EQUAL(meter->sockets[0], 64 * 1000003.0);
}

/* Every counter starts just below its wrap. */
static void test_bytes_on_each_socket(enum model_cpu cpu)
{
    const enum model_signal signals[] = {LINE_READ, LINE_WRITTEN, LINE_SENT};
    model_build(cpu);
    struct meter meters[] = {start(named(TMK_BOX_MEMORY_READ)),
                             start(named(TMK_BOX_MEMORY_WRITTEN)), start(named(TMK_BOX_LINK_SENT))};
    for (int i = 0; i < 3; i++) {
        model_traffic(0, signals[i], 156250000ULL * (i + 1));
        model_traffic(1, signals[i], 50000000000 + i);
    }
    for (int i = 0; i < 3; i++) {
        sample(&meters[i]);
        CHECK_BETWEEN(meters[i].sockets[0] - 1e10 * (i + 1), -0.01, 0.01);
        CHECK_BETWEEN(meters[i].sockets[1] - (3.2e12 + 64 * i), -0.01, 0.01);
        stop(&meters[i]);
    }
    expect_restored();
    expect_refusal(named(TMK_BOX_ENERGY_PACKAGE), TMK_REACH_ABSENT, "no such box");
}

static void test_every_box_is_found_with_its_width(enum model_cpu cpu)
{
    model_build(cpu);
    for (int unit = IMC; unit < UNITS; unit++) {
        struct tmk_box_request request = raw(model_unit_names[unit], "clockticks");
        if (!model_find(0, unit, 0)) {
            CHECK(!tmk_pci_boxes_exist(&request));
            continue;
        }
        struct meter meter = start(request);
        struct model_box *box;
        size_t boxes = 0;
        for (int socket = 0; socket < 2; socket++) {
            for (int n = 0; (box = model_find(socket, unit, n)); n++, boxes++) {
                expect_tap(&meter, box, TMK_TAP_OPEN, "");
                CHECK_EQUAL(tap_of(&meter, box)->socket, socket);
                CHECK_EQUAL(tap_of(&meter, box)->width, box->bits);
            }
        }
        CHECK_EQUAL(meter.taps.count, boxes);
        box = model_find(1, unit, 0);
        double almost_a_wrap = (double)((uint64_t)1 << box->bits) - 1e6;
        model_pulse(box, CLOCK, (uint64_t)almost_a_wrap);
        sample(&meter);
        CHECK_BETWEEN(meter.sockets[1], almost_a_wrap, almost_a_wrap + 1e5);
        stop(&meter);
    }
    expect_restored();
}

static void test_raw_events(void)
{
    model_build(ICELAKE);
    struct meter meter = start(raw("m2m_2", " event = 0x37, umask=0x704"));
    CHECK_EQUAL(meter.taps.count, 2);
    model_traffic(1, LINE_READ, 400);
    sample(&meter);
    CHECK_EQUAL(meter.sockets[1], 100);
    stop(&meter);
    expect_refusal(raw("m2m", "umask=0x10000"), TMK_REACH_FAILED, "does not fit");
    expect_refusal(raw("m2m", "config=0x100000"), TMK_REACH_FAILED, "does not fit");
    expect_refusal(raw("m2m", "evnt=1"), TMK_REACH_FAILED, "'evnt'");
    expect_refusal(raw("m2m_4", "event=1"), TMK_REACH_ABSENT, "no such box");

    model_build(HASWELL);
    meter = start(raw("r3qpi", "event=0x13,umask=0x08"));
    model_pulse(model_find(0, R3QPI, 1), QUEUED, 77);
    sample(&meter);
    CHECK_EQUAL(meter.sockets[0], 77);
    expect_refusal(raw("r3qpi", "event=0x13,umask=0x04"), TMK_REACH_FAILED, "no counter is free");
    stop(&meter);
    expect_restored();
}

/* The carry falls before, between and after the accesses of one read. */
static void test_a_carry_between_the_halves(void)
{
    model_build(SKYLAKE);
    struct meter meter = start(named(TMK_BOX_MEMORY_READ));
    struct model_box *box = model_find(0, IMC, 0);
    box->drip = 10;
    for (int bit = 32; bit <= 48; bit += 16) {
        for (uint64_t distance = 1; distance < 60; distance++) {
            uint64_t before = (1ULL << bit) - distance, count;
            for (int n = 0; n < 4; n++)
                box->now.count[n] = before;
            CHECK(tmk_pci_tap_read(tap_of(&meter, box), &count));
            CHECK_BETWEEN((count - before) % (1ULL << 48), 0, 40);
        }
    }
    stop(&meter);
}

static void test_phantom_and_unreadable_channels(void)
{
    model_build(HASWELL);
    model_find(0, IMC, 2)->all_ones = true;
    model_find(0, IMC, 6)->unclocked = true;
    model_find(0, IMC, 7)->deaf = true;
    model_find(0, IMC, 0)->now.frozen = true;
    model_find(1, IMC, 3)->size = 64;
    struct meter meter = start(named(TMK_BOX_MEMORY_READ));
    expect_tap(&meter, model_find(0, IMC, 2), TMK_TAP_PHANTOM, "all ones");
    expect_tap(&meter, model_find(0, IMC, 6), TMK_TAP_PHANTOM, "never ticks");
    expect_tap(&meter, model_find(0, IMC, 7), TMK_TAP_PHANTOM, "ignores writes");
    expect_tap(&meter, model_find(1, IMC, 3), TMK_TAP_FAILED, "short");
    expect_reads_counted(&meter);

    uint64_t count;
    struct model_box *vanishing = model_find(1, IMC, 0);
    vanishing->all_ones = true;
    CHECK(!tmk_pci_tap_read(tap_of(&meter, vanishing), &count));
    vanishing->all_ones = false;
    stop(&meter);
    expect_restored();

    model_build(SANDY);
    for (int n = 0; n < 4; n++)
        model_find(1, IMC, n)->unclocked = true;
    meter = start(named(TMK_BOX_MEMORY_READ));
    expect_tap(&meter, model_find(1, IMC, 0), TMK_TAP_FAILED, "never ticks");
    stop(&meter);
}

static void test_refusals(void)
{
    model_build(SKYLAKE);
    for (int socket = 0; socket < 2; socket++) {
        for (int n = 0; n < 6; n++) {
            model_find(socket, IMC, n)->locked_down = true;
            model_find(socket, UPI, n % 3)->size = 256;
            model_find(socket, M2M, n % 2)->all_ones = true;
        }
    }
    expect_refusal(named(TMK_BOX_MEMORY_READ), TMK_REACH_FAILED, "lockdown");
    expect_refusal(named(TMK_BOX_LINK_SENT), TMK_REACH_REFUSED, "reads short");
    expect_refusal(raw("m2m", "clockticks"), TMK_REACH_FAILED, "all ones");
    model_find(0, UBOX, 0)->node = model_find(1, UBOX, 0)->node;
    expect_refusal(raw("m3upi", "clockticks"), TMK_REACH_FAILED, "socket");
    model_find(0, UBOX, 0)->size = 64;
    expect_refusal(raw("m3upi", "clockticks"), TMK_REACH_REFUSED, "CAP_SYS_ADMIN");
    expect_restored();
}

static void put(const char *folder, const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int socket_of_first_channel(void)
{
    struct meter meter = start(named(TMK_BOX_MEMORY_READ));
    int socket = tap_of(&meter, model_find(0, IMC, 0))->socket;
    stop(&meter);
    return socket;
}

/* registers.sh has put CPUs 0 and 2 in package 0, and CPUs 1 and 3 in package 1. */
static void test_socket_numbers(void)
{
    model_build(SKYLAKE);
    put("/sys/devices/system/cpu/cpu0/topology", "physical_package_id", "1\n");
    CHECK_EQUAL(socket_of_first_channel(), 1);
    put("/sys/devices/system/cpu/cpu0/topology", "physical_package_id", "0\n");

    /* When node ids repeat, the firmware's word on which CPUs are near decides. */
    model_find(0, UBOX, 0)->node = model_find(1, UBOX, 0)->node;
    for (int socket = 0; socket < 2; socket++) {
        char folder[64];
        snprintf(folder, sizeof folder, MODEL_FOLDER "/%s", model_find(socket, UBOX, 0)->address);
        put(folder, "numa_node", "9\n");
        put(folder, "local_cpulist", socket ? "1,3\n" : "0,2\n");
    }
    CHECK_EQUAL(socket_of_first_channel(), 0);
}

static void test_boxes_of_others_are_not_touched(void)
{
    model_build(BROADWELL);
    struct model_box *driven = model_find(0, IMC, 1), *counting = model_find(1, IMC, 2),
                     *timing = model_find(1, IMC, 3), *taken = model_find(0, IMC, 5);
    char link[128];
    snprintf(link, sizeof link, MODEL_FOLDER "/%s/driver", driven->address);
    CHECK(symlink("../../../bus/pci/drivers/bdx_uncore", link) == 0);
    counting->now.control[0] = 0x400304;
    timing->now.control[MODEL_FIXED] = 0x400000;
    struct meter meter = start(named(TMK_BOX_MEMORY_READ));
    expect_tap(&meter, driven, TMK_TAP_FAILED, "kernel driver");
    expect_tap(&meter, counting, TMK_TAP_FAILED, "another program");
    expect_tap(&meter, timing, TMK_TAP_FAILED, "another program");

    /* A tool arrives in mid-run, resets the box and counts the same event. */
    taken->now = (struct model_registers){.control = {0x400304, 0x400c04}};
    taken->writes = 0;
    uint64_t count;
    CHECK(!tmk_pci_tap_read(tap_of(&meter, taken), &count));
    stop(&meter);
    CHECK(tmk_pci_restore_abandoned(reason));
    CHECK_EQUAL(driven->writes + counting->writes + timing->writes + taken->writes, 0);
}

static void test_jobs_share_counters(void)
{
    model_build(IVY);
    struct meter jobs[6];
    for (int i = 0; i < 6; i++)
        jobs[i] = start(named(TMK_BOX_MEMORY_READ));
    model_traffic(0, LINE_READ, 5);
    for (int i = 0; i < 6; i++) {
        CHECK(tmk_pci_restore_abandoned(reason));
        expect_reads_counted(&jobs[i]);
        stop(&jobs[i]);
    }
    expect_restored();
}

static bool survives_job(unsigned writes_to_live, int rounds)
{
    struct tmk_box_request request = named(TMK_BOX_MEMORY_WRITTEN);
    request.socket = request.box = 0;
    int status;
    pid_t job = fork();
    if (job == 0) {
        model_writes_to_live = writes_to_live;
        for (int i = 0; i < rounds; i++) {
            struct meter meter = start(request);
            stop(&meter);
        }
        _exit(0);
    }
    CHECK(waitpid(job, &status, 0) == job);
    CHECK(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status == 0;
}

static void test_a_job_killed_at_any_write(enum model_cpu cpu)
{
    model_build(cpu);
    unsigned writes = 1;
    for (; !survives_job(writes, 1); writes++) {
        CHECK(writes % 2 ? survives_job(0, 1) : tmk_pci_restore_abandoned(reason));
        CHECK(!model_changed_box(false));
    }
    CHECK(writes > 10);
}

static void test_jobs_that_come_and_go_at_once(void)
{
    model_build(SANDY);
    for (int job = 0; job < 4; job++)
        if (fork() == 0)
            _exit(!survives_job(0, 10));
    for (int status; wait(&status) > 0;)
        CHECK_EQUAL(status, 0);
    expect_restored();
}

int main(void)
{
    for (int cpu = 0; cpu < MODEL_CPUS; cpu++) {
        test_bytes_on_each_socket(cpu);
        test_every_box_is_found_with_its_width(cpu);
    }
    test_raw_events();
    test_a_carry_between_the_halves();
    test_phantom_and_unreadable_channels();
    test_refusals();
    test_socket_numbers();
    test_jobs_share_counters();
    test_a_job_killed_at_any_write(HASWELL);
    test_a_job_killed_at_any_write(ICELAKE);
    test_jobs_that_come_and_go_at_once();
    test_boxes_of_others_are_not_touched();
    return 0;
}
