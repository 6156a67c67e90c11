/* The benchmark's kernels, which are compiled once plain and once instrumented. */
#ifndef TMK_TESTS_KERNELS_H
#define TMK_TESTS_KERNELS_H

enum { ELEMENTS = 1 << 22, INDICES = 1 << 16, ROWS = 4096 };

/* Reals lie between 0 and 1. `row_starts` gives 3 to 11 `indices` a row, each below ROWS. */
struct data {
    double *a, *b, *c;
    int *indices, *row_starts, *scratch;
    int one; /* keeps sizes from the optimiser */
};

struct kernel {
    const char *name;
    double (*run)(const struct data *data);
};

extern const struct kernel kernels[]; /* ends with a null name */

#endif
