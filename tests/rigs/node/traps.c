/* Emulates RDPMC and CPUID, which both fault here (see cpuid_sites.c), and keeps the program from
 * getting in the way of the handler. On other architectures the page never offers a user-space
 * read. */
#include "tests/rigs/node/kernel.h"

int sim_mapped_events;

#if defined(__x86_64__)

#include <cpuid.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

/* glibc's own name for it, which neither we nor a sanitizer replace. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

static struct sigaction programs_action;

static void emulate_cpuid(greg_t *registers)
{
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    __cpuid_count(leaf, subleaf, a, b, c, d);
    bool intel = sim_model->vendor == SIM_INTEL;
    const struct sim_core *core = &sim_model->cores[0];
    unsigned family = sim_model->family, model = sim_model->model;
    if (leaf == 0) {
        const char *vendor = intel ? "GenuineIntel" : "AuthenticAMD";
        memcpy(&b, vendor, 4);
        memcpy(&d, vendor + 4, 4);
        memcpy(&c, vendor + 8, 4);
    } else if (leaf == 1) {
        a = sim_model->stepping | (model & 15) << 4 | (model >> 4) << 16 |
            (family > 15 ? 15 << 8 | (family - 15) << 20 : family << 8);
        c &= ~(1U << 31); /* no hypervisor */
    } else if (leaf == 7 && subleaf == 0) {
        d = (d & ~(1U << 15)) | (unsigned)sim_is_hybrid(sim_model) << 15;
        b &= sim_model->widest == SIM_512 ? ~0U : ~(unsigned)bit_AVX512F;
    } else if (leaf == 0xA) {
        unsigned general = core->general == 4 && !sim_settings.smt ? 8 : core->general;
        bool present = intel && !sim_settings.no_pmu;
        a = present ? 4 | general << 8 | SIM_COUNTER_BITS << 16 | 7 << 24 : 0;
        d = present ? core->fixed | SIM_COUNTER_BITS << 5 : 0;
        b = c = 0;
    } else if (leaf >= 0x80000002 && leaf <= 0x80000004) {
        unsigned brand[12] = {}, *part = brand + 4 * (leaf - 0x80000002);
        stpcpy(stpcpy((char *)brand, "Simulated "), sim_model->name);
        a = part[0], b = part[1], c = part[2], d = part[3];
    } else if (leaf == 0x80000022) {
        a = !intel && core->design >= SIM_ZEN4;
        b = a ? core->general | 16 << 10 : 0;
    }
    registers[REG_RAX] = a;
    registers[REG_RBX] = b;
    registers[REG_RCX] = c;
    registers[REG_RDX] = d;
}

/* The instruction reads the calling thread's PMU, whichever page the index came from. */
static void emulate_rdpmc(greg_t *registers)
{
    uint32_t index = registers[REG_RCX];
    int counter = index >> 29 == 1 ? SIM_METRICS : (index >> 30 ? SIM_FIXED : 0) + (index & 0xFF);
    sim_lock();
    struct sim_context *thread = sim_this_thread();
    sim_statistics.rdpmcs++;
    sim_statistics.topdown_rdpmcs += counter >= SIM_SLOTS;
    if (sim_settings.preempt && sim_random(thread) % sim_settings.preempt == 0) {
        sim_statistics.preemptions++;
        sim_switch(thread, true);
    }
    uint64_t raw = (uint64_t)sim_random(thread) << 16;
    for (const struct sim_event *event = thread->events; event; event = event->next)
        if (event->counter == counter && counter != SIM_METRICS)
            raw = event->raw;
    sim_unlock();
    registers[REG_RAX] = (uint32_t)raw;
    registers[REG_RDX] = (uint16_t)(raw >> 32);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    int opcode = info->si_code == SI_KERNEL && code[0] == SIM_ESCAPE ? code[1] : 0;
    if (opcode == SIM_RDMSR) {
        emulate_cpuid(registers);
        registers[REG_RIP] += 2;
    } else if (opcode == SIM_RDPMC && sim_settings.rdpmc && sim_mapped_events) {
        emulate_rdpmc(registers);
        registers[REG_RIP] += 2;
    } else if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN) {
        __sigaction(SIGSEGV, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
        raise(SIGSEGV);
    } else {
        programs_action.sa_sigaction(number, info, context);
    }
}

void sim_start_traps(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    __sigaction(SIGSEGV, &action, nullptr);
    sim_trap_cpuid();
}

SIM_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction copy;
    if (number != SIGSEGV) {
        if (action) {
            copy = *action;
            sigdelset(&copy.sa_mask, SIGSEGV);
        }
        return __sigaction(number, action ? &copy : nullptr, old);
    }
    copy = programs_action;
    if (action)
        programs_action = *action;
    if (old)
        *old = copy;
    return 0;
}

SIM_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
    return sigaction(number, &action, &old) ? SIG_ERR : old.sa_handler;
}

/* A fault with SIGSEGV blocked would end the process. */
SIM_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;
    if (set) {
        copy = *set;
        if (how != SIG_UNBLOCK)
            sigdelset(&copy, SIGSEGV);
    }
    return (int)-sim_system_call(SYS_rt_sigprocmask, how, set ? (long)&copy : 0, (long)old, 8, 0,
                                 0);
}

SIM_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = pthread_sigmask(how, set, old);
    return error ? (errno = error, -1) : 0;
}

#else

void sim_start_traps(void) {}

#endif
