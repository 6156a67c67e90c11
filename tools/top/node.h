/* The node as `tallymark top` sees it: a row of figures for each socket, followed by its cores. */
#ifndef TMK_TOP_NODE_H
#define TMK_TOP_NODE_H

#include "component/meter.h"

#include <hwloc.h>

enum tmk_top_column {
    TMK_TOP_BUSY,
    TMK_TOP_GFLOPS,
    TMK_TOP_IPC,
    TMK_TOP_GHZ,
    TMK_TOP_FAULTS,
    TMK_TOP_SWITCHES,
    TMK_TOP_MIGRATIONS,
    TMK_TOP_BANDWIDTH, /* from here on, only sockets have them */
    TMK_TOP_WATTS,
    TMK_TOP_DRAM_WATTS,
    TMK_TOP_COLUMNS
};

extern const struct tmk_top_heading {
    const char *key, *title;
    int decimals;
} tmk_top_headings[TMK_TOP_COLUMNS];

struct tmk_top_row {
    int socket, core; /* the core is -1 in a socket's row */
    hwloc_bitmap_t cpus;
    struct tmk_figure figures[TMK_TOP_COLUMNS];
};

struct tmk_top {
    bool has_pmu;             /* without one, cores show software events */
    double seconds, interval; /* since the start, and since the sample before */
    size_t row_count;
    struct tmk_top_row *rows;

    size_t cpu_count;
    struct tmk_top_cpu *cpus; /* by number */
    const char *reference;    /* an event that ticks with the clock while a CPU is not halted */
    struct tmk_plan *core_plan, *socket_plan;
    struct tmk_meter *socket_meter;
    uint64_t start_ns;
};

/* `top` starts zeroed. Both return false when memory runs out. */
bool tmk_top_open(struct tmk_top *top);
bool tmk_top_sample(struct tmk_top *top);
void tmk_top_close(struct tmk_top *top);

/* After opening: why nothing at all can be counted, or null. */
const char *tmk_top_refusal(const struct tmk_top *top);

bool tmk_top_shows(const struct tmk_top *top, const struct tmk_top_row *row, int column);

#endif
