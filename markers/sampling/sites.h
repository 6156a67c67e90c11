/* The process's samples, counted by region, instruction, array and level, in bounded memory. */
#ifndef TMK_SAMPLING_SITES_H
#define TMK_SAMPLING_SITES_H

#include "component/sampling/ring.h"
#include "markers/observer.h"

/* Past the first limit new sites lose their instruction; past the second, samples are lost. */
enum { TMK_MAX_EXACT_SITES = 100000, TMK_MAX_SITES = 150000 };

/* One caller at a time; never calls malloc. `array` lives as long as the process, or is null. */
void tmk_sites_count(const struct tmk_path *path, const struct tmk_sample *sample,
                     const char *array);

/* Adds the samples so far, by function and line. It may run while more are counted. */
void tmk_sites_report(struct tmk_profile *profile, const char *event, bool with_lines);

#endif
