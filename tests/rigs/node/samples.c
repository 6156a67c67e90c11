/* Precise sampling: what the PEBS and IBS drivers accept, and the records they write. */
#include "tests/rigs/node/kernel.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool samples_loads(const struct sim_selector *event)
{
    return event->config == (sim_is_atom(event->design) ? 0x05D0 : 0x01CD) && event->config1 >= 3;
}

static bool samples_stores(const struct sim_selector *event)
{
    if (sim_is_atom(event->design))
        return event->config == 0x06D0;
    bool by_retirement = event->design >= SIM_HASWELL && event->design <= SIM_ICE_LAKE;
    return event->config == (by_retirement ? 0x82D0 : 0x02CD);
}

/* IBS cannot tell user from kernel. Newer drivers filter in software, on request. */
static long check_ibs(const struct perf_event_attr *attr)
{
    bool filters = sim_settings.ibs_filter && attr->config2 & 1;
    if (attr->exclude_hv || attr->exclude_idle || attr->exclude_host || attr->exclude_guest ||
        ((attr->exclude_kernel || attr->exclude_user) && !filters))
        return -EINVAL;
    return !attr->sample_period || (!attr->freq && attr->sample_period % 16) ? -EINVAL : 0;
}

long sim_check_sampling(const struct sim_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    if (event->is_ibs)
        return check_ibs(attr);
    if (!attr->precise_ip)
        return 0;
    if (sim_model->vendor != SIM_INTEL ||
        (attr->precise_ip > 2 && event->selector.design < SIM_SKYLAKE))
        return -EOPNOTSUPP;
    if (!attr->sample_period)
        return -EINVAL;
    /* Golden Cove knows where a load was served only with an auxiliary event in the group. */
    if (event->selector.design == SIM_GOLDEN_COVE && samples_loads(&event->selector) &&
        attr->sample_type & PERF_SAMPLE_DATA_SRC &&
        (!event->leader || event->leader->selector.config != 0x8203))
        return -ENODATA;
    return 0;
}

static bool append(struct sim_event *owner, uint32_t type, uint64_t *words, size_t count)
{
    struct perf_event_mmap_page *page = owner->page;
    uint64_t *data = (uint64_t *)((char *)page + page->data_offset), head = page->data_head;
    uint64_t tail = __atomic_load_n(&page->data_tail, __ATOMIC_ACQUIRE), size = count * 8;
    if (head + size - tail >= page->data_size)
        return false;
    words[0] = type | (uint64_t)PERF_RECORD_MISC_USER << 32 | size << 48;
    for (size_t i = 0; i < count; i++)
        data[(head / 8 + i) % (page->data_size / 8)] = words[i];
    __atomic_store_n(&page->data_head, head + size, __ATOMIC_RELEASE);
    uint64_t mark = owner->attr.watermark ? owner->attr.wakeup_watermark : page->data_size / 2;
    if (mark && head / mark != (head + size) / mark)
        sim_system_call(SYS_write, owner->fd, (long)&(uint64_t){1}, 8, 0, 0, 0);
    return true;
}

static uint64_t data_source(const struct sim_event *event, const struct sim_access *access)
{
    if (!access->address)
        return PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA);
    uint64_t operation = access->is_store ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD);
    /* PEBS says of a store only whether it hit in L1. */
    if (access->is_store && !event->is_ibs)
        return operation | PERF_MEM_S(LVL, L1) |
               (access->from_dram ? PERF_MEM_S(LVL, MISS) : PERF_MEM_S(LVL, HIT));
    return operation | PERF_MEM_S(LVL, HIT) |
           (access->from_dram ? PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, RAM)
                              : PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1));
}

static void write_sample(struct sim_event *event, const struct sim_access *access)
{
    struct sim_event *owner = event->output ? event->output : event;
    if (!owner->page || !owner->page->data_size)
        return;
    /* IBS times only loads that miss. The upper half of a weight structure is another latency. */
    uint64_t latency =
        access->is_store || (event->is_ibs && !access->from_dram) ? 0 : access->latency;
    const uint64_t fields[][2] = {{PERF_SAMPLE_IDENTIFIER, event->id},
                                  {PERF_SAMPLE_IP, (uintptr_t)access->instruction},
                                  {PERF_SAMPLE_TID, getpid() | (uint64_t)event->context->tid << 32},
                                  {PERF_SAMPLE_TIME, event->context->settled_ns},
                                  {PERF_SAMPLE_ADDR, (uintptr_t)access->address},
                                  {PERF_SAMPLE_ID, event->id},
                                  {PERF_SAMPLE_CPU, event->context->cpu},
                                  {PERF_SAMPLE_PERIOD, event->attr.sample_period},
                                  {PERF_SAMPLE_WEIGHT, latency},
                                  {PERF_SAMPLE_WEIGHT_STRUCT, latency | 77ULL << 32},
                                  {PERF_SAMPLE_DATA_SRC, data_source(event, access)}};
    uint64_t words[16], lost[] = {0, event->id, owner->unreported_lost};
    size_t count = 1;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (event->attr.sample_type & fields[i][0])
            words[count++] = fields[i][1];
    if (owner->unreported_lost && append(owner, PERF_RECORD_LOST, lost, 3))
        owner->unreported_lost = 0;
    if (owner->unreported_lost || !append(owner, PERF_RECORD_SAMPLE, words, count)) {
        owner->unreported_lost++;
        event->lost++;
    }
}

void sim_access(const struct sim_access *access)
{
    sim_lock();
    for (struct sim_event *event = sim_this_thread()->events; event; event = event->next) {
        const struct sim_selector *selector = &event->selector;
        bool by_pebs =
            event->attr.precise_ip && access->address &&
            (access->is_store ? samples_stores(selector)
                              : samples_loads(selector) && access->latency > selector->config1);
        if (event->counter != SIM_OFF_PMU && (event->is_ibs || by_pebs))
            write_sample(event, access);
    }
    sim_unlock();
}
