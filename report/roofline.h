/* What bounds a region, and how close it comes. docs/reports.md states the rules. */
#ifndef TMK_ROOFLINE_H
#define TMK_ROOFLINE_H

#include "report/view.h"

enum tmk_bound { TMK_BOUND_UNKNOWN, TMK_BOUND_MEMORY, TMK_BOUND_COMPUTE, TMK_BOUND_MPI };
extern const char *const tmk_bound_names[];

/* Ceilings are measurements too, so a kernel can pass one by a little. */
constexpr double TMK_CEILING_LEEWAY = 1.15;

struct tmk_verdict {
    enum tmk_bound bound;
    enum tmk_ceiling ceiling; /* for memory and compute */
    double share;             /* of that ceiling; for MPI, of the time */
    unsigned marks;
};

struct tmk_verdict tmk_verdict_of(const struct tmk_view *view, int row);

/* A ceiling for the nodes and threads that ran the row; NaN if it is not known. */
double tmk_roof(const struct tmk_profile *profile, int row, enum tmk_ceiling ceiling);

#endif
