/* Stands in for the C library's calls on hardware events. Software events and stand-in uncore
 * PMUs go on to the real kernel. */
#undef _FORTIFY_SOURCE
#include "tests/rigs/node/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 1 << 16 };

struct sim_settings sim_settings;
const struct sim_model *sim_model;
struct sim_statistics sim_statistics;

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct sim_event *_Atomic by_descriptor[MAX_DESCRIPTORS];
static struct sim_event *mapped[MAX_DESCRIPTORS];

void sim_lock(void) { pthread_mutex_lock(&mutex); }
void sim_unlock(void) { pthread_mutex_unlock(&mutex); }

long sim_system_call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e,
                     x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#endif
}

static void after_fork(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    while (sim_mapped_events)
        mapped[--sim_mapped_events]->page = nullptr;
    sim_forget_contexts();
}

/* The library is linked to start first, before any other can ask what the CPU is. */
[[gnu::constructor]] static void start(void)
{
    long fd = sim_system_call(SYS_openat, AT_FDCWD, (long)SIM_SETTINGS_PATH, O_RDONLY, 0, 0, 0);
    if (sim_system_call(SYS_read, fd, (long)&sim_settings, sizeof sim_settings, 0, 0, 0) <= 0)
        abort();
    sim_system_call(SYS_close, fd, 0, 0, 0, 0, 0);
    sim_model = &sim_models[sim_settings.model];
    pthread_atfork(sim_lock, sim_unlock, after_fork);
    sim_start_traps();
}

static struct sim_event *event_at(long fd)
{
    return (int)fd >= 0 && (int)fd < MAX_DESCRIPTORS ? by_descriptor[(int)fd] : nullptr;
}

/* An eventfd stands for the event: it takes a real descriptor, and can be polled. */
static long open_event(const struct perf_event_attr *attr, pid_t pid, int cpu, int group,
                       long flags)
{
    if (sim_settings.refuse)
        return -sim_settings.refuse;
    if (!sim_is_simulated(attr))
        return sim_system_call(SYS_perf_event_open, (long)attr, pid,
                               cpu < 0 ? cpu : cpu % sim_settings.real_cpus, group, flags, 0);
    if (group != -1 && !event_at(group))
        return -EINVAL;
    long fd = sim_system_call(SYS_eventfd2, 0, flags & PERF_FLAG_FD_CLOEXEC ? EFD_CLOEXEC : 0, 0, 0,
                              0, 0);
    if (fd < 0)
        return fd;
    struct sim_event *event = nullptr;
    sim_lock();
    long error = fd < MAX_DESCRIPTORS ? sim_open(attr, pid, cpu, event_at(group), &event) : -EMFILE;
    if (!error) {
        event->fd = (int)fd;
        by_descriptor[fd] = event;
    }
    sim_unlock();
    if (error)
        sim_system_call(SYS_close, fd, 0, 0, 0, 0, 0);
    return error ? error : fd;
}

/* Like the kernel's, the mapping keeps the event alive and is not copied by fork. */
static long map_event(struct sim_event *event, size_t size, long flags)
{
    size_t page_size = getpagesize(), data_pages = size / page_size - 1;
    if (!(flags & MAP_SHARED) || data_pages & (data_pages - 1) || event->page)
        return -EINVAL;
    long address = sim_system_call(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address < 0)
        return address;
    madvise((void *)address, size, MADV_DONTFORK);
    event->page = (void *)address;
    event->page->data_offset = page_size;
    event->page->data_size = size - page_size;
    event->references++;
    mapped[sim_mapped_events++] = event;
    sim_settle(event->context);
    sim_publish(event);
    return address;
}

static void forget_mapping(const void *address)
{
    sim_lock();
    for (int i = 0; i < sim_mapped_events; i++)
        if (mapped[i]->page == address) {
            mapped[i]->page = nullptr;
            sim_release(mapped[i]);
            mapped[i] = mapped[--sim_mapped_events];
        }
    sim_unlock();
}

static long on_event(struct sim_event *event, long number, const long *a)
{
    if (number == SYS_read)
        return sim_read(event, (void *)a[1], a[2]);
    if (number == SYS_mmap)
        return map_event(event, a[1], a[3]);
    if (number == SYS_ioctl && a[1] == PERF_EVENT_IOC_SET_OUTPUT) {
        struct sim_event *output = event_at(a[2]);
        if (!output || !output->page || output->context != event->context)
            return -EINVAL;
        event->output = output;
        return 0;
    }
    if (number == SYS_ioctl)
        return sim_control(event, a[1], a[2]);
    long result = sim_system_call(number, a[0], a[1], a[2], 0, 0, 0);
    if (number == SYS_close) {
        by_descriptor[(int)a[0]] = nullptr;
        sim_release(event);
    } else if ((a[1] == F_DUPFD || a[1] == F_DUPFD_CLOEXEC) && result >= 0) {
        if (result >= MAX_DESCRIPTORS)
            abort();
        event->references++;
        event->fd = (int)result;
        by_descriptor[result] = event;
    }
    return result;
}

static long dispatch(long number, const long a[6])
{
    bool on_descriptor = number == SYS_read || number == SYS_ioctl || number == SYS_close ||
                         number == SYS_fcntl || number == SYS_mmap;
    struct sim_event *event = on_descriptor ? event_at(a[number == SYS_mmap ? 4 : 0]) : nullptr;
    long result;
    if (number == SYS_munmap && sim_mapped_events)
        forget_mapping((void *)a[0]);
    if (number == SYS_perf_event_open) {
        result = open_event((void *)a[0], (pid_t)a[1], (int)a[2], (int)a[3], a[4]);
    } else if (event) {
        sim_lock();
        result = on_event(event, number, a);
        sim_unlock();
    } else {
        result = sim_system_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    }
    return result < 0 && result > -4096 ? (errno = (int)-result, -1) : result;
}

SIM_EXPORT long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    return dispatch(number, arguments);
}

SIM_EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list list;
    va_start(list, request);
    long argument = va_arg(list, long);
    va_end(list);
    return (int)dispatch(SYS_ioctl, (long[6]){fd, (long)request, argument});
}

SIM_EXPORT int fcntl(int fd, int command, ...)
{
    va_list list;
    va_start(list, command);
    long argument = va_arg(list, long);
    va_end(list);
    return (int)dispatch(SYS_fcntl, (long[6]){fd, command, argument});
}

SIM_EXPORT ssize_t read(int fd, void *buffer, size_t size)
{
    return dispatch(SYS_read, (long[6]){fd, (long)buffer, (long)size});
}

ssize_t __read_chk(int fd, void *buffer, size_t size, size_t capacity);
SIM_EXPORT ssize_t __read_chk(int fd, void *buffer, size_t size, size_t capacity)
{
    if (size > capacity)
        abort();
    return read(fd, buffer, size);
}

SIM_EXPORT int close(int fd) { return (int)dispatch(SYS_close, (long[6]){fd}); }

SIM_EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return (void *)dispatch(SYS_mmap,
                            (long[6]){(long)address, (long)size, protection, flags, fd, offset});
}

SIM_EXPORT int munmap(void *address, size_t size)
{
    return (int)dispatch(SYS_munmap, (long[6]){(long)address, (long)size});
}

SIM_EXPORT int sched_getcpu(void)
{
    sim_lock();
    int cpu = sim_this_thread()->cpu;
    sim_unlock();
    return cpu;
}
