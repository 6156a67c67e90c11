/* When checkpoints are taken. */
#ifndef TMK_CHECKPOINT_SCHEDULE_H
#define TMK_CHECKPOINT_SCHEDULE_H

#include <stdint.h>

struct tmk_schedule {
    bool off;
    uint64_t interval_ns; /* the user's, or 0 to follow the job's age and the cost */
    uint64_t nodes;       /* that write to the same folder */
    bool may_join_job;    /* one of many launched processes, not yet at MPI_Init */
    double phase;         /* from 0 to 1, and different on each node */
};

/* Reads seconds as people type them: "30", " 0.5s", "10m", "2 h", "off". */
bool tmk_parse_seconds(const char *text, uint64_t *ns);

/* The time from a job's start to its first checkpoint. */
uint64_t tmk_schedule_first(const struct tmk_schedule *schedule);

/* What a checkpoint can be expected to cost, from the last two; `previous_ns` is 0 at the first. */
uint64_t tmk_schedule_usual_cost(uint64_t previous_ns, uint64_t latest_ns);

/* The time from one checkpoint, which took `cost_ns` of a rank's CPU, to the next. */
uint64_t tmk_schedule_next(const struct tmk_schedule *schedule, uint64_t age_ns, uint64_t cost_ns);

#endif
