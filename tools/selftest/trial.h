/* A trial: one kernel of known work, measured by every source of one metric. */
#ifndef TMK_SELFTEST_TRIAL_H
#define TMK_SELFTEST_TRIAL_H

struct tmk_trial {
    const char *kernel, *metric;
    void (*run)(const void *context);
    const void *context;
    double expected;
    double work;      /* what `tolerance` is a share of */
    double tolerance; /* for a figure that claims to be exact */
    bool writes;      /* then cache misses see only part of the traffic, and are not judged */
};

struct tmk_score {
    int agreed, disagreed;
};

void tmk_trial_print_heading(void);

/* Whether some source can measure the metric. Prints the reasons of those that cannot. */
bool tmk_trial_is_possible(const char *metric);

/* Prints a line for each source that measures the metric. */
void tmk_trial_run(const struct tmk_trial *trial, struct tmk_score *score);

#endif
