/* Work that must happen once: when its owner is released, or else as the process exits.
 * A forked child runs none of its parent's. */
#ifndef TMK_UNCORE_FAREWELL_H
#define TMK_UNCORE_FAREWELL_H

struct tmk_farewell {
    void (*run)(void *context);
    void *context;
    struct tmk_farewell *next;
};

void tmk_farewell_plan(struct tmk_farewell *farewell, void (*run)(void *), void *context);
/* Does nothing if it has run, or was never planned. */
void tmk_farewell_run(struct tmk_farewell *farewell);

#endif
