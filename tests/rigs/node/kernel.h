/* The simulated kernel's state. Everything here is used under sim_lock. */
#ifndef SIM_KERNEL_H
#define SIM_KERNEL_H

#include "tests/rigs/node/machine.h"

#include <linux/perf_event.h>
#include <sys/types.h>

#define SIM_EXPORT [[gnu::visibility("default")]]

enum { SIM_COUNTER_BITS = 48, SIM_OFF_PMU = -1, SIM_MAX_GROUP = 32 };

/* A thread or a CPU, with the events attached to it. */
struct sim_context {
    struct sim_context *next;
    struct sim_event *events; /* in order of opening */
    pid_t tid;                /* 0 for a CPU */
    int cpu;
    uint64_t worked_ns, settled_ns; /* simulated time: that of the work, and the last seen */
    uint64_t turns, random;
    bool overcommitted;
};

struct sim_event {
    struct sim_event *next, *leader;
    struct sim_context *context;
    struct perf_event_attr attr;
    struct sim_selector selector;
    int core;     /* index into the model's cores */
    int only_cpu; /* or -1 */
    int fd, references;
    bool is_ibs, enabled, failed;
    uint64_t id, turn; /* the group with the lowest turn is placed first */
    int counter;       /* or SIM_OFF_PMU */
    uint64_t count, raw, enabled_ns, running_ns;
    struct perf_event_mmap_page *page;
    struct sim_event *output; /* whose ring takes its samples, if not its own */
    uint64_t lost, unreported_lost;
};

extern struct sim_settings sim_settings;
extern const struct sim_model *sim_model;
extern struct sim_statistics sim_statistics;

void sim_lock(void);
void sim_unlock(void);
/* The real system call; a failure is a negative errno. */
long sim_system_call(long number, long a, long b, long c, long d, long e, long f);

/* contexts.c */
struct sim_context *sim_this_thread(void);
struct sim_context *sim_find_context(pid_t tid, int cpu);
int sim_core_of(int cpu);
/* Brings the context's times, and a busy CPU's counts, up to now. */
void sim_settle(struct sim_context *context);
void sim_publish(struct sim_event *event);
/* Places the groups anew. The caller settles the context before it changes any event. */
void sim_fill_pmu(struct sim_context *context);
/* A context switch, after which the next group in turn goes first if `rotate`. */
void sim_switch(struct sim_context *context, bool rotate);
uint32_t sim_random(struct sim_context *context);
void sim_forget_contexts(void);

/* placement.c: gives each event a counter, or returns false. `alone` leaves out the watchdog and
 * other users, as the kernel does when it validates a group. `shift` varies which of two equals
 * chooses first. */
bool sim_place(struct sim_event *const *events, int count, bool alone, unsigned shift,
               int *counters);
int sim_group_of(struct sim_event *leader, bool enabled_only, struct sim_event **members);

/* events.c: results are those of the system call, or a negative errno. */
bool sim_is_simulated(const struct perf_event_attr *attr);
long sim_open(const struct perf_event_attr *attr, pid_t pid, int cpu, struct sim_event *leader,
              struct sim_event **opened);
long sim_read(struct sim_event *event, void *buffer, size_t size);
long sim_control(struct sim_event *event, unsigned long request, unsigned long argument);
void sim_release(struct sim_event *event);

/* samples.c */
long sim_check_sampling(const struct sim_event *event);
void sim_access(const struct sim_access *access);

/* cpuid_sites.c: covers the objects that were loaded since the last call. */
enum { SIM_ESCAPE = 0x0F, SIM_RDMSR = 0x32, SIM_RDPMC = 0x33, SIM_CPUID = 0xA2 };
void sim_trap_cpuid(void);

/* traps.c */
void sim_start_traps(void);
extern int sim_mapped_events;

#endif
