/* probe totals|shares EVENTS: prints each metric of the plan over one burst of traffic. With no
 * arguments it lists the events.
 *
 * The boxes are a model. Each line of the file ./counts gives a PMU type, a config, what it counts
 * in the burst on CPU 0 (CPU 1 sees twice that), and the percentage of time that it runs. The CPU
 * is the one in $PROBE_CPU. */
#include "component/clock.h"
#include "component/machine.h"
#include "component/source.h"
#include "tests/check.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_MODEL_TYPE = 100, MOST_DESCRIPTORS = 1024 };

static struct event {
    bool is_open;
    unsigned long long count, percent;
} events[MOST_DESCRIPTORS];
static uint64_t bursts;

long __real_syscall(long number, ...), __wrap_syscall(long number, ...);
ssize_t __real_read(int fd, void *bytes, size_t size),
    __wrap_read(int fd, void *bytes, size_t size);
const struct tmk_cpu *__wrap_tmk_cpu(void);

static struct event look_up(const struct perf_event_attr *attr)
{
    struct event event = {.is_open = true, .percent = 100};
    char line[128], *rest;
    FILE *counts = fopen("counts", "r");
    CHECK(counts);
    while (fgets(line, sizeof line, counts)) {
        if (strtoull(line, &rest, 0) == attr->type && strtoull(rest, &rest, 0) == attr->config) {
            event.count = strtoull(rest, &rest, 0);
            event.percent = strtoull(rest, nullptr, 0);
        }
    }
    fclose(counts);
    return event;
}

long __wrap_syscall(long number, ...)
{
    if (number != SYS_perf_event_open)
        return number == SYS_gettid ? __real_syscall(number) : (errno = ENOSYS, -1);
    va_list list;
    va_start(list, number);
    const struct perf_event_attr *attr = va_arg(list, struct perf_event_attr *);
    long pid = va_arg(list, long), cpu = va_arg(list, long);
    va_end(list);
    if (attr->type < FIRST_MODEL_TYPE)
        return errno = ENOENT, -1;
    if (pid != -1 || cpu < 0 || attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
        attr->exclude_guest || attr->exclude_host || attr->exclude_idle || attr->disabled)
        return errno = EINVAL, -1;
    int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    CHECK_BETWEEN(fd, 0, MOST_DESCRIPTORS - 1);
    events[fd] = look_up(attr);
    events[fd].count *= cpu + 1;
    return fd;
}

ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
    if (fd < 0 || fd >= MOST_DESCRIPTORS || !events[fd].is_open)
        return __real_read(fd, bytes, size);
    uint64_t enabled = bursts * 1000000000, percent = events[fd].percent;
    uint64_t reading[] = {bursts * events[fd].count * percent / 100, enabled,
                          enabled * percent / 100};
    CHECK(size == sizeof reading);
    memcpy(bytes, reading, size);
    return (ssize_t)size;
}

const struct tmk_cpu *__wrap_tmk_cpu(void)
{
    static struct tmk_cpu cpu;
    char *text = getenv("PROBE_CPU");
    CHECK(text && strchr(text, ' '));
    cpu.vendor = text[0] == 'i' ? "intel" : text[1] == 'm' ? "amd" : "other";
    cpu.family = strtoul(strchr(text, ' '), &text, 0);
    cpu.model = strtoul(text, nullptr, 0);
    return &cpu;
}

static void print_notice(void *, const char *text) { printf("notice: %s\n", text); }

static void print_event(void *, const char *event, const char *, const char *) { puts(event); }

static void print_figure(const struct tmk_metric *metric, struct tmk_figure figure)
{
    static const char *const doubts[] = {"estimate", "lower-bound", "upper-bound", "scaled",
                                         "incomplete"};
    if (figure.reason) {
        printf("%s n/a: %s\n", metric->name, figure.reason);
        return;
    }
    printf("%s %.10g%s%s", metric->name, figure.value, *metric->unit ? " " : "", metric->unit);
    for (size_t bit = 0; bit < sizeof doubts / sizeof *doubts; bit++)
        if (figure.doubts >> bit & 1)
            printf(" %s", doubts[bit]);
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        tmk_list_events(print_event, nullptr);
        return 0;
    }
    CHECK(argc == 3);
    struct tmk_plan *plan =
        tmk_plan_new(argv[2], strcmp(argv[1], "shares") ? TMK_PLAN_TOTALS : TMK_PLAN_SHARES,
                     print_notice, nullptr);
    CHECK(plan);
    size_t width = tmk_plan_width(plan);
    struct tmk_reader *reader = tmk_reader_open(plan, (struct tmk_target){.kind = TMK_TARGET_SELF});
    uint64_t *words = calloc(2 * width + 1, sizeof *words), *steps = words + width;
    CHECK(reader && words);
    tmk_reader_read(reader, tmk_clock_now(), 1, words);
    memcpy(steps, words, width * sizeof *words);
    bursts++;
    usleep(5000);
    tmk_reader_read(reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, words);
    for (size_t i = 0; i < width; i++)
        steps[i] = words[i] - steps[i];
    for (size_t i = 0; i < tmk_plan_metric_count(plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        if (!strcmp(metric->origin, "uncore") || !strcmp(metric->origin, "event"))
            print_figure(metric, tmk_reader_evaluate(reader, i, steps));
    }
    free(words);
    tmk_reader_close(reader);
    tmk_plan_free(plan);
    return 0;
}
