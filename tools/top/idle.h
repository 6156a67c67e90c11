/* Each CPU's idle time so far, from /proc/stat. */
#ifndef TMK_TOP_IDLE_H
#define TMK_TOP_IDLE_H

typedef void tmk_idle_fn(void *context, int cpu, double seconds);

void tmk_idle_each(tmk_idle_fn *each, void *context);

/* The unit in which the kernel reports it. */
double tmk_idle_resolution(void);

#endif
